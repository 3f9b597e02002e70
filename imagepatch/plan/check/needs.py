"""Finds a patch that would go in without one that it `needs`."""

from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.plan.outcome import Outcome


def first_unmet_need(outcomes: Sequence[Outcome]) -> Outcome | None:
    """That patch, as drifted. A need is met too if upstream has the change, or if it is another target's business."""
    by_id = {outcome.patch.id: outcome for outcome in outcomes}
    for outcome in outcomes:
        needed = [by_id[other] for other in outcome.patch.needs if other in by_id] if outcome.is_placed else []
        for other in needed:
            if not (other.is_placed or other.is_obsolete or other.is_for_other_target):
                found = f"that it is skipped: {other.skipped}" if other.skipped else "that it has drifted"
                fix = "mend that patch, or give this one the same conditions"
                return outcome.as_drifted(Drift(f"{other.patch.id} in place", found, fix=fix, code="needs-patch"))
    return None
