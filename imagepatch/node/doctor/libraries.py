"""Libraries that can't load: missing symbol versions, and broken files."""

import posixpath
import re
from collections.abc import Iterator

from imagepatch.loader.graph import Graph, MissingVersion
from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.system import IS_LIBRARY, System
from imagepatch.node.verbs import OFI_PLUGINS, VERBS_VERSION

# Training can't go on without these. Another library that can't load may never be used.
_ESSENTIAL = re.compile("nccl|fabric|verbs|mlx5|efa|rdma|cuda|cudnn|cublas|uc[pstx]|mooncake|nixl|torch|nvshmem")
_ELSEWHERE = ("/opt/amazon/efa/lib*", "/opt/*/lib", "/opt/*/lib64", "/usr/local/lib", "/usr/local/lib64")


def _graphs(system: System) -> Iterator[Graph]:
    tree, search = system.tree, system.search
    names = {name for folder in system.path if folder.startswith("/") for name in tree.names(folder)}
    names |= {
        name for folder in search.default_folders(search.kind) for name in tree.names(folder)
    } | search.cache.keys()
    places = search.path_places("/", search.kind)
    winners = (search.find(name, places, search.kind) for name in sorted(names) if IS_LIBRARY.fullmatch(name))
    # A bare `.so` may be a linker script.
    paths = [copy.path for copy in winners if copy and (copy.elf or not copy.path.endswith(".so"))]
    paths += [path for pattern in OFI_PLUGINS for path in tree.glob(pattern)]
    yield from (Graph(search, path) for path in {tree.real(path): path for path in paths}.values())
    extensions = [
        *system.wheel_libraries,
        *(path for site in system.sites for path in tree.glob(f"{site}/mooncake/*.so")),
    ]
    graphs = (Graph(search, path, system.python) for path in dict.fromkeys(extensions))
    yield from (graph for graph in graphs if graph.top.elf)


def check_libraries(system: System) -> Iterator[Finding]:
    victims: dict[tuple[str, str], tuple[Graph, list[MissingVersion], list[str]]] = {}
    broken = {}
    for graph in _graphs(system):
        broken.update({system.tree.real(copy.path): copy for copy in graph.broken})
        for missing in graph.missing_versions:
            _, versions, users = victims.setdefault((system.tree.real(missing.library), missing.name), (graph, [], []))
            versions.append(missing)
            users += [graph.top.path] * (graph.top.path not in users)
    for graph, versions, users in victims.values():
        yield _missing_version(system, graph, versions, users)
    for copy in broken.values():
        if not posixpath.basename(copy.path).startswith(("libcuda.so", "libnvidia-")):  # the driver has its own check
            severity = "error" if _ESSENTIAL.search(posixpath.basename(copy.path)) else "warning"
            yield Finding(
                "broken-library",
                severity,
                copy.path,
                f"{copy.problem}, and the loader stops at it",
                "remove or reinstall it",
            )


def _missing_version(system: System, graph: Graph, versions: list[MissingVersion], users: list[str]) -> Finding:
    first, tree = versions[0], system.tree
    names = sorted({missing.version for missing in versions})
    others = [system.search.read(path, "") for folder in _ELSEWHERE for path in tree.glob(f"{folder}/{first.name}")]
    cure = next(
        (c.path for c in (*graph.losers(first.name), *others) if c.elf and c.elf.versions.issuperset(names)), None
    )
    users = sorted(users, key=lambda path: (not _ESSENTIAL.search(path), "mooncake" not in path))
    message = (
        f"{first.library} lacks {some(names)}, which {first.required_by} needs, so these can't load: {some(users)}"
    )
    message += f"; {cure} has it" if cure else "; no other copy here has it"
    if cure and cure.startswith("/opt/amazon/"):
        fix = "use the `efa` pack, which puts the host's EFA folders first"
    elif VERBS_VERSION.match(first.version):
        fix = "use the `verbs` pack, or have the host mount its whole verbs set, libmlx5 included"
    elif cure:
        fix = f"put {posixpath.dirname(cure)} first, with a `loader_path` step"
    else:
        fix = f"install a newer {first.name}"
    return Finding(
        "missing-version", "error" if _ESSENTIAL.search(users[0]) else "warning", first.library, message, fix
    )
