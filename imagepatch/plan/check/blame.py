"""Puts the end result of a run through the gate, and works out which patch brought each finding."""

import bisect
import functools
from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.gate.baseline import on_baseline
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.run import findings
from imagepatch.plan.outcome import Outcome


def first_harmful(edited: Edited) -> Outcome | None:
    """The first patch with a finding that it doesn't accept, as drifted. One patch may mend what another breaks."""
    view, start = edited.selection.view, edited.selection.start
    found = findings(*on_baseline(view, edited.baseline, edited.overlay.changes()))
    if not found:
        return None
    suspects = [outcome for outcome in edited.outcomes if outcome.changes or outcome.patch.id in start.taken_out]

    @functools.cache
    def found_after(count: int) -> set[object]:
        state = _state(edited, suspects[:count], suspects[count:])
        return {finding.identity for finding in findings(*on_baseline(view, edited.baseline, state))}

    if not suspects:
        return None
    by_patch: dict[Outcome, list[Finding]] = {}
    for finding in found:
        counts = range(1, len(suspects))
        index = bisect.bisect_left(counts, True, key=lambda count: finding.identity in found_after(count))
        by_patch.setdefault(suspects[index], []).append(finding)
    for outcome in suspects:
        if drift := _unaccepted(outcome, by_patch.get(outcome, [])):
            return outcome.as_drifted(drift)
    return None


def _state(edited: Edited, done: Sequence[Outcome], later: Sequence[Outcome]) -> list[FileChange]:
    """The changes that the first patches make. A file that only later ones concern keeps their earlier versions."""
    selection = edited.selection
    taken_out = selection.start.taken_out
    ours = {path for outcome in done for path in (*outcome.changes, *taken_out.get(outcome.patch.id, ()))}
    theirs = {path for outcome in later for path in taken_out.get(outcome.patch.id, ())}
    start = [change for change in selection.start.overlay.changes() if change.path in ours or change.path not in theirs]
    edits = [change for outcome in done for change in outcome.changes.values()]
    return Overlay(selection.view.tree, [*start, *edited.baseline, *edits]).changes()


def _unaccepted(outcome: Outcome, found: Sequence[Finding]) -> Drift | None:
    drifts = []
    for finding in found:
        try:
            outcome.object_to(finding.as_drift())
        except Drift as drift:
            drifts.append(drift)
    if not drifts:
        return None
    first, *others = drifts
    first.others = others
    return first
