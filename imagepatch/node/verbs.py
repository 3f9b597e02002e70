"""Whether this node needs the snapshot of verbs libraries, which can cure one consumer and break another."""

from collections.abc import Mapping, Sequence

from imagepatch.core.trees.tree import Tree
from imagepatch.node import layout
from imagepatch.node.loader.path import VARIABLE, entries
from imagepatch.node.loader.search import Search
from imagepatch.node.tasks import Decision

LIBRARIES = ("libibverbs.so.1", "libmlx5.so.1", "libmlx4.so.1", "libefa.so.1", "libmana.so.1")
OFI_PLUGINS = (
    "/opt/amazon/*nccl/lib*/libnccl-net*.so",
    "/opt/amazon/*nccl/lib/*/libnccl-net*.so",
    "/opt/aws-ofi-nccl/lib/libnccl-net*.so",
    "/opt/aws-ofi-nccl/install/lib/libnccl-net*.so",
)
_TASK = "verbs"
# Not the other providers: a host's whole set may leave out those that it has no hardware for.
_ALWAYS_CONSUMERS = ("libmlx5.so.1", "libfabric.so.1", "librdmacm.so.1", *OFI_PLUGINS)


def decide_verbs(tree: Tree, variables: Mapping[str, str], consumers: Sequence[str]) -> Decision:
    """A consumer is a library's name, or a pattern of paths."""
    kept = [name for name in LIBRARIES if tree.is_file(f"{layout.SNAPSHOT}/{name}")]
    if not kept:
        return Decision(_TASK, f"off: the snapshot in {layout.SNAPSHOT} is gone", problem="node-probe-failed")
    plain = Search(tree, _environment(variables, snapshot=False))
    if all(_winner_equals_snapshot(plain, name) for name in kept):
        return Decision(_TASK, "off: the image's own libraries are in use")

    from imagepatch.node.verbs_trial import try_snapshot

    with_snapshot = plain.with_variables(_environment(variables, snapshot=True))
    trial = try_snapshot(plain, with_snapshot, [*consumers, *_ALWAYS_CONSUMERS])
    if trial.cured and trial.broken:
        says = f"off, in a conflict: it would cure {trial.cured[0]} but break {trial.broken[-1]}"
        return Decision(_TASK, says, problem="verbs-conflict")
    if trial.cured:
        return Decision(_TASK, f"on: it cures {trial.cured[0]}", layout.SNAPSHOT)
    if trial.uncured:
        return Decision(_TASK, f"off: it can't cure {trial.uncured[0]}", problem="verbs-conflict")
    return Decision(_TASK, "off: the host's libraries work")


def _environment(variables: Mapping[str, str], *, snapshot: bool) -> dict[str, str]:
    """With the snapshot on the path or off it, whatever the alias says now: it may hold another host's choice."""
    path = []
    for entry in entries(variables.get(VARIABLE)):
        if entry not in (layout.VERBS_ALIAS, layout.SNAPSHOT):
            path.append(entry)
        elif snapshot:
            path.append(layout.SNAPSHOT)
    return {**variables, VARIABLE: ":".join(path)}


def _winner_equals_snapshot(search: Search, name: str) -> bool:
    winner = search.plain_winner(name)
    return winner is not None and search.tree.read(winner.path) == search.tree.read(f"{layout.SNAPSHOT}/{name}")
