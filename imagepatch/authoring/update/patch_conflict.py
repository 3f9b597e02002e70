"""A part of a patch that stays as it was, until a person has merged it."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from imagepatch.authoring.update.result import Finding
from imagepatch.code.align.outline import Text
from imagepatch.code.merge.lines import merge_lines
from imagepatch.code.merge.markers import count_markers, one_side, with_conflicts
from imagepatch.code.merge.package_versions import Upstream
from imagepatch.code.merge.three_way import Merge
from imagepatch.core.trees.file import MISSING, File, FileChange, read_file
from imagepatch.core.trees.overlay import Overlay


@dataclass
class ConflictCopy:
    """A file of the new version, for the user to edit. `path` starts at `root`."""

    root: str
    path: str
    start: bytes | None  # the file with all that was rebased, and none of what conflicts
    generated: bytes  # what we wrote for the user to edit
    file: str = ""  # in the conflict folder, once it is there
    saved: bytes | None = None  # what that file holds
    edited: bytes | None = None

    @property
    def whole_path(self) -> str:
        return posixpath.join(self.root, self.path)

    @property
    def content(self) -> bytes:
        return self.generated if self.edited is None else self.edited

    @property
    def has_markers(self) -> bool:
        return count_markers(self.content) > count_markers(self.start or b"")

    @property
    def is_edited(self) -> bool:
        return self.content != self.generated

    def on(self, now: bytes | None) -> "ConflictCopy":
        """The same copy, for a file that other parts of the spec have changed meanwhile."""
        if now == self.start:
            return self
        start, content = self.start or b"", self.content
        merged = merge_lines(start, content, now or b"", "apart") if self.has_markers else None
        if merged is None:
            merged = self._merged(start, one_side(content, "theirs"), now or b"")
            if self.has_markers and count_markers(merged) > count_markers(now or b""):
                return self  # it can move on once its own conflicts are settled
            if self.has_markers:
                merged = self._merged(one_side(content, "base"), one_side(content, "ours"), merged)
        is_untouched = not self.is_edited and (count_markers(merged) or merged == now)
        return replace(self, start=now, generated=merged if is_untouched else self.generated, edited=merged)

    def _merged(self, base: bytes, ours: bytes, theirs: bytes) -> bytes:
        """With markers where they conflict."""
        before = Text(self.path, base)
        merge = Merge(before, Text(self.path, ours), Upstream.of_one_file(before, Text(self.path, theirs)))
        return with_conflicts(merge).get(self.path, theirs)


@dataclass(eq=False)
class PatchConflict:
    patch: str
    keys: list[str]  # of its hunks or steps
    findings: list[Finding]
    copies: list[ConflictCopy] = field(default_factory=list)

    @property
    def is_edited(self) -> bool:
        return any(copy.is_edited for copy in self.copies)

    @property
    def is_resolved(self) -> bool:
        return self.is_edited and not any(copy.has_markers for copy in self.copies)

    def mentions(self, word: str) -> bool:
        """Whether the conflicting code adds or removes this word."""
        return any(
            copy.generated.count(word.encode()) != (copy.start or b"").count(word.encode()) for copy in self.copies
        )

    def on(self, overlay: Overlay) -> "PatchConflict":
        """For the files as they are now."""
        return replace(self, copies=[copy.on(read_file(overlay, copy.whole_path).data) for copy in self.copies])

    def resolution(self, overlay: Overlay) -> list[FileChange]:
        """An emptied copy stands for no file."""
        changes = []
        for copy in self.copies:
            now = read_file(overlay, copy.whole_path)
            if copy.content != (now.data or b""):
                changes.append(
                    FileChange(copy.whole_path, now, File(copy.content, now.mode) if copy.content else MISSING)
                )
        return changes

    def joined(self, later: "PatchConflict") -> "PatchConflict | None":
        """Both as one conflict, so that a file has one copy. None if they share no file, or their markers clash."""
        copies = {copy.whole_path: copy for copy in self.copies}
        if copies.keys().isdisjoint(copy.whole_path for copy in later.copies):
            return None
        for copy in later.copies:
            own = copies.get(copy.whole_path)
            generated = merge_lines(own.start or b"", copy.generated, own.generated, "prose") if own else copy.generated
            if generated is None:
                return None
            copies[copy.whole_path] = replace(copy, generated=generated)
        return PatchConflict(
            self.patch, [*self.keys, *later.keys], [*self.findings, *later.findings], list(copies.values())
        )


def keys_of_all(conflicts: Iterable[PatchConflict]) -> set[str]:
    return {key for conflict in conflicts for key in conflict.keys}
