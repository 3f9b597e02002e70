"""Which steps of a patch stay, when it is captured again."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.authoring.capture.edits import Edits, edits_of
from imagepatch.authoring.update.patched_version import StepApplier
from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import File, FileChange, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.spec.model import Patch
from imagepatch.targets.record.edit_fate import fate


class KeptSteps(NamedTuple):
    """The sets hold indexes in `steps`."""

    edits: Edits  # on top of the steps that stay
    outdated: frozenset[int] = frozenset()  # the edited files no longer show what they did
    elsewhere: frozenset[int] = frozenset()  # they are for other files, and stay


def kept_steps_of(patch: Patch, edits: Edits) -> KeptSteps:
    """Raises UsageError if a step would have to go that says more than a capture can."""
    edited = {edit.whole_path: edit.new for edit in edits.files}
    overlay = Overlay(edits.original.tree)
    applier = StepApplier(edits.original, overlay, dataclasses.replace(patch.unconditional, image_steps=()), {})
    outdated, elsewhere = set(), set()
    for index, group in itertools.groupby(patch.file_steps, lambda placed: placed.address[0]):
        steps, mark = list(group), overlay.mark()
        fates = {_fate_of(applier, placed, edited) for placed in applier.route(steps)}
        if fates != {"intact"}:
            overlay.roll_back(mark)
        if fates == {"elsewhere"}:
            elsewhere.add(index)
        elif "outdated" in fates:
            _refuse_loss(steps, is_partly_elsewhere="elsewhere" in fates)
            outdated.add(index)
        elif "elsewhere" in fates:
            for placed in applier.route(steps):
                _fate_of(applier, placed, edited)
            elsewhere.add(index)
    changes = [FileChange(path, read_file(overlay, path), new) for path, new in edited.items()]
    view, roots = dataclasses.replace(edits.original, tree=overlay), [edit.root for edit in edits.files]
    rest = edits_of(view, [change for change in changes if change.before != change.after], roots)
    return KeptSteps(rest, frozenset(outdated), frozenset(elsewhere))


def _fate_of(applier: StepApplier, placed: Placed, edited: dict[str, File]) -> str:
    """It is left in the overlay if it is for an edited file."""
    mark = applier.overlay.mark()
    try:
        changes, outcome = applier.put([placed])
    except Drift as drift:
        return "outdated" if drift.path in edited else "elsewhere"
    if edited.keys().isdisjoint([*outcome.files, *(change.path for change in changes)]):
        applier.overlay.roll_back(mark)
        return "elsewhere"
    fates = {fate(before.data, after.data, edited[path].data) for path, before, after in changes if path in edited}
    return "intact" if fates <= {"intact"} else "outdated"


def _refuse_loss(steps: Sequence[Placed], *, is_partly_elsewhere: bool) -> None:
    first = steps[0]
    if first.params:
        loss = f"its param {first.params[0][0]}"
    elif first.is_in_alternative:
        loss = "its other alternatives"
    elif is_partly_elsewhere:
        loss = "what it does to other files"
    else:
        return
    message = f"{first.origin}: the edits undo or change this step, and a capture in its place would lose {loss}"
    raise UsageError(message, "change that step by hand, or capture with another --id")
