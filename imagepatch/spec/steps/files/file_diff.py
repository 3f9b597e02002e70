"""What a diff does to one file: the parts that a `diff` step stands for."""

import dataclasses
import io
import posixpath
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.blob import blob_hash
from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.diffs.lines import are_same_lines, split_lines
from imagepatch.code.diffs.names import without_folders
from imagepatch.code.diffs.place import Placement, lacks_assumed_blanks, looks_applied, place
from imagepatch.code.diffs.reader import MAKE_AGAIN
from imagepatch.code.diffs.trace import trace
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.fields import Attachment
from imagepatch.core.trees.file import MISSING, File
from imagepatch.spec.steps.base import Context, FileStep
from imagepatch.spec.steps.mends import Mend

_DECLARES_ENCODING = re.compile(rb"\s*#.*coding[:=]")


class Remarks(NamedTuple):
    """What may have to be said about the diff as a whole."""

    gaps: tuple[str, ...] = ()  # signs that a part of it is missing
    cut_short: str = ""


@dataclass(frozen=True, kw_only=True)
class FileDiff(FileStep):
    """What a diff does to one file. `path` and `other` start at the import root."""

    creates_files: ClassVar[bool] = True
    kind: ClassVar[str] = "diff: edit"

    path: str
    commit: int
    hunks: tuple[Hunk, ...] = ()
    hashes: tuple[str, ...] = ()  # git's, of the file before and after
    executable: bool | None = None
    remarks: Remarks = field(default=Remarks(), compare=False)
    # For rewriting the diff: the file that it was read from, and the line of this entry there.
    source: Attachment = field(default=Attachment("", b""), compare=False)
    line: int = field(default=0, compare=False)
    is_reversed: bool = field(default=False, compare=False)  # that entry says the opposite
    written: str = field(default="", compare=False)  # the path, before `strip`
    chained: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def batch(self) -> int | None:
        return self.commit if self.hunks else None

    @property
    def chain(self) -> frozenset[str]:
        return self.chained

    def plan(self, file: File, context: Context) -> File:
        for gap in self.remarks.gaps:
            fix = "make the diff again, or correct the step"
            context.object_to(Drift("a whole diff", f"that {gap}", fix=fix, key="path", code="incomplete-diff"))
        return self._changed(file, context)

    def _changed(self, file: File, context: Context) -> File:
        if file.data is None:
            raise self._missing(context)
        step = self._in_encoding_of(file.data, context)
        try:
            placement = step._place(file.data, context)
        except Drift as drift:
            drift.content = file.data
            raise
        if placement.doubt and not placement.applied:
            context.object_to(_doubt(placement, "ambiguous"))
        return self.with_mode(file if placement.applied else file.holding(step._switched(placement)))

    def weigh(self, file: File, context: Context) -> None:
        if file.data is None or self.kind != FileDiff.kind:
            return
        placement = self._in_encoding_of(file.data, context)._place(file.data, context)
        if placement.doubt and placement.applied:
            context.object_to(_doubt(placement, "unproven"))

    def mends(self, drift: Drift, context: Context) -> Iterator[Mend]:
        from imagepatch.code.diffs.refresh import refreshed

        before = drift.content
        hunks = before and refreshed(before, self._in_encoding_of(before, context).hunks, self.hashes)
        if not before or not hunks:
            return
        step = dataclasses.replace(self, hunks=tuple(hunks), hashes=())
        if self.hashes:
            after = step._switched(place(before, hunks))
            step = dataclasses.replace(step, hashes=(blob_hash(before), blob_hash(after)))
        words = f"refresh the context in {self.source.name}, which `imagepatch check --fix` does"
        yield Mend(step, (), words, news="only context is stale, and the place is certain", is_certain=True)

    def _in_encoding_of(self, data: bytes, context: Context) -> "FileDiff":
        """A diff that was saved as UTF-8 may be for a Python file that declares another encoding."""
        if not context.path.endswith(".py") or all(line.isascii() for hunk in self.hunks for _, line in hunk.lines):
            return self
        if any(mark != b" " and _DECLARES_ENCODING.match(line) for hunk in self.hunks for mark, line in hunk.lines):
            return self
        try:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            if not encoding.startswith("utf-8"):
                return dataclasses.replace(self, hunks=tuple(hunk.recoded(encoding) for hunk in self.hunks))
        except (SyntaxError, UnicodeDecodeError):  # it has the file's own bytes
            pass
        except UnicodeEncodeError as error:
            expected = f"new code that {encoding}, the file's encoding, can hold"
            raise Drift(
                expected, repr(error.object[error.start]), fix="write it as an escape", code="cannot-edit"
            ) from None
        return self

    def _missing(self, context: Context) -> Absent:
        for strip, path in self._readings():
            if _exists(context, path):
                return Absent(
                    f"the file {self.path}", f"none, but there is {path}", fix=f"set `strip: {strip}`", key="strip"
                )
        fix = "a diff's paths start at the import root: see `strip`; to leave this file out, use `exclude`"
        return Absent(f"the file {self.path}", "none", fix=fix, key="path")

    def _readings(self) -> list[tuple[int, str]]:
        """The path that each other `strip` would give. A bare name, such as `__init__.py`, is too likely by chance."""
        paths = [(strip, without_folders(self.written, strip)) for strip in range(self.written.count("/") + 1)]
        is_script = self.written.count("/") <= 1
        return [(strip, path) for strip, path in paths if path != self.path and ("/" in path or is_script)]

    def is_in_place(self, file: File, context: Context) -> bool:
        try:
            return super().is_in_place(file, context)
        except Drift:
            # Hunks that only remove lines, with no context, leave nothing by which to prove their own result.
            leaves_nothing = bool(self.hunks) and not any(hunk.new for hunk in self.hunks)
            if leaves_nothing and file.data and looks_applied(file.data, self.hunks):
                return True
            raise

    def undo(self, file: File, context: Context) -> File:
        mode = file.mode if self.executable is None else _mode(file.mode, not self.executable)
        step = self._in_encoding_of(file.data or b"", context)
        return File(step._switched(step._place(file.data or b"", context)), mode)

    def _place(self, data: bytes, context: Context) -> Placement:
        try:
            return place(data, self.hunks, self.hashes)
        except Drift:
            if self.hashes and (traced := trace(data, self.hunks, self.hashes, context.versions(context.path))):
                return traced
            if self.hunks and lacks_assumed_blanks(data, self.hunks[-1]):
                raise UsageError(self.remarks.cut_short, MAKE_AGAIN) from None
            raise

    def _switched(self, placement: Placement) -> bytes:
        return switched(placement.lines, self.hunks, placement.sites)

    def with_mode(self, file: File) -> File:
        return file if self.executable is None else file._replace(mode=_mode(file.mode, self.executable))

    def _other(self, context: Context, path: str) -> File:
        return context.read(self._absolute(context, path))

    def _has_held(self, context: Context, path: str, file: File) -> bool:
        """Whether another file has that content, or had it before later steps."""
        if self._other(context, path).data == file.data:
            return True
        return any(data == file.data for data in context.versions(self._absolute(context, path)))

    def _absolute(self, context: Context, path: str) -> str:
        return context.path.removesuffix(self.path) + path


@dataclass(frozen=True, kw_only=True)
class Create(FileDiff):
    kind: ClassVar[str] = "diff: create"
    is_stray: bool = field(default=False, compare=False)  # `strip` drops other folders from it than from any edit

    def _changed(self, file: File, context: Context) -> File:
        data = b"".join(line for hunk in self.hunks for line in hunk.new)
        if file.data is None:
            self._check_not_astray(context)
            return self.with_mode(File(data))
        if not are_same_lines(split_lines(file.data), split_lines(data)):
            raise Drift(
                f"no file {self.path} yet",
                "one with other content",
                fix="make the diff again on this version",
                key="path",
            )
        return file

    def _check_not_astray(self, context: Context) -> None:
        """A new file fits anywhere, so a wrong `strip` would not show."""
        if self.is_stray and not _exists(context, self.path.partition("/")[0]):
            found = f"that `strip` makes {self.path} of {self.written}, which is not beside the files that are edited"
            fix = "leave it out with `exclude`, or give it a step of its own"
            context.object_to(Drift("a new file in its package", found, fix=fix, key="exclude", code="ambiguous"))
            return
        goes_by_other_name = not context.path.endswith(f"/{self.path}")
        if goes_by_other_name or "/" not in self.path or _exists(context, self.path.partition("/")[0]):
            return
        for strip, path in self._readings():
            if "/" in path and _exists(context, posixpath.dirname(path)):
                found = f"that {self.path} is in no package that is there"
                fix = f"for {path}, set `strip: {strip}`"
                context.object_to(Drift("a new file in its package", found, fix=fix, key="strip", code="ambiguous"))
                return

    def undo(self, file: File, context: Context) -> File:
        return MISSING


@dataclass(frozen=True, kw_only=True)
class Remove(FileDiff):
    kind: ClassVar[str] = "diff: remove"

    is_temporary: bool = field(default=False, compare=False)  # the same step makes a file of that name
    was_executable: bool = field(default=False, compare=False)

    def is_in_place(self, file: File, context: Context) -> bool:
        return file.data is None

    def _changed(self, file: File, context: Context) -> File:
        if file.data is None:
            return MISSING
        old = self.undo(file, context).data or b""
        if not are_same_lines(split_lines(file.data), split_lines(old)):
            raise Drift(
                f"{self.path} as the diff deletes it",
                "other content",
                fix="make the diff again on this version",
                key="path",
            )
        return MISSING

    def weigh(self, file: File, context: Context) -> None:
        if file.data is None and not self.is_temporary:
            missing = self._missing(context)
            found = f"{missing.found}, and nothing shows that this patch has deleted it"
            context.object_to(Absent(missing.expected, found, fix=missing.fix, key=missing.key, code="unproven"))

    def undo(self, file: File, context: Context) -> File:
        data = b"".join(line for hunk in self.hunks for line in hunk.old)
        return File(data, 0o755 if self.was_executable else 0o644)


@dataclass(frozen=True, kw_only=True)
class Arrive(FileDiff):
    """The new name of a renamed or copied file."""

    kind: ClassVar[str] = "diff: arrive"

    origin: str
    keeps_origin: bool

    def _changed(self, file: File, context: Context) -> File:
        origin = self._other(context, self.origin)
        if file.data is None:
            if origin.data is None:
                raise Absent(f"the file {self.origin}", "none", fix="make the diff again on this version", key="path")
            return super()._changed(origin, context)
        if origin.data is not None and not self._came_from(origin, file, context):
            fix = f"remove it, or the {'copy' if self.keeps_origin else 'rename'}"
            raise Drift(f"no file {self.path} yet", "one with other content", fix=fix, key="path")
        return super()._changed(file, context)

    def _came_from(self, origin: File, file: File, context: Context) -> bool:
        if not self.keeps_origin:
            return super()._changed(origin, context).data == file.data
        # A copy's hunks must find their place in the file, which shows what it is.
        return bool(self.hunks) or self._has_held(context, self.origin, file)

    def undo(self, file: File, context: Context) -> File:
        return MISSING


@dataclass(frozen=True, kw_only=True)
class RemoveCopy(Remove):
    """A copy in reverse. The diff doesn't hold the file, so it goes only if copying would make it again."""

    copy: Arrive

    def undo(self, file: File, context: Context) -> File:
        return self.copy._changed(MISSING, context)


@dataclass(frozen=True, kw_only=True)
class Leave(FileDiff):
    """The old name of a renamed file."""

    kind: ClassVar[str] = "diff: leave"

    destination: str

    def is_in_place(self, file: File, context: Context) -> bool:
        return file.data is None

    def _changed(self, file: File, context: Context) -> File:
        """An overlay may have brought a newer file, while the one that was renamed before is still there."""
        if file.data is not None and not self._has_held(context, self.destination, super()._changed(file, context)):
            found = f"that {self.destination} was made from another version of it"
            raise Drift(f"{self.path} as it was renamed", found, fix=f"remove {self.destination}", key="path")
        return MISSING

    def undo(self, file: File, context: Context) -> File:
        moved = self._other(context, self.destination)
        return file if moved.data is None else super().undo(moved, context)


def _doubt(placement: Placement, code: str) -> Drift:
    fix = "make the diff again on this version, with more context"
    return Drift("one place for each hunk", f"that {placement.doubt}", fix=fix, key="path", code=code)


def _exists(context: Context, relative: str) -> bool:
    modules = context.index.modules
    root = modules.root_for([relative])
    return root is not None and modules.tree.exists(posixpath.join(root, relative))


def _mode(mode: int, executable: bool) -> int:
    """git knows only whether a file is executable."""
    if bool(mode & 0o100) == executable:
        return mode
    return mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
