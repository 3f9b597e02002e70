"""Finds the patches that a run's spec applied once, and no longer has."""

from collections.abc import Mapping, Sequence

from imagepatch.core.drift import Drift
from imagepatch.core.record import PACK, History, Stage
from imagepatch.plan.request import Leftover
from imagepatch.plan.select.lineage import Lineage
from imagepatch.spec.identity import is_surely_among
from imagepatch.spec.model import Spec
from imagepatch.targets.view import View


def find_leftovers(spec: Spec, view: View, lineage: Lineage, *, prune: bool) -> list[Leftover]:
    histories = view.store.record.files
    orphans = [(path, stage) for path, history in histories.items() for stage in _orphans(history, lineage)]
    if not orphans:
        return []
    own_specs = _own_specs(spec, histories, lineage, prune=prune)
    found: dict[str, Leftover] = {}
    for path, stage in orphans:
        history = histories[path]
        if own_specs.isdisjoint([stage.spec, stage.via]) or not view.covers(history.root, path):
            continue
        if history.original.is_at(view.tree, path):  # a reinstall has taken it out already
            continue
        patch = stage.author.patch
        old = found.get(patch, Leftover(patch, frozenset(), ()))
        obstacle = old.obstacle if history.latest.is_at(view.tree, path) else _has_changed(patch, path)
        found[patch] = Leftover(patch, old.stages | {stage}, (*old.paths, path), obstacle)
    return list(found.values())


def _orphans(history: History, lineage: Lineage) -> list[Stage]:
    return [stage for stage in history.stages if not lineage.namesake(stage) and not lineage.heir(stage, history)]


def _own_specs(spec: Spec, histories: Mapping[str, History], lineage: Lineage, *, prune: bool) -> set[str]:
    """The record's names for the run's specs. In a build, a spec has only its file name, which `prune` vouches for."""
    stages = [stage for history in histories.values() for stage in history.stages]
    recorded = {name for stage in stages for name in (stage.spec, stage.via) if name}
    shared = [stage for stage in stages if lineage.namesake(stage) and not stage.spec.startswith(PACK)]
    familiar = {name for stage in shared for name in (stage.spec, stage.via)}
    familiar.update(spec.names if prune else ())
    return {name for name in recorded if is_surely_among(name, spec.names, shares_a_patch=name in familiar)}


def _has_changed(patch: str, path: str) -> Drift:
    fix = f"`imagepatch revert {patch} --keep-changed` leaves this file as it is, and reverts the rest"
    drift = Drift("the file as imagepatch wrote it", "that it has changed since, by an overlay or by hand", fix=fix)
    drift.path = path
    return drift


def stages_by_path(leftovers: Sequence[Leftover]) -> dict[str, set[Stage]]:
    stages: dict[str, set[Stage]] = {}
    for leftover in leftovers:
        for path in leftover.paths:
            stages.setdefault(path, set()).update(leftover.stages)
    return stages
