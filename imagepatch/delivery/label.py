"""The label that lists the patches in an image: this spec's, and those that the base brings."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from imagepatch.core.results import PatchResult, Result
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View

PATCHES_LABEL = "imagepatch.patches"


class Inherited(NamedTuple):
    """The ids of a base's patches."""

    in_files: tuple[str, ...] = ()
    # Only its label shows those that set a variable, or that upstream's own code had.
    in_label_only: tuple[str, ...] = ()

    @classmethod
    def from_base(cls, view: View) -> "Inherited":
        recorded = {patch for history in view.store.record.files.values() for patch in history.patches}
        labelled = filter(None, view.config.labels.get(PATCHES_LABEL, "").split(","))
        return cls(tuple(recorded_in_place(view)), tuple(patch for patch in labelled if patch not in recorded))

    @property
    def ids(self) -> list[str]:
        return [*self.in_files, *self.in_label_only]


def recorded_in_place(view: View) -> list[str]:
    """The recorded patches whose edits are all as they were made."""
    ledger = Ledger(view.store)
    is_whole: dict[str, bool] = {}
    view.store.record.prepare_packages(view.tree)
    for path, history in view.store.record.files.items():
        untouched = {author.patch for author in ledger.untouched(history, history.latest.read(view.tree, path))}
        for patch in history.patches:
            is_whole[patch] = is_whole.get(patch, True) and patch in untouched
    return [patch for patch, whole in is_whole.items() if whole]


def with_label(change: ConfigChange, ids: Iterable[str]) -> ConfigChange:
    return dataclasses.replace(change, labels={PATCHES_LABEL: ",".join(dict.fromkeys(ids))})


def patches_in_place(result: Result, view: View, inherited: Inherited) -> list[str]:
    """`result` is what `verify` says of the new image, which `view` shows."""
    ours = {patch.id: patch.state for patch in result.patches}
    others = [patch for patch in inherited.in_label_only if patch not in ours]
    others += [patch for patch in recorded_in_place(view) if ours.get(patch) in (None, "skipped", "obsolete")]
    return [*others, *(patch for patch, state in ours.items() if state == "present")]


def with_inherited(result: Result, in_place: Sequence[str], inherited: Inherited, *, prune: bool) -> Result:
    """The report, with what has become of each patch of the base that the spec doesn't have."""
    reported = {patch.id for patch in (*result.patches, *result.leftovers)}
    strangers = [patch for patch in inherited.ids if patch not in reported]
    staying = [patch for patch in strangers if patch in in_place]
    gone = [patch for patch in strangers if patch not in in_place]
    notes = list(result.notes)
    if staying:
        notes.append(
            f"the base has {', '.join(staying)}, which this spec doesn't, and so has the new image; `--prune` takes "
            "out a spec's own edits, and a build on the unpatched base drops all"
        )
    leftovers = list(result.leftovers)
    if prune:
        leftovers += [PatchResult(patch, "reverted") for patch in gone]
    elif gone:
        notes.append(f"the base had {', '.join(gone)}, which this build has undone")
    return dataclasses.replace(result, notes=tuple(notes), leftovers=tuple(leftovers))


def is_sure_to_apply(patch: Patch) -> bool:
    """Whether a build that succeeds has it."""
    return not patch.has_conditions and patch.on_drift != "warn"
