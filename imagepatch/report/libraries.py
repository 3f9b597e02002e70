"""What `libs` found, for people and for programs."""

from collections.abc import Iterator
from typing import Any

from imagepatch.loader.graph import Graph, MissingVersion


def loads(graph: Graph) -> bool:
    """Whether the loader would succeed."""
    return not (graph.not_found or graph.broken or graph.missing_versions)


def library_fields(graph: Graph) -> dict[str, Any]:
    losers = {name: graph.losers(name) for name in graph.needs}
    return {
        "path": graph.top.path,
        "libraries": {name: need.copy.path if need.copy else None for name, need in graph.needs.items()},
        "missing_versions": [
            {"version": missing.version, "library": missing.library, "required_by": missing.required_by}
            for missing in graph.missing_versions
        ],
        "reasons": {name: need.copy.reason for name, need in graph.needs.items() if need.copy},
        "shadowed": {name: [copy.path for copy in copies] for name, copies in losers.items() if copies},
        "broken": {copy.path: copy.problem for copy in graph.broken},
    }


def library_lines(graph: Graph) -> Iterator[str]:
    yield graph.top.path
    for name, need in graph.needs.items():
        if need.copy:
            yield f"  {name} => {need.copy.path}  (by {need.copy.reason})"
        else:
            yield f"  {name} => not found  (needed by {need.needed_by})"
        for loser in graph.losers(name):
            yield f"      hides {loser.path}  (by {loser.reason})"
    for copy in graph.broken:
        yield f"  broken: {copy.path}: {copy.problem}"
    for missing in graph.missing_versions:
        yield _missing_version_line(graph, missing)


def _missing_version_line(graph: Graph, missing: MissingVersion) -> str:
    line = f"  missing version: {missing.required_by} needs {missing.version}, which {missing.library} lacks"
    for loser in graph.losers(missing.name):
        if loser.elf and missing.version in loser.elf.versions:
            return f"{line}; {loser.path} has it"
    return line
