"""What each step does to the old version, which is what the update has to rebase."""

import contextlib
import posixpath
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from imagepatch.authoring.update.patched_version import PatchedVersion, StepApplier
from imagepatch.authoring.update.step_groups import DiffEntry, entries_of, groups_of, is_diff, step_key
from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.diffs.place import Placement, place
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import MISSING, File, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.files.delete import without_markers
from imagepatch.targets.record.edit_fate import is_untouched
from imagepatch.targets.view import View


class Effect(NamedTuple):
    """On one file. `path` starts at `root`."""

    root: str
    path: str
    before: bytes | None
    after: bytes | None
    hunks: tuple[Hunk, ...] = ()  # those of a diff that fit, which may not be all


class Baseline:
    """`skipped_keys` are those of hunks and steps to pass over."""

    def __init__(self, view: View, patches: Sequence[Patch], skipped_keys: Set[str]) -> None:
        self.version, self._skipped_keys = PatchedVersion(view, patches), skipped_keys
        self._effects: dict[tuple[str, int], list[Effect]] = {}
        self.routes: dict[str, list[Placed]] = {}  # the steps that each patch takes
        self._before: dict[str, Overlay] = {}
        for patch in patches:
            if patch.id in self.version.applicable:
                self._before[patch.id] = self.version.overlay.copy()
                self._put(patch)

    def effects(self, patch: str, number: int) -> list[Effect]:
        return self._effects.get((patch, number), [])

    def root_of(self, patch: Patch) -> str | None:
        """The import root in which it has its first effect."""
        return next((each.root for placed in patch.file_steps for each in self.effects(patch.id, placed.number)), None)

    def wider_effects(self, patch: str, effect: Effect) -> Iterator[Effect]:
        """All that its patch does to the file, and that together with the patches which change the same lines again."""
        history = [
            (owner, each) for (owner, _), found in self._effects.items() for each in found if each.path == effect.path
        ]
        ends = {owner: each.after for owner, each in history}
        if patch not in ends:
            return
        starts = {owner: each.before for owner, each in reversed(history)}
        owners = list(ends)
        for index, owner in enumerate(owners):
            first, last = (owner, patch) if index < owners.index(patch) else (patch, owner)
            is_built_on = first == last or not is_untouched(starts[first], ends[first], ends[last])
            wider = effect._replace(before=starts[first], after=ends[last])
            if is_built_on and wider.after not in (None, wider.before):
                yield wider

    def applier_before(self, patch: Patch) -> StepApplier:
        """For trials, on the old version as the patch found it."""
        return self.version.applier(patch, self._before.get(patch.id, Overlay(self.version.view.tree)).copy())

    def _put(self, patch: Patch) -> None:
        applier = self.version.applier(patch)
        route = self.routes[patch.id] = applier.route(patch.file_steps)
        for group in groups_of(route):
            if is_diff(group[0]):
                for entry in entries_of(patch, list(map(applier.as_named_here, group))):
                    self._effects[patch.id, entry.number] = self._put_entry(applier, entry)
                continue
            for placed in group:
                with contextlib.suppress(Drift):
                    changes = [] if step_key(patch, placed) in self._skipped_keys else applier.put([placed]).changes
                    self._effects[patch.id, placed.number] = [
                        Effect(*applier.split(path), _unmarked(before), _unmarked(after))
                        for path, before, after in changes
                    ]

    def _put_entry(self, applier: StepApplier, entry: DiffEntry) -> list[Effect]:
        root, part = applier.root_of_part(entry.steps[0]), entry.part
        origin = read_file(applier.overlay, posixpath.join(root, entry.origin))
        if not entry.edits_lines:
            with contextlib.suppress(Drift):
                if entry.key() not in self._skipped_keys:
                    applier.put(entry.steps)
            return [Effect(root, entry.origin, origin.data, None)]
        hunks = [hunk for hunk in part.hunks if entry.key(hunk) not in self._skipped_keys]
        if origin.data is None or not hunks:
            return []
        placement = placed_in(origin.data, hunks, part.hashes)
        if not placement:
            hunks = [hunk for hunk in hunks if (alone := placed_in(origin.data, [hunk])) and not alone.applied]
            placement = placed_in(origin.data, hunks) if hunks else None
        if not placement:
            return []
        before, after = origin.data, switched(placement.lines, hunks, placement.sites)
        if placement.applied:  # the old version was patched by other means
            before, after = after, before
        if len(entry.steps) > 1:
            applier.overlay.put(posixpath.join(root, entry.origin), MISSING)
        applier.overlay.put(posixpath.join(root, part.path), origin.holding(after))
        return [Effect(root, part.path, before, after, tuple(hunks))]


def _unmarked(file: File) -> bytes | None:
    return file.data and without_markers(file.data)


def placed_in(data: bytes, hunks: Sequence[Hunk], hashes: Sequence[str] = ()) -> Placement | None:
    try:
        return place(data, hunks, hashes)
    except Drift:
        return None
