"""Finds a patch after which the next run would write again, because it hides the work of another step."""

from collections import Counter
from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.outcome import Outcome


def first_unsettled(planner: PatchPlanner, outcomes: Sequence[Outcome]) -> Outcome | None:
    """The culprit, as drifted. It is found by planning the patches again on their own result."""
    placed = [outcome for outcome in outcomes if outcome.is_placed]
    busy = _files_with_several_steps(placed)
    if not busy:
        return None
    again = planner.trial([outcome.patch for outcome in placed])
    for outcome in placed:
        if busy.isdisjoint(outcome.files):
            continue
        if rewritten := again.plan(outcome.patch).written & busy:
            return _blame(outcome, min(rewritten), placed)
    return None


def _files_with_several_steps(outcomes: Sequence[Outcome]) -> set[str]:
    """Among those that the run writes."""
    steps: Counter[str] = Counter()
    for outcome in outcomes:
        steps.update(dict.fromkeys(outcome.files, len(outcome.patch.steps)))
    return {path for outcome in outcomes for path in outcome.changes if steps[path] > 1}


def _blame(victim: Outcome, path: str, outcomes: Sequence[Outcome]) -> Outcome:
    other_writers = [other for other in outcomes if path in other.written and other is not victim]
    culprit = other_writers[-1] if other_writers else victim
    hidden = victim.patch.id if other_writers else "one of its own steps"
    drift = Drift(
        "steps that leave each other in place",
        f"that {hidden} would be applied again on the next run",
        fix="write the two as one step",
        code="not-settled",
    )
    drift.path = path
    return culprit.as_drifted(drift)
