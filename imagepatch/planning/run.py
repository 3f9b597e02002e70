"""Plans a whole run: patches, their conflicts, and goals."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.results import GoalResult, Result
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.patches import PatchPlanner
from imagepatch.planning.verdict import Policy, patch_result
from imagepatch.planning.view import View
from imagepatch.planning.workspace import Workspace
from imagepatch.record.store import Store
from imagepatch.spec.model import Patch, Spec


class Plan(NamedTuple):
    result: Result
    workspace: Workspace

    @property
    def writes(self) -> bool:
        return self.result.ok and bool(self.result.changes or self.workspace.commands)


def plan_run(spec: Spec, view: View, store: Store, policy: Policy) -> Plan:
    # Patches that must stay as they are. Learning of one means planning the others again without it.
    left_out: dict[str, Outcome] = {}
    while True:
        workspace, taken_out = _without_changed_patches(spec, view, store, left_out)
        patches = [patch for patch in spec.patches if patch.id not in left_out]
        planner = PatchPlanner(view, workspace, patches, policy.after_overlay)
        outcomes = {patch.id: planner.plan(patch) for patch in patches}
        failed = {id: o for id, o in outcomes.items() if id in taken_out and (o.drift or o.skipped)}
        if not (failed := dict(list(failed.items())[:1]) or _first_conflict(planner, outcomes)):
            break
        left_out.update(failed)
    outcomes.update(left_out)
    for outcome in (outcome for outcome in outcomes.values() if outcome.drift):
        _advise(outcome, planner)
    changes = workspace.changes()
    changed = {change.path for change in changes}
    results = tuple(
        patch_result(outcomes[patch.id], taken_out.get(patch.id, set()), changed, view, store, policy)
        for patch in spec.patches
    )
    goals = tuple(_goals(spec, planner, outcomes, policy))
    shown = tuple(change._replace(path=view.tree.shown(change.path)) for change in changes)
    notes = (f"{store.problem}; states come from the code alone",) if store.problem else ()
    return Plan(Result(results, goals, shown, notes, view.name), workspace)


def _without_changed_patches(
    spec: Spec, view: View, store: Store, left_out: dict[str, Outcome]
) -> tuple[Workspace, dict[str, set[str]]]:
    """Take out what earlier versions of these patches wrote, and what the run has on top. Returns whose it was too."""
    workspace = Workspace(view.tree, store)
    patches = {patch.id: patch for patch in spec.patches if patch.id not in left_out}
    taken_out: dict[str, set[str]] = {}
    for path, history in list(workspace.histories.items()):
        ours = [layer for layer in history.layers if layer.patch in patches]
        first = next((i for i, layer in enumerate(ours) if layer.fingerprint != patches[layer.patch].fingerprint), None)
        if first is None or not workspace.is_as_recorded(path) or not view.covers(history.root, path):
            continue
        ids = {layer.patch for layer in ours[first:]}
        try:
            workspace.take_out(path, ids)
        except Drift as drift:
            drift.path = path
            left_out[ours[first].patch] = Outcome(patches[ours[first].patch], drift=drift)
            return _without_changed_patches(spec, view, store, left_out)
        for id in ids:
            taken_out.setdefault(id, set()).add(path)
    return workspace, taken_out


def _advise(outcome: Outcome, planner: PatchPlanner) -> None:
    from imagepatch.planning.advice import find_mend

    def attempt(patch: Patch) -> Outcome:
        return PatchPlanner(planner.view, planner.workspace.copy(), [patch]).plan(patch)

    if outcome.failed_step is not None and outcome.patch.steps[outcome.failed_step].location:
        outcome.mend = find_mend(outcome, planner.planners[0].modules, attempt)


def _first_conflict(planner: PatchPlanner, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
    """A patch after which the next run would write again, because it hides the work of another step."""
    placed = [outcome for outcome in outcomes.values() if not outcome.drift and not outcome.skipped]
    users = Counter(path for outcome in placed for path in outcome.files for _ in outcome.patch.steps[:2])
    busy = {path for outcome in placed for path in outcome.written if users[path] > 1}
    again = PatchPlanner(planner.view, planner.workspace.copy(), [outcome.patch for outcome in placed])
    for outcome in placed:
        for path in sorted(again.plan(outcome.patch).written & busy) if busy & outcome.files.keys() else ():
            writers = [other for other in placed if path in other.written]
            culprit = next((other for other in reversed(writers) if other is not outcome), outcome)
            victim = "one of its own steps" if culprit is outcome else outcome.patch.id
            drift = Drift(
                "steps that leave each other in place",
                f"that {victim} would be applied again on the next run",
                fix="write the two as one step",
            )
            drift.path = path
            return {culprit.patch.id: Outcome(culprit.patch, culprit.files, drift=drift)}
    return {}


def _goals(spec: Spec, planner: PatchPlanner, outcomes: dict[str, Outcome], policy: Policy) -> Iterator[GoalResult]:
    for goal in spec.goals:
        from imagepatch.planning.goals import check_goal

        results = []
        for modules in (file_planner.modules for file_planner in planner.planners):
            ours = [outcomes[patch.id] for patch in goal.patches]
            names = [name for o in ours if not o.skipped for placed in o.patch.steps for name in placed.location.module]
            names += [
                modules.name_of(path) for o in ours for path, root in o.files.items() if root and path.endswith(".py")
            ]
            packages = sorted(filter(modules.find, {name.partition(".")[0] for name in names}))
            idle = bool(ours) and not packages and all(o.skipped or o.patch.optional for o in ours)
            results.append(check_goal(goal, modules, packages, idle))
        result = next((result for result in results if not result.ok), results[0])
        yield dataclasses.replace(result, severity="ok" if result.ok else policy.severity(None), origin=goal.origin)
