"""What `libs` found, for people and for programs."""

from collections.abc import Iterator
from typing import Any

from imagepatch.node.doctor.loads import Load
from imagepatch.node.loader.graph import Graph, MissingVersion

_MOST_SYMBOLS = 20


def loads(load: Load) -> bool:
    """Whether the loader would succeed."""
    return load.succeeds and not load.graph.not_found


def library_fields(load: Load) -> dict[str, Any]:
    graph = load.graph
    losers = {name: graph.losers(name) for name in graph.needs}
    return {
        "path": graph.top.path,
        "libraries": {name: need.copy.path if need.copy else None for name, need in graph.needs.items()},
        "missing_versions": [
            {"version": missing.version, "library": missing.library, "required_by": missing.required_by}
            for missing in graph.missing_versions
        ],
        "undefined_symbols": [
            {"symbol": reference.name, "version": reference.version or None, "required_by": needed_by}
            for reference, needed_by in load.undefined
        ],
        "reasons": {name: need.copy.reason for name, need in graph.needs.items() if need.copy},
        "shadowed": {name: [copy.path for copy in copies] for name, copies in losers.items() if copies},
        "broken": {copy.path: copy.problem for copy in graph.broken},
    }


def library_lines(load: Load) -> Iterator[str]:
    graph = load.graph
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
    for reference, needed_by in load.undefined[:_MOST_SYMBOLS]:
        yield f"  undefined symbol: {reference}  (needed by {needed_by})"
    if len(load.undefined) > _MOST_SYMBOLS:
        yield f"  and {len(load.undefined) - _MOST_SYMBOLS} more undefined symbols, which --format json lists"


def _missing_version_line(graph: Graph, missing: MissingVersion) -> str:
    line = f"  missing version: {missing.required_by} needs {missing.version}, which {missing.library} lacks"
    for loser in graph.losers(missing.name):
        if loser.elf and missing.version in loser.elf.versions:
            return f"{line}; {loser.path} has it"
    return line
