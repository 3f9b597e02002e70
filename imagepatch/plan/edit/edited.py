"""What the stage `edit` gives."""

from collections.abc import Mapping
from dataclasses import dataclass

from imagepatch.code.index.index import Index
from imagepatch.code.syntax.text import Source
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.locate.locator import Locator
from imagepatch.plan.outcome import Deferred, Outcome
from imagepatch.plan.select.selection import Selection
from imagepatch.targets.record.ledger import Ledger


@dataclass(frozen=True, kw_only=True)
class Edited:
    selection: Selection
    outcomes: tuple[Outcome, ...]  # of the selection's patches
    overlay: Overlay  # the files with all the edits
    ledger: Ledger  # their histories
    baseline: tuple[FileChange, ...]  # the whole packages that come and go, before any edit to them
    locators: tuple[Locator, ...]  # on those files
    indexes: tuple[Index, ...]  # of each environment's code, with all that the steps have parsed
    sources: tuple[Source, ...]  # held, so that the gate need not parse them again
    deferred: tuple[Deferred, ...]
    unsettled: Outcome | None  # a patch after which the next run would write again, as drifted
    unpatched_environments: Mapping[str, list[str]]  # by a patch's id
