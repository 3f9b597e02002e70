"""Carries what a diff does to one file: its hunks, or the making, removal or renaming of the file."""

import contextlib
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.authoring.update.baseline import Effect
from imagepatch.authoring.update.conflict_copies import copies_of
from imagepatch.authoring.update.held_back import keys_of_all
from imagepatch.authoring.update.hunks import TAKEN, HunkCarrier
from imagepatch.authoring.update.patch_state import Work
from imagepatch.authoring.update.result import Finding
from imagepatch.authoring.update.step_groups import DiffEntry
from imagepatch.code.align.outline import Text
from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.merge.markers import for_review
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import MISSING, read_file


class Fate(NamedTuple):
    """Whether an entry stays as it is written. If not, `kept` are the hunks that do."""

    stays: bool
    kept: Sequence[Hunk] = ()


class EntryCarrier:
    def __init__(self, work: Work, entry: DiffEntry) -> None:
        self._work, self._entry, self._overlay = work, entry, work.bench.overlay
        self.root = work.bench.root_of_part(entry.steps[0])
        self._effect: Effect | None = next(iter(work.setting.old.effects(entry.patch, entry.number)), None)
        self.earlier = work.earlier_holds(entry.keys)

    def carry(self) -> Fate:
        """Hunks that an earlier run held back are left to the caller."""
        work, entry, mark = self._work, self._entry, self._overlay.mark()
        found, held = len(work.findings), len(work.holds)
        fate = self._carry_lines() if entry.edits_lines else self._carry_file()
        fault = work.setting.faults.get(entry.keys[0])
        if work.holds[held:]:  # it can be proved only once it is whole
            return fate
        if not fault or self.earlier:
            work.contribute(entry.keys[0], mark)
            return fate
        del work.findings[found:]
        work.hold_for_fault(entry.keys, fault, mark)
        return Fate(stays=not entry.edits_lines or entry.origin != entry.part.path, kept=entry.part.hunks)

    def _carry_lines(self) -> Fate:
        entry, effect = self._entry, self._effect
        hunks = [hunk for hunk in entry.part.hunks if entry.key(hunk) not in keys_of_all(self.earlier)]
        is_for_old = effect and len(effect.hunks) == len(hunks)
        is_move = entry.origin != entry.part.path
        if not self.earlier and (not is_for_old or (is_move and not self._can_move())):
            with contextlib.suppress(Drift):
                return self._as_it_is()
        if is_move and not self._can_move():
            if effect and not self._data(entry.origin) and self._is_taken(effect):
                return self._dropped()
            return self._refuse(f"{entry.origin} is gone, or {entry.part.path} is there already")
        if is_move:
            self._move()
        carrier = HunkCarrier(self._work, entry, self.root)
        kept = carrier.carry(hunks, effect)
        home = read_file(self._overlay, self._path(carrier.home))
        if home.data is not None:
            self._overlay.put(self._path(carrier.home), entry.part.with_mode(home))
        return Fate(stays=False, kept=kept)

    def _can_move(self) -> bool:
        entry = self._entry
        return self._overlay.is_file(self._path(entry.origin)) and not self._overlay.exists(self._path(entry.part.path))

    def _move(self) -> None:
        origin = self._path(self._entry.origin)
        self._overlay.put(self._path(self._entry.part.path), read_file(self._overlay, origin))
        if len(self._entry.steps) > 1:
            self._overlay.put(origin, MISSING)

    def _carry_file(self) -> Fate:
        entry, part = self._entry, self._entry.part
        if self.earlier:
            return Fate(stays=False)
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
        if part.kind == "diff: create" and self._is_taken(Effect(self.root, part.path, b"", ours, tuple(part.hunks))):
            return self._dropped()
        if part.kind == "diff: remove" and self._is_only_formatted():
            self._overlay.put(self._path(part.path), MISSING)
            self._work.findings.append(
                Finding("carried", "upstream has only formatted the file", part.path, None, "high")
            )
            return Fate(stays=False)
        verb = "added its own" if part.kind == "diff: create" else "changed the file, and the patch removes"
        reason = f"upstream has {verb} {posixpath.basename(part.path)}"
        return self._refuse(reason, part.path, for_review(self._data(part.path), ours, reason))

    def _is_taken(self, effect: Effect) -> bool:
        return self._work.merge(effect, self.root).is_taken

    def _is_only_formatted(self) -> bool:
        path = self._entry.part.path
        before, now = Text(path, (self._effect and self._effect.before) or b""), Text(path, self._data(path))
        return before.is_code and now.is_code and before.top.whole_key == now.top.whole_key

    def _new_name_of_removed_file(self) -> str:
        effect, part = self._effect, self._entry.part
        if part.kind != "diff: remove" or not effect or not effect.before or self._data(part.path):
            return ""
        home = self._work.upstream(effect, self.root).home_of_file(Text(part.path, effect.before))
        return home.path if home else ""

    def _as_it_is(self) -> Fate:
        """Raises Drift."""
        changes, outcome = self._work.bench.put(self._entry.steps)
        if changes or outcome.warnings or outcome.accepted:
            return Fate(stays=True)
        return self._dropped()

    def _dropped(self) -> Fate:
        self._work.findings.append(Finding("dropped", TAKEN, self._entry.part.path, None, "high"))
        return Fate(stays=False)

    def _refuse(self, reason: str, path: str = "", offered: bytes = b"") -> Fate:
        copies = copies_of(self._overlay, self.root, {path: offered} if path else {})
        self._work.hold(self._entry.keys, [Finding("conflict", reason, path or self._entry.part.path)], copies)
        return Fate(stays=True)

    def _path(self, name: str) -> str:
        return posixpath.join(self.root, name)

    def _data(self, name: str) -> bytes:
        return read_file(self._overlay, self._path(name)).data or b""
