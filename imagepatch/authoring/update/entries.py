"""Rebases what a diff does to one file: its hunks, or the making, removal or renaming of the file."""

import contextlib
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.authoring.update.baseline import Effect
from imagepatch.authoring.update.conflict_copies import copies_of
from imagepatch.authoring.update.hunks import ALREADY_UPSTREAM, HunkRebaser
from imagepatch.authoring.update.patch_conflict import keys_of_all
from imagepatch.authoring.update.rebase_state import RebaseState
from imagepatch.authoring.update.result import Finding
from imagepatch.authoring.update.step_groups import DiffEntry
from imagepatch.code.align.outline import Text
from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.merge.markers import for_review
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import MISSING, read_file


class EntryOutcome(NamedTuple):
    """Whether an entry stays as it is written. If not, `kept` are the hunks that do."""

    stays: bool
    kept: Sequence[Hunk] = ()


class EntryRebaser:
    def __init__(self, state: RebaseState, entry: DiffEntry) -> None:
        self._state, self._entry, self._overlay = state, entry, state.applier.overlay
        self.root = state.applier.root_of_part(entry.steps[0])
        self._effect: Effect | None = next(iter(state.inputs.old.effects(entry.patch, entry.number)), None)
        self.earlier = state.earlier_conflicts(entry.keys)

    def rebase(self) -> EntryOutcome:
        """Hunks with a conflict from an earlier run are left to the caller."""
        state, entry, mark = self._state, self._entry, self._overlay.mark()
        found, conflicts_before = len(state.findings), len(state.conflicts)
        outcome = self._rebase_lines() if entry.edits_lines else self._rebase_file()
        fault = state.inputs.faults.get(entry.keys[0])
        if state.conflicts[conflicts_before:]:  # it can be proved only once it is whole
            return outcome
        if not fault or self.earlier:
            state.contribute(entry.keys[0], mark)
            return outcome
        del state.findings[found:]
        state.add_conflict_for_fault(entry.keys, fault, mark)
        return EntryOutcome(stays=not entry.edits_lines or entry.origin != entry.part.path, kept=entry.part.hunks)

    def _rebase_lines(self) -> EntryOutcome:
        entry, effect = self._entry, self._effect
        hunks = [hunk for hunk in entry.part.hunks if entry.key(hunk) not in keys_of_all(self.earlier)]
        is_for_old = effect and len(effect.hunks) == len(hunks)
        is_move = entry.origin != entry.part.path
        if not self.earlier and (not is_for_old or (is_move and not self._can_move())):
            with contextlib.suppress(Drift):
                return self._as_it_is()
        if is_move and not self._can_move():
            if effect and not self._data(entry.origin) and self._is_upstream(effect):
                return self._dropped()
            return self._refuse(f"{entry.origin} is gone, or {entry.part.path} is there already")
        if is_move:
            self._move()
        rebaser = HunkRebaser(self._state, entry, self.root)
        kept = rebaser.rebase(hunks, effect)
        home = read_file(self._overlay, self._path(rebaser.home))
        if home.data is not None:
            self._overlay.put(self._path(rebaser.home), entry.part.with_mode(home))
        return EntryOutcome(stays=False, kept=kept)

    def _can_move(self) -> bool:
        entry = self._entry
        return self._overlay.is_file(self._path(entry.origin)) and not self._overlay.exists(self._path(entry.part.path))

    def _move(self) -> None:
        origin = self._path(self._entry.origin)
        self._overlay.put(self._path(self._entry.part.path), read_file(self._overlay, origin))
        if len(self._entry.steps) > 1:
            self._overlay.put(origin, MISSING)

    def _rebase_file(self) -> EntryOutcome:
        entry, part = self._entry, self._entry.part
        if self.earlier:
            return EntryOutcome(stays=False)
        if moved := self._new_name_of_removed_file():
            reason = f"upstream has moved {part.path} here, and the patch removes it"
            return self._refuse(reason, moved, for_review(self._data(moved), b"", reason))
        was_there = self._effect and self._effect.before is not None
        if part.kind == "diff: remove" and was_there and not self._overlay.exists(self._path(part.path)):
            return self._dropped()
        try:
            return self._as_it_is()
        except Drift as drift:
            if part.kind not in ("diff: create", "diff: remove") or not self._data(part.path):
                return self._refuse(str(drift))
        ours = b"".join(line for hunk in entry.part.hunks for line in hunk.new)
        if part.kind == "diff: create" and self._is_upstream(
            Effect(self.root, part.path, b"", ours, tuple(part.hunks))
        ):
            return self._dropped()
        if part.kind == "diff: remove" and self._is_only_formatted():
            self._overlay.put(self._path(part.path), MISSING)
            self._state.findings.append(
                Finding("carried", "upstream has only formatted the file", part.path, None, "high")
            )
            return EntryOutcome(stays=False)
        verb = "added its own" if part.kind == "diff: create" else "changed the file, and the patch removes"
        reason = f"upstream has {verb} {posixpath.basename(part.path)}"
        return self._refuse(reason, part.path, for_review(self._data(part.path), ours, reason))

    def _is_upstream(self, effect: Effect) -> bool:
        return self._state.merge(effect, self.root).is_upstream

    def _is_only_formatted(self) -> bool:
        path = self._entry.part.path
        before, now = Text(path, (self._effect and self._effect.before) or b""), Text(path, self._data(path))
        return before.is_code and now.is_code and before.top.whole_key == now.top.whole_key

    def _new_name_of_removed_file(self) -> str:
        effect, part = self._effect, self._entry.part
        if part.kind != "diff: remove" or not effect or not effect.before or self._data(part.path):
            return ""
        home = self._state.upstream(effect, self.root).home_of_file(Text(part.path, effect.before))
        return home.path if home else ""

    def _as_it_is(self) -> EntryOutcome:
        """Raises Drift."""
        changes, outcome = self._state.applier.put(self._entry.steps)
        if changes or outcome.warnings or outcome.accepted:
            return EntryOutcome(stays=True)
        return self._dropped()

    def _dropped(self) -> EntryOutcome:
        self._state.findings.append(Finding("dropped", ALREADY_UPSTREAM, self._entry.part.path, None, "high"))
        return EntryOutcome(stays=False)

    def _refuse(self, reason: str, path: str = "", generated: bytes = b"") -> EntryOutcome:
        copies = copies_of(self._overlay, self.root, {path: generated} if path else {})
        self._state.add_conflict(self._entry.keys, [Finding("conflict", reason, path or self._entry.part.path)], copies)
        return EntryOutcome(stays=True)

    def _path(self, name: str) -> str:
        return posixpath.join(self.root, name)

    def _data(self, name: str) -> bytes:
        return read_file(self._overlay, self._path(name)).data or b""
