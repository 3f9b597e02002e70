"""Runs the checks that steps have left for the end of the run, when later steps have had their turn."""

from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.outcome import Outcome


def first_failed_check(planner: PatchPlanner, outcomes: Sequence[Outcome]) -> Outcome | None:
    """The patch whose check fails, as drifted."""
    for each in outcomes:
        try:
            for image_check in each.deferred if each.is_placed else ():
                image_check()
        except Drift as drift:
            return each.as_drifted(drift)
    placed = {outcome.patch.id: outcome for outcome in outcomes if outcome.is_placed and outcome.patch.file_steps}
    if not any(outcome.files for outcome in placed.values()):
        return None
    for file_planner in planner.file_planners:
        for patch, step, path, check in list(file_planner.jobs.deferred):
            outcome = placed.get(patch)
            if outcome is None or path not in outcome.files:
                continue
            try:
                check()
            except Drift as drift:
                drift.path = path
                return outcome.as_drifted(drift, step)
    return None
