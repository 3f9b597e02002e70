"""Patches that a run's spec applied once, and no longer has. They are reported, and taken out if the user asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from imagepatch.core.drift import Drift
from imagepatch.core.record import PACK, History, Stage
from imagepatch.core.results import PatchResult
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.policy import Policy
from imagepatch.plan.select.lineage import Lineage
from imagepatch.spec.identity import is_surely_among
from imagepatch.spec.model import Spec
from imagepatch.targets.view import View

_PRUNE = "`imagepatch apply --prune` takes it out"


@dataclass(eq=False)
class Leftover:
    id: str
    stages: set[Stage] = field(default_factory=set)
    paths: list[str] = field(default_factory=list)
    obstacle: Drift | None = None  # why it can't be taken out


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
        leftover = found.setdefault(stage.author.patch, Leftover(stage.author.patch))
        leftover.stages.add(stage)
        leftover.paths.append(path)
        if not history.latest.is_at(view.tree, path):
            leftover.obstacle = _has_changed(leftover.id, path)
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


def find_obstacle(doomed: Sequence[Leftover], planner: PatchPlanner) -> bool:
    """Whether the planned code still needs one of them. That one gets its `obstacle`."""
    from imagepatch.plan.check.still_needed import still_needed

    drifts = list(still_needed(planner.view, planner.overlay.changes(), planner.ledger.histories))
    blocked = [(leftover, drift) for leftover in doomed for drift in drifts if drift.path in leftover.paths]
    for leftover, drift in blocked:
        drift.fix = f"put {leftover.id} back in the spec, or take out what needs it"
        leftover.obstacle = drift
    return bool(blocked)


def leftover_result(leftover: Leftover, view: View, policy: Policy) -> PatchResult:
    shown, obstacle = view.tree.shown, leftover.obstacle
    files = tuple(map(shown, dict.fromkeys(leftover.paths)))
    if not policy.prune:
        warning = f"it is no longer in the spec, and stays in; {obstacle.fix if obstacle else _PRUNE}"
        return PatchResult(leftover.id, "present", severity=policy.warning, files=files, warnings=(warning,))
    if not obstacle:
        return PatchResult(leftover.id, "pending", files=files, message="it is no longer in the spec, so it would go")
    return PatchResult(
        leftover.id,
        "drifted",
        severity=policy.of_drift(None),
        files=(shown(obstacle.path or ""),),
        message=f"it is no longer in the spec, and can't be taken out: {obstacle}",
        expected=obstacle.expected,
        found=obstacle.found,
        hint=obstacle.fix,
        code="cannot-revert",
    )
