"""The fourth stage: judges the edits together, and then the spec's goals."""

from collections.abc import Sequence
from dataclasses import replace

from imagepatch.core.results import GoalResult
from imagepatch.plan.check.cancelled_patches import first_canceller
from imagepatch.plan.check.checked import Checked
from imagepatch.plan.check.deferred import first_failed_check
from imagepatch.plan.check.leftovers import find_half_lost, find_obstacles
from imagepatch.plan.check.needs import first_unmet_need
from imagepatch.plan.check.other_environments import first_unpatched_elsewhere
from imagepatch.plan.check.other_patches import OtherPatches
from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.request import Setbacks
from imagepatch.spec.model import Goal, NativeCodeLoads


def check(edited: Edited) -> Checked:
    selection = edited.selection
    by_id = {**{outcome.patch.id: outcome for outcome in edited.outcomes}, **selection.left_out}
    outcomes = tuple(by_id[patch] for patch in selection.ids)
    setbacks = _of_patches(edited, outcomes) or _of_leftovers(edited, outcomes)
    return Checked(
        selection=selection,
        overlay=edited.overlay,
        ledger=edited.ledger,
        outcomes=outcomes,
        goals=() if setbacks else tuple(_goal_result(goal, edited, outcomes) for goal in selection.goals),
        new_setbacks=setbacks,
    )


def _of_patches(edited: Edited, outcomes: Sequence[Outcome]) -> Setbacks | None:
    """One patch at a time, since the others may be fine without it."""
    setbacks, others = edited.selection.setbacks, OtherPatches(edited)
    if stage := others.earlier_version():
        return setbacks.with_adopted(stage)
    drifted = (
        _first_not_put_back(edited)
        or first_unmet_need(outcomes)
        or others.first_objection()
        or first_canceller(edited.overlay, edited.outcomes, edited.ledger.histories)
        or edited.unsettled
        or first_failed_check(edited.outcomes, edited.deferred)
        or first_unpatched_elsewhere(edited)
        or _first_harmful(edited)
    )
    if drifted:
        return setbacks.with_left_out(drifted)
    others.warn()
    return None


def _first_not_put_back(edited: Edited) -> Outcome | None:
    """A patch that was taken out and didn't go in again must keep its earlier version, or the old package."""
    for outcome in edited.outcomes:
        if (outcome.patch.id in edited.selection.start.taken_out or outcome.replaced) and not outcome.is_placed:
            return outcome
    return None


def _first_harmful(edited: Edited) -> Outcome | None:
    if not edited.overlay.changes():
        return None
    from imagepatch.plan.check.blame import first_harmful

    return first_harmful(edited)


def _of_leftovers(edited: Edited, outcomes: Sequence[Outcome]) -> Setbacks | None:
    selection, setbacks = edited.selection, edited.selection.setbacks
    if obstacles := find_obstacles(edited):
        return setbacks.with_obstacles(obstacles)
    if not selection.policy.after_overlay or setbacks.half_lost:
        return None
    half_lost = find_half_lost(selection.view, outcomes)
    return setbacks.with_half_lost(half_lost) if half_lost else None


def _goal_result(goal: Goal, edited: Edited, outcomes: Sequence[Outcome]) -> GoalResult:
    by_id = {outcome.patch.id: outcome for outcome in outcomes}
    policy = edited.selection.policy
    if isinstance(goal, NativeCodeLoads):
        from imagepatch.plan.check.native_goal import native_goal_result

        result = native_goal_result(goal, edited, outcomes)
    else:
        from imagepatch.plan.check.import_goal import goal_result

        result = goal_result(goal, edited.indexes, by_id, policy)
    if not result.ok and any(by_id[patch.id].is_turned_off for patch in goal.patches if patch.id in by_id):
        return replace(result, severity=policy.warning)  # the patch that meets it may be the one that is off
    return result
