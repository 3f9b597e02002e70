"""What `libs` found, for people and for programs."""

from collections.abc import Iterator
from typing import Any

from imagepatch.loader.graph import Graph


def loads(graph: Graph) -> bool:
    return not (graph.not_found or graph.broken or graph.missing_versions)


def library_fields(graph: Graph) -> dict[str, Any]:
    return {
        "path": graph.top.path,
        "libraries": {name: need.copy and need.copy.path for name, need in graph.needs.items()},
        "missing_versions": [
            {"version": missing.version, "library": missing.library, "required_by": missing.required_by}
            for missing in graph.missing_versions
        ],
        "reasons": {name: need.copy.reason for name, need in graph.needs.items() if need.copy},
        "shadowed": {name: [copy.path for copy in lost] for name in graph.needs if (lost := graph.losers(name))},
        "broken": {copy.path: copy.problem for copy in graph.broken},
    }


def library_lines(graph: Graph) -> Iterator[str]:
    yield graph.top.path
    for name, (copy, needed_by, _) in graph.needs.items():
        yield (
            f"  {name} => {copy.path}  (by {copy.reason})"
            if copy
            else f"  {name} => not found  (needed by {needed_by})"
        )
        yield from (f"      hides {other.path}  (by {other.reason})" for other in graph.losers(name))
    yield from (f"  broken: {copy.path}: {copy.problem}" for copy in graph.broken)
    for version, library, required_by, name in graph.missing_versions:
        cure = next((copy.path for copy in graph.losers(name) if copy.elf and version in copy.elf.versions), None)
        yield f"  missing version: {required_by} needs {version}, which {library} lacks" + f"; {cure} has it" * bool(
            cure
        )
