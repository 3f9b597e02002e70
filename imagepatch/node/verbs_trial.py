"""Compares how the consumers of the verbs libraries would load with the snapshot, and without it."""

import posixpath
from collections.abc import Sequence

from imagepatch.node.loader.graph import Graph, MissingVersion
from imagepatch.node.loader.search import Search


def is_verbs_version(version: str) -> bool:
    return version.startswith(("IBVERBS_", "MLX4_", "MLX5_", "EFA_", "MANA_"))


class Trial:
    """What the snapshot would do. Each item names a consumer, and its fault."""

    def __init__(self) -> None:
        self.cured: list[str] = []
        self.uncured: list[str] = []
        self.broken: list[str] = []


def try_snapshot(plain: Search, with_snapshot: Search, patterns: Sequence[str]) -> Trial:
    trial = Trial()
    for pattern in patterns:
        consumers = plain.tree.glob(pattern) if "/" in pattern else [pattern]
        for consumer in consumers:
            missing_before, faults_before = _faults(plain, consumer)
            missing_after, faults_after = _faults(with_snapshot, consumer)
            new_faults = faults_after - faults_before
            if lacking := _first_of_verbs(missing_before):
                described = f"{consumer} ({lacking.version} is not in {lacking.library})"
                if new_faults or _first_of_verbs(missing_after):
                    trial.uncured.append(described)
                else:
                    trial.cured.append(described)
            elif new_faults and not missing_before:
                trial.broken.append(f"{consumer} ({min(new_faults)})")
    return trial


def _faults(search: Search, consumer: str) -> tuple[list[MissingVersion], set[str]]:
    """Its missing versions, and all that stops it from loading."""
    if "/" in consumer:
        graph = Graph(search, consumer)
    elif winner := search.plain_winner(consumer):
        graph = Graph(search, winner.path)
    else:
        return [], set()
    faults = {f"{missing.version} is missing" for missing in graph.missing_versions}
    faults |= {f"{name} is missing" for name in graph.not_found}
    faults |= {f"{posixpath.basename(copy.path)} is broken" for copy in graph.broken}
    return graph.missing_versions, faults


def _first_of_verbs(missing_versions: list[MissingVersion]) -> MissingVersion | None:
    for missing in missing_versions:
        if is_verbs_version(missing.version):
            return missing
    return None
