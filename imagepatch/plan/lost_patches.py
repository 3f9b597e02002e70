"""Patches that an overlay has undone, and that no longer apply. They leave the record, and their other files."""

from collections.abc import Iterable

from imagepatch.plan.outcome import Outcome
from imagepatch.plan.select.leftovers import Leftover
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


def remains_of(view: View, outcomes: Iterable[Outcome]) -> list[Leftover]:
    """What is left of drifted patches in files that the overlay didn't replace. Half a patch may do harm."""
    outcomes = [outcome for outcome in outcomes if outcome.drift]
    lost = lost_files(view, outcomes)
    remains = []
    for outcome in outcomes:
        if outcome not in lost and not (outcome.drift and outcome.drift.code == "moved"):
            continue
        leftover = Leftover(outcome.patch.id)
        for path, history in view.store.record.files.items():
            stages = {stage for stage in history.stages if stage.author == outcome.patch.author}
            if stages and history.latest.is_at(view.tree, path) and view.covers(history.root, path):
                leftover.stages |= stages
                leftover.paths.append(path)
        if leftover.paths:
            remains.append(leftover)
    return remains
