"""What is gathered while one patch is carried over, and what its steps share."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from imagepatch.authoring.update.baseline import Baseline, Effect
from imagepatch.authoring.update.held_back import Copy, Hold, keys_of_all
from imagepatch.authoring.update.patched_version import Bench, Side
from imagepatch.authoring.update.result import Finding
from imagepatch.authoring.update.step_groups import is_diff
from imagepatch.code.align.outline import Text
from imagepatch.code.merge.markers import for_review
from imagepatch.code.merge.package_versions import Upstream
from imagepatch.code.merge.three_way import Merge
from imagepatch.core.trees.file import MISSING, File, FileChange, read_file
from imagepatch.spec.editing import NotEditable
from imagepatch.spec.model import Patch

_RESOLUTION = "resolution of "


class Fault(NamedTuple):
    """Why a result that merged well has failed its proof."""

    reason: str
    file: str
    line: int | None


class Contribution(NamedTuple):
    """`key` is that of a hunk or a step, and stands for its whole unit."""

    key: str
    change: FileChange


class Setting(NamedTuple):
    old: Baseline
    new: Side
    earlier: Sequence[Hold]  # from the run that this one continues
    faults: Mapping[str, Fault]  # by a contribution's key


@dataclass(eq=False)
class Work:
    setting: Setting
    patch: Patch
    bench: Bench
    params: Mapping[int, Sequence[tuple[str, str]]]  # for the entries of `steps` that depend on any, their own uses
    findings: list[Finding] = field(default_factory=list)
    holds: list[Hold] = field(default_factory=list)
    resolved: list[Hold] = field(default_factory=list)
    contributions: list[Contribution] = field(default_factory=list)
    spent: set[str] = field(default_factory=set)  # diffs beside the spec, of which nothing is left
    files: dict[str, bytes] = field(default_factory=dict)  # beside the spec
    steps: dict[int, Sequence[object]] = field(default_factory=dict)  # what takes the place of an entry of `steps`
    idle: set[int] = field(default_factory=set)  # entries that change nothing on the new version
    _taken_together: dict[str, Merge | None] = field(default_factory=dict)  # by a file's path

    def upstream(self, effect: Effect, root: str) -> Upstream:
        return Upstream(self.setting.old.side.release(effect.root), self.setting.new.release(root))

    def root_for(self, effect: Effect) -> str:
        """The import root of its file in the new version."""
        return self.bench.root_for(effect.path, otherwise=effect.root)

    def is_as_before(self, effect: Effect) -> bool:
        return read_file(self.bench.overlay, posixpath.join(self.root_for(effect), effect.path)).data == effect.before

    def merge(self, effect: Effect, root: str = "") -> Merge:
        """If upstream has taken it together with the effects that go with it, the merge is that of them all."""
        root = root or self.root_for(effect)
        if effect.path not in self._taken_together:
            wider = (self._merge(each, root) for each in self.setting.old.wider_effects(self.patch.id, effect))
            has_steps = not all(map(is_diff, self.patch.file_steps))  # they don't look for their comments
            taken = (merge for merge in wider if merge.is_taken or (has_steps and merge.has_code_already))
            self._taken_together[effect.path] = next(taken, None)
        together = self._taken_together[effect.path]
        return together if together and (together.is_taken or not effect.hunks) else self._merge(effect, root)

    def _merge(self, effect: Effect, root: str) -> Merge:
        upstream, merges = self.upstream(effect, root), self.setting.new.merges
        key = (root, effect.path, effect.before, effect.after)
        if key not in merges or not merges[key].is_current:
            merges[key] = Merge(
                Text.of(effect.path, effect.before or b""), Text.of(effect.path, effect.after or b""), upstream
            )
        return merges[key]

    def put(self, root: str, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            path = posixpath.join(root, name)
            self.bench.overlay.put(path, read_file(self.bench.overlay, path).holding(data))

    def join_holds(self, since: int) -> None:
        """Of the holds from that index on, the new ones that share a file become one."""
        known = keys_of_all(self.setting.earlier)
        holds = self.holds[:since]
        for hold in self.holds[since:]:
            for earlier in holds[since:]:
                if known.isdisjoint([*earlier.keys, *hold.keys]) and (joined := earlier.joined(hold)):
                    holds.remove(earlier)
                    hold = joined
            holds.append(hold)
        self.holds = holds

    def hold(self, keys: Sequence[str], findings: Sequence[Finding], copies: Sequence[Copy] = ()) -> None:
        self.holds.append(Hold(self.patch.id, list(keys), list(findings), list(copies)))

    def contribute(self, key: str, mark: int) -> None:
        self.contributions += [Contribution(key, change) for change in self.bench.overlay.changes(since=mark)]

    def hold_for_fault(self, keys: Sequence[str], fault: Fault, mark: int) -> None:
        """Undoes what was put since the mark, and offers it for review."""
        overlay, copies = self.bench.overlay, []
        for path, before, after in overlay.changes(since=mark):
            root, name = self.bench.split(path)
            offered = after.data or b""
            if name == fault.file:
                offered = for_review(before.data or b"", offered, fault.reason, fault.line)
            copies.append(Copy(root, name, before.data, offered))
        overlay.roll_back(mark)
        self.hold(keys, [Finding("conflict", fault.reason, fault.file, fault.line)], copies)

    def earlier_holds(self, keys: Sequence[str]) -> list[Hold]:
        return [hold for hold in self.setting.earlier if not set(hold.keys).isdisjoint(keys)]

    def resolve(self, hold: Hold, write: Callable[[Sequence[FileChange]], None] = lambda _: None) -> bool:
        """Puts in what the user has merged, and has `write` put that into the spec. Else the hold stays."""
        overlay, fault = self.bench.overlay, self.setting.faults.get(resolution_key(hold))
        was_resolved, hold = hold.is_resolved, hold.on(overlay)
        problem = (
            Finding("conflict", f"the edited copy fails: {fault.reason}", fault.file, fault.line) if fault else None
        )
        if was_resolved and not hold.is_resolved:
            marked = next((copy.path for copy in hold.copies if copy.has_markers), hold.copies[0].path)
            problem = Finding(
                "conflict", "another copy has changed the same lines, so this one has new markers", marked
            )
        try:
            if hold.is_resolved and not problem:
                write(hold.resolution(overlay))
        except NotEditable as reason:
            problem = Finding("conflict", f"the copy can't be written as steps, since {reason}", hold.copies[0].path)
        if problem or not hold.is_resolved:
            self.holds.append(replace(hold, findings=[problem]) if problem else hold)
            return False
        for change in hold.resolution(overlay):
            overlay.put(change.path, change.after)
        for copy in hold.copies:  # one that takes upstream's side changes nothing, and must pass the proof too
            now = read_file(overlay, copy.whole_path)
            change = FileChange(copy.whole_path, MISSING if copy.start is None else File(copy.start, now.mode), now)
            self.contributions.append(Contribution(resolution_key(hold), change))
        self.resolved.append(hold)
        words = "as in the edited copy" if was_resolved else "it fits, now that what it builds on is settled"
        self.findings += [Finding("resolved", words, copy.path) for copy in hold.copies if copy.is_edited]
        return True


def resolution_key(hold: Hold) -> str:
    return _RESOLUTION + hold.keys[0]


def is_resolution(key: str) -> bool:
    return key.startswith(_RESOLUTION)
