"""Plans a whole run: a spec and a view give a result and a change set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.results import GoalResult, Result
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.check.cancelled_patches import first_canceller
from imagepatch.plan.check.deferred import first_failed_check
from imagepatch.plan.check.other_patches import Bystanders
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.edit.idempotence import first_conflict
from imagepatch.plan.gate.syntax import with_its_cause
from imagepatch.plan.lost_patches import lost_files, remains_of
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.policy import Policy
from imagepatch.plan.record.change_set import change_set, recovery_only
from imagepatch.plan.record.claims import add_claims, notes_on_heirs
from imagepatch.plan.record.verdict import Judge
from imagepatch.plan.result import Plan, shown_changes
from imagepatch.plan.select.earlier_versions import Start, Stuck, without_earlier_versions
from imagepatch.plan.select.leftovers import Leftover, find_leftovers, find_obstacle, leftover_result, stages_by_path
from imagepatch.plan.select.lineage import Lineage
from imagepatch.spec.config import config_change
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.model import Goal, NativeCodeLoads, Patch, Spec
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View


class _Attempt(NamedTuple):
    planner: PatchPlanner
    outcomes: dict[str, Outcome]
    start: Start


def plan_run(spec: Spec, view: View, policy: Policy) -> Plan:
    view = view.for_spec(spec)
    leftovers = find_leftovers(spec, view, Lineage(spec.patches), prune=policy.prune)
    planner, outcomes, start = _plan_whole_patches(spec.patches, view, policy, leftovers)
    in_order = [outcomes[patch.id] for patch in spec.patches]
    for outcome in in_order:
        if outcome.drift:
            _explain(outcome, outcome.drift, planner)
    edits = planner.overlay.changes()
    judge = Judge(view, policy, start, changed={edit.path for edit in edits})
    result = Result(
        patches=tuple(judge.result(outcome) for outcome in in_order),
        goals=_goal_results(spec, planner, outcomes, policy),
        changes=shown_changes(view.tree, edits),
        notes=(*_notes(view, in_order), *notes_on_heirs(view, planner.ledger)),
        target=view.name,
        leftovers=tuple(leftover_result(leftover, view, policy) for leftover in leftovers),
    )
    advice = {outcome.patch.id: outcome.advice for outcome in in_order if outcome.advice}
    if not result.ok:
        return Plan(result, recovery_only(view), advice)
    add_claims(planner.overlay, planner.ledger, in_order)
    for outcome, paths in lost_files(view, in_order).items():
        for path in paths:
            planner.ledger.forget(planner.overlay, path, [outcome.patch.id])
    actions = [action for outcome in in_order for action in outcome.actions]
    config = config_change([outcome.patch for outcome in in_order if not outcome.skipped])
    changes = change_set(view, planner.overlay, planner.ledger, actions, config)
    if changes.record and not (changes.files or changes.actions or view.store.was_cut_short):
        changes = replace(changes, is_optional=True)  # only the record changes
    return Plan(result, changes, advice)


def _explain(outcome: Outcome, drift: Drift, planner: PatchPlanner) -> None:
    from imagepatch.plan.advice import find_advice

    if drift.code == "unparsable" and drift.path and planner.overlay.is_file(drift.path):
        outcome.drift = with_its_cause(drift, planner.overlay.read(drift.path))
    outcome.advice = find_advice(outcome, planner)


def config_change_for(spec: Spec, view: View) -> ConfigChange:
    """That of the patches that their own conditions don't rule out. Nothing is planned."""
    planner = PatchPlanner(view.for_spec(spec), spec.patches, overlay=Overlay(view.tree), ledger=Ledger(view.store))
    return config_change(planner.applicable)


def _plan_whole_patches(
    patches: Sequence[Patch], view: View, policy: Policy, leftovers: Sequence[Leftover]
) -> _Attempt:
    """If an overlay has undone a part of a patch that no longer applies, the rest of that patch comes out too."""
    doomed = list(leftovers) if policy.prune else []
    attempt = _plan_and_prune(patches, view, policy, doomed, left_out={})
    remains = remains_of(view, attempt.outcomes.values()) if policy.after_overlay else []
    if not remains:
        return attempt
    left_out = {each.id: attempt.outcomes[each.id] for each in remains}
    return _plan_and_prune(patches, view, policy, [*doomed, *remains], left_out)


def _plan_and_prune(
    patches: Sequence[Patch], view: View, policy: Policy, leftovers: Sequence[Leftover], left_out: Mapping[str, Outcome]
) -> _Attempt:
    """A leftover may turn out to be needed. It then stays whole, and all is planned again."""
    while True:
        doomed = [leftover for leftover in leftovers if not leftover.obstacle]
        try:
            attempt = _plan_patches(patches, view, policy, doomed, dict(left_out))
        except Stuck as stuck:
            for leftover in doomed:
                if stuck.drift.path in leftover.paths:
                    leftover.obstacle = stuck.drift
            continue
        if not doomed or not find_obstacle(doomed, attempt.planner):
            return attempt


def _plan_patches(
    patches: Sequence[Patch], view: View, policy: Policy, doomed: Sequence[Leftover], left_out: dict[str, Outcome]
) -> _Attempt:
    """A patch may turn out to be in the way. It then stays as it is, and the others are planned again without it."""
    lineage = Lineage(patches)
    while True:
        remaining = [patch for patch in patches if patch.id not in left_out]
        start = without_earlier_versions(view, lineage, left_out, stages_by_path(doomed))
        if start.stuck:
            left_out[start.stuck.patch.id] = start.stuck
            continue
        planner = PatchPlanner(
            view, remaining, overlay=start.overlay, ledger=start.ledger, after_overlay=policy.after_overlay
        )
        outcomes = [planner.plan(patch) for patch in remaining]
        bystanders = Bystanders(planner, lineage, outcomes)
        if stage := bystanders.earlier_version():
            lineage.adopted.add((stage.author.patch, stage.spec))
            continue
        blocker = _first_blocker(planner, outcomes, start, bystanders)
        if blocker is None:
            bystanders.warn()
            planned = {outcome.patch.id: outcome for outcome in outcomes}
            return _Attempt(planner, {**planned, **left_out}, start)
        left_out[blocker.patch.id] = blocker


def _first_blocker(
    planner: PatchPlanner, outcomes: Sequence[Outcome], start: Start, bystanders: Bystanders
) -> Outcome | None:
    blocker = (
        _first_failed_retry(outcomes, start.taken_out)
        or bystanders.first_objection()
        or first_canceller(planner.overlay, outcomes, start.ledger.histories)
        or first_conflict(planner, outcomes)
        or first_failed_check(planner, outcomes)
        or _first_unpatched_elsewhere(planner, outcomes)
    )
    if blocker or not planner.overlay.changes():
        return blocker
    from imagepatch.plan.check.blame import first_harmful

    return first_harmful(planner, outcomes, start.taken_out)


def _first_unpatched_elsewhere(planner: PatchPlanner, outcomes: Sequence[Outcome]) -> Outcome | None:
    if planner.view.files_only:
        return None
    from imagepatch.plan.check.other_environments import mind_other_environments

    return mind_other_environments(planner, outcomes)


def _first_failed_retry(outcomes: Sequence[Outcome], taken_out: Mapping[str, set[str]]) -> Outcome | None:
    """A patch that was taken out and didn't go in again must keep its earlier version."""
    for outcome in outcomes:
        if outcome.patch.id in taken_out and not outcome.is_placed:
            return outcome
    return None


def _goal_results(
    spec: Spec, planner: PatchPlanner, outcomes: Mapping[str, Outcome], policy: Policy
) -> tuple[GoalResult, ...]:
    return tuple(_goal_result(goal, planner, outcomes, policy) for goal in spec.goals)


def _goal_result(goal: Goal, planner: PatchPlanner, outcomes: Mapping[str, Outcome], policy: Policy) -> GoalResult:
    if isinstance(goal, NativeCodeLoads):
        from imagepatch.plan.check.native_goal import native_goal_result

        return native_goal_result(goal, planner, list(outcomes.values()), policy)
    from imagepatch.plan.check.import_goal import goal_result

    indexes = [file_planner.jobs.index for file_planner in planner.file_planners]
    return goal_result(goal, indexes, outcomes, policy)


def _notes(view: View, outcomes: Sequence[Outcome]) -> tuple[str, ...]:
    notes = [*view.notes, *(note for outcome in outcomes for note in outcome.notes)]
    if view.store.problem:
        notes.insert(0, f"{view.store.problem}; states come from the code alone")
    return tuple(dict.fromkeys(notes))
