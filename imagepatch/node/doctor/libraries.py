"""Libraries that can't load: missing symbol versions, and broken files."""

import posixpath
from collections.abc import Collection, Iterator
from typing import NamedTuple

from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.packs import for_efa_path, for_verbs
from imagepatch.node.doctor.system import ESSENTIAL, System, severity_of_losing
from imagepatch.node.loader.graph import Graph, MissingVersion
from imagepatch.node.loader.search import Copy
from imagepatch.node.verbs_trial import is_verbs_version


class _Shortfall(NamedTuple):
    """What one library lacks, and who can't load because of it."""

    graph: Graph  # the first in which it showed
    missing: list[MissingVersion]
    victims: list[str]


def check_libraries(system: System, only: Collection[str] | None = None) -> Iterator[Finding]:
    """`only` are some of the Python environments' files."""
    shortfalls: dict[tuple[str, str], _Shortfall] = {}
    broken: dict[str, Copy] = {}
    for graph in _graphs(system, only):
        for copy in graph.broken:
            broken[system.tree.real(copy.path)] = copy
        for missing in graph.missing_versions:
            key = system.tree.real(missing.library), missing.name
            shortfall = shortfalls.setdefault(key, _Shortfall(graph, missing=[], victims=[]))
            shortfall.missing.append(missing)
            if graph.top.path not in shortfall.victims:
                shortfall.victims.append(graph.top.path)
    for shortfall in shortfalls.values():
        yield _missing_version(system, shortfall)
    for copy in broken.values():
        name = posixpath.basename(copy.path)
        if name.startswith(("libcuda.so", "libnvidia-")):
            continue  # the driver has its own check
        yield Finding(
            code="broken-library",
            severity=severity_of_losing(name),
            file=copy.path,
            message=f"{copy.problem}, and the loader stops at it",
            fix="remove or reinstall it",
        )


def _graphs(system: System, only: Collection[str] | None) -> Iterator[Graph]:
    if only is None:
        for path in system.each_file_once(_winning_libraries(system) + system.ofi_plugins):
            yield Graph(system.search, path)
    for loader in system.loaders():
        if not loader.python:
            continue
        for path in loader.python.libraries:
            if (only is None or path in only) and system.search.read(path, "").elf:
                yield loader.graph(path)


def _winning_libraries(system: System) -> list[str]:
    """For each name that the loader can find, the path that it picks."""
    search = system.search
    places = search.path_places("/", search.kind)
    paths = []
    for name in sorted(system.library_names):
        winner = search.find(name, places, search.kind)
        if not winner:
            continue
        may_be_linker_script = not winner.elf and winner.path.endswith(".so")
        if not may_be_linker_script:
            paths.append(winner.path)
    return paths


def _missing_version(system: System, shortfall: _Shortfall) -> Finding:
    first = shortfall.missing[0]
    versions = sorted({missing.version for missing in shortfall.missing})
    cure = _copy_with_versions(system, shortfall.graph, first.name, versions)
    victims = sorted(shortfall.victims, key=_most_telling_first)
    message = (
        f"{first.library} lacks {some(versions)}, which {first.required_by} needs, "
        f"so these can't load: {some(victims)}; {cure or 'no other copy here'} has it"
    )
    return Finding(
        code="missing-version",
        severity=severity_of_losing(victims[0]),
        file=first.library,
        message=message,
        fix=_fix_for(system, first, cure),
    )


def _copy_with_versions(system: System, graph: Graph, name: str, versions: list[str]) -> str | None:
    for copy in graph.losers(name) + system.copies_off_path(name):
        if copy.elf and copy.elf.versions.issuperset(versions):
            return copy.path
    return None


def _fix_for(system: System, missing: MissingVersion, cure: str | None) -> str:
    if cure and cure.startswith("/opt/amazon/"):
        return for_efa_path(system)
    if is_verbs_version(missing.version):
        return for_verbs(system)
    if cure and (script := system.shell_only_folders.get(posixpath.dirname(cure))):
        return (
            f"only {script} puts {posixpath.dirname(cure)} first, and a job doesn't read that; use a `loader_path` step"
        )
    if cure:
        return f"put {posixpath.dirname(cure)} first, with a `loader_path` step"
    return f"install a newer {missing.name}"


def _most_telling_first(path: str) -> int:
    if "mooncake" in path:
        return 0
    return 1 if ESSENTIAL.search(path) else 2
