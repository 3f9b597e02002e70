"""Whether this node needs the snapshot of verbs libraries, which can cure one consumer and break another."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from imagepatch.fs.tree import Tree
from imagepatch.loader.graph import Graph, MissingVersion
from imagepatch.loader.path import VARIABLE, entries
from imagepatch.loader.search import Search
from imagepatch.node import layout
from imagepatch.node.tasks import Decision

LIBRARIES = ("libibverbs.so.1", "libmlx5.so.1", "libmlx4.so.1", "libefa.so.1", "libmana.so.1")
OFI_PLUGINS = (
    "/opt/amazon/*nccl/lib*/libnccl-net*.so",
    "/opt/amazon/*nccl/lib/*/libnccl-net*.so",
    "/opt/aws-ofi-nccl/lib/libnccl-net*.so",
    "/opt/aws-ofi-nccl/install/lib/libnccl-net*.so",
)
# Not the other providers: a host's whole set may leave out those that it has no hardware for.
_ALWAYS_CONSUMERS = ("libmlx5.so.1", "libfabric.so.1", "librdmacm.so.1", *OFI_PLUGINS)
VERBS_VERSION = re.compile(r"(IBVERBS|MLX[45]|EFA|MANA)_")


def _search(tree: Tree, variables: Mapping[str, str], snapshot: bool) -> Search:
    """Whatever the aliases say now: they may hold another host's choice."""
    path = [layout.SNAPSHOT if entry == layout.VERBS_ALIAS else entry for entry in entries(variables.get(VARIABLE))]
    return Search(tree, {**variables, VARIABLE: ":".join(e for e in path if snapshot or e != layout.SNAPSHOT)})


def _winner(search: Search, name: str) -> str | None:
    copy = search.find(name, search.path_places("/", search.kind), search.kind)
    return copy.path if copy else None


def _faults(search: Search, consumer: str) -> tuple[list[MissingVersion], set[str]]:
    """Its missing versions, and all that stops it from loading."""
    path = consumer if "/" in consumer else _winner(search, consumer)
    if not path:
        return [], set()
    graph = Graph(search, path)
    missing = graph.missing_versions
    broken = {f"{posixpath.basename(copy.path)} is broken" for copy in graph.broken}
    return missing, {f"{name} is missing" for name in (*(m.version for m in missing), *graph.not_found)} | broken


def decide_verbs(tree: Tree, variables: Mapping[str, str], consumers: Sequence[str]) -> Decision:
    plain = _search(tree, variables, snapshot=False)
    kept = [name for name in LIBRARIES if tree.is_file(f"{layout.SNAPSHOT}/{name}")]
    if not kept:
        return Decision("verbs", f"off: the snapshot in {layout.SNAPSHOT} is gone", problem="node-probe-failed")
    if all(
        (path := _winner(plain, name)) and tree.read(path) == tree.read(f"{layout.SNAPSHOT}/{name}") for name in kept
    ):
        return Decision("verbs", "off: the image's own libraries are in use")
    with_snapshot = _search(tree, variables, snapshot=True)
    cured: list[str] = []
    uncured: list[str] = []
    broken: list[str] = []
    for pattern in (*consumers, *_ALWAYS_CONSUMERS):
        for consumer in tree.glob(pattern) if "/" in pattern else [pattern]:
            (missing, before), (still_missing, after) = _faults(plain, consumer), _faults(with_snapshot, consumer)
            verbs = [m for m in missing if VERBS_VERSION.match(m.version)]
            if verbs:
                is_cured = after <= before and not any(VERBS_VERSION.match(m.version) for m in still_missing)
                (cured if is_cured else uncured).append(f"{consumer} ({verbs[0].version} is not in {verbs[0].library})")
            elif not missing and after - before:
                broken.append(f"{consumer} ({min(after - before)})")
    if cured and not broken:
        return Decision("verbs", f"on: it cures {cured[0]}", layout.SNAPSHOT)
    if cured:
        return Decision(
            "verbs", f"off, in a conflict: it would cure {cured[0]} but break {broken[-1]}", problem="verbs-conflict"
        )
    if uncured:
        return Decision("verbs", f"off: it can't cure {uncured[0]}", problem="verbs-conflict")
    return Decision("verbs", "off: the host's libraries work")
