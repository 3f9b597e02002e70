"""What is gathered while one patch is rebased, and what its steps share."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from imagepatch.authoring.update.baseline import Baseline, Effect
from imagepatch.authoring.update.patch_conflict import ConflictCopy, PatchConflict, keys_of_all
from imagepatch.authoring.update.patched_version import PatchedVersion, StepApplier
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
    """`key` is that of a hunk or a step, and stands for its whole step or diff entry."""

    key: str
    change: FileChange


class RebaseInputs(NamedTuple):
    old: Baseline
    new: PatchedVersion
    earlier: Sequence[PatchConflict]  # from the run that this one continues
    faults: Mapping[str, Fault]  # by a contribution's key


@dataclass(eq=False)
class RebaseState:
    inputs: RebaseInputs
    patch: Patch
    applier: StepApplier
    params: Mapping[int, Sequence[tuple[str, str]]]  # for the entries of `steps` that depend on any, their own uses
    findings: list[Finding] = field(default_factory=list)
    conflicts: list[PatchConflict] = field(default_factory=list)
    resolved: list[PatchConflict] = field(default_factory=list)
    contributions: list[Contribution] = field(default_factory=list)
    emptied_diffs: set[str] = field(default_factory=set)  # diffs beside the spec, of which nothing is left
    files: dict[str, bytes] = field(default_factory=dict)  # beside the spec
    steps: dict[int, Sequence[object]] = field(default_factory=dict)  # what takes the place of an entry of `steps`
    no_ops: set[int] = field(default_factory=set)  # entries that change nothing on the new version
    _upstream_together: dict[str, Merge | None] = field(default_factory=dict)  # by a file's path

    def upstream(self, effect: Effect, root: str) -> Upstream:
        return Upstream(self.inputs.old.version.release(effect.root), self.inputs.new.release(root))

    def root_for(self, effect: Effect) -> str:
        """The import root of its file in the new version."""
        return self.applier.root_for(effect.path, otherwise=effect.root)

    def is_as_before(self, effect: Effect) -> bool:
        return read_file(self.applier.overlay, posixpath.join(self.root_for(effect), effect.path)).data == effect.before

    def merge(self, effect: Effect, root: str = "") -> Merge:
        """If upstream has taken it together with the effects that go with it, the merge is that of them all."""
        root = root or self.root_for(effect)
        if effect.path not in self._upstream_together:
            wider = (self._merge(each, root) for each in self.inputs.old.wider_effects(self.patch.id, effect))
            has_steps = not all(map(is_diff, self.patch.file_steps))  # they don't look for their comments
            in_upstream = (merge for merge in wider if merge.is_upstream or (has_steps and merge.has_code_already))
            self._upstream_together[effect.path] = next(in_upstream, None)
        together = self._upstream_together[effect.path]
        return together if together and (together.is_upstream or not effect.hunks) else self._merge(effect, root)

    def _merge(self, effect: Effect, root: str) -> Merge:
        upstream, merges = self.upstream(effect, root), self.inputs.new.merges
        key = (root, effect.path, effect.before, effect.after)
        if key not in merges or not merges[key].is_current:
            merges[key] = Merge(
                Text.of(effect.path, effect.before or b""), Text.of(effect.path, effect.after or b""), upstream
            )
        return merges[key]

    def put(self, root: str, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            path = posixpath.join(root, name)
            self.applier.overlay.put(path, read_file(self.applier.overlay, path).holding(data))

    def join_conflicts(self, since: int) -> None:
        """Of the conflicts from that index on, the new ones that share a file become one."""
        known = keys_of_all(self.inputs.earlier)
        conflicts = self.conflicts[:since]
        for conflict in self.conflicts[since:]:
            for earlier in conflicts[since:]:
                if known.isdisjoint([*earlier.keys, *conflict.keys]) and (joined := earlier.joined(conflict)):
                    conflicts.remove(earlier)
                    conflict = joined
            conflicts.append(conflict)
        self.conflicts = conflicts

    def add_conflict(
        self, keys: Sequence[str], findings: Sequence[Finding], copies: Sequence[ConflictCopy] = ()
    ) -> None:
        self.conflicts.append(PatchConflict(self.patch.id, list(keys), list(findings), list(copies)))

    def contribute(self, key: str, mark: int) -> None:
        self.contributions += [Contribution(key, change) for change in self.applier.overlay.changes(since=mark)]

    def add_conflict_for_fault(self, keys: Sequence[str], fault: Fault, mark: int) -> None:
        """Undoes what was put since the mark, and makes it a conflict for the user to review."""
        overlay, copies = self.applier.overlay, []
        for path, before, after in overlay.changes(since=mark):
            root, name = self.applier.split(path)
            generated = after.data or b""
            if name == fault.file:
                generated = for_review(before.data or b"", generated, fault.reason, fault.line)
            copies.append(ConflictCopy(root, name, before.data, generated))
        overlay.roll_back(mark)
        self.add_conflict(keys, [Finding("conflict", fault.reason, fault.file, fault.line)], copies)

    def earlier_conflicts(self, keys: Sequence[str]) -> list[PatchConflict]:
        return [conflict for conflict in self.inputs.earlier if not set(conflict.keys).isdisjoint(keys)]

    def resolve(self, conflict: PatchConflict, write: Callable[[Sequence[FileChange]], None] = lambda _: None) -> bool:
        """Puts in what the user has merged, and has `write` put that into the spec. Else the conflict stays."""
        overlay, fault = self.applier.overlay, self.inputs.faults.get(resolution_key(conflict))
        was_resolved, conflict = conflict.is_resolved, conflict.on(overlay)
        problem = (
            Finding("conflict", f"the edited copy fails: {fault.reason}", fault.file, fault.line) if fault else None
        )
        if was_resolved and not conflict.is_resolved:
            marked = next((copy.path for copy in conflict.copies if copy.has_markers), conflict.copies[0].path)
            problem = Finding(
                "conflict", "another copy has changed the same lines, so this one has new markers", marked
            )
        try:
            if conflict.is_resolved and not problem:
                write(conflict.resolution(overlay))
        except NotEditable as reason:
            problem = Finding(
                "conflict", f"the copy can't be written as steps, since {reason}", conflict.copies[0].path
            )
        if problem or not conflict.is_resolved:
            self.conflicts.append(replace(conflict, findings=[problem]) if problem else conflict)
            return False
        for change in conflict.resolution(overlay):
            overlay.put(change.path, change.after)
        for copy in conflict.copies:  # one that takes upstream's side changes nothing, and must pass the proof too
            now = read_file(overlay, copy.whole_path)
            change = FileChange(copy.whole_path, MISSING if copy.start is None else File(copy.start, now.mode), now)
            self.contributions.append(Contribution(resolution_key(conflict), change))
        self.resolved.append(conflict)
        words = "as in the edited copy" if was_resolved else "it fits, now that what it builds on is settled"
        self.findings += [Finding("resolved", words, copy.path) for copy in conflict.copies if copy.is_edited]
        return True


def resolution_key(conflict: PatchConflict) -> str:
    return _RESOLUTION + conflict.keys[0]


def is_resolution(key: str) -> bool:
    return key.startswith(_RESOLUTION)
