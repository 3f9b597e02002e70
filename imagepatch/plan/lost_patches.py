"""Patches that an overlay has undone, and that no longer apply. They leave the record, and their other files."""

from collections.abc import Iterable

from imagepatch.plan.outcome import Outcome
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View


def lost_files(view: View, outcomes: Iterable[Outcome]) -> dict[Outcome, list[str]]:
    """For each patch that is not in place, the recorded files that no longer have it."""
    unplaced = [outcome for outcome in outcomes if not outcome.is_placed]
    ledger = Ledger(view.store)
    lost: dict[Outcome, list[str]] = {}
    for path, history in view.store.record.files.items():
        for outcome in unplaced:
            if outcome.patch.id not in history.patches or not view.covers(history.root, path):
                continue
            untouched = ledger.untouched(history, history.latest.read(view.tree, path))
            if all(author.patch != outcome.patch.id for author in untouched):
                lost.setdefault(outcome, []).append(path)
    return lost
