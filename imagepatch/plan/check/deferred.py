"""Runs the checks that steps have left for the end of the run, when later steps have had their turn."""

from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.plan.outcome import Deferred, Outcome


def first_failed_check(outcomes: Sequence[Outcome], deferred: Sequence[Deferred]) -> Outcome | None:
    """The patch whose check fails, as drifted."""
    placed = {outcome.patch.id: outcome for outcome in outcomes if outcome.is_placed}
    for each in placed.values():
        try:
            for image_check in each.deferred:
                image_check()
        except Drift as drift:
            return each.as_drifted(drift)
    for patch, step, path, check in deferred:
        outcome = placed.get(patch)
        if outcome is None or path not in outcome.files:
            continue
        try:
            check()
        except Drift as drift:
            drift.path = path
            return outcome.as_drifted(drift, step)
    return None
