"""What the stage `check` gives."""

from dataclasses import dataclass

from imagepatch.core.results import GoalResult
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.request import Setbacks
from imagepatch.plan.select.selection import Selection
from imagepatch.targets.record.ledger import Ledger


@dataclass(frozen=True, kw_only=True)
class Checked:
    selection: Selection
    overlay: Overlay
    ledger: Ledger
    outcomes: tuple[Outcome, ...]  # of all the spec's patches, in order
    goals: tuple[GoalResult, ...]
    new_setbacks: Setbacks | None  # if there are any, the edits can't stand, and another pass is needed
