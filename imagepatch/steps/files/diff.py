import hashlib
import re
from dataclasses import dataclass, field
from typing import Any, ClassVar

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import ATTACHMENT, WHOLE_NUMBER, Attachment, Invalid, key
from imagepatch.diffs.hunk import Hunk
from imagepatch.diffs.parse import Entry, parse_diff
from imagepatch.diffs.place import Lines, old_side, reverse
from imagepatch.fs.file import MISSING, File
from imagepatch.source.match import could_be
from imagepatch.steps.base import Context, FileStep, Part, Step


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

    @property
    def batch(self) -> int | None:
        return self.commit if self.hunks else None

    def plan(self, file: File, context: Context) -> File:
        if file.data is None:
            raise Absent(
                f"the file {self.path}", "none", fix="a diff's paths start at the import root: see `strip`", key="path"
            )
        lines = self._lines(file.data)
        return self._with_mode(file if lines.applied else file.holding(lines.switched()))

    def undo(self, file: File, context: Context) -> File:
        mode = file.mode if self.executable is None else _mode(file.mode, not self.executable)
        return File(self._lines(file.data or b"").switched(), mode)

    def _lines(self, data: bytes) -> Lines:
        digest = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        sides = [digest.startswith(short) for short in self.hashes]
        if sides.count(True) == 1:
            try:
                return Lines(data, self.hunks, known_applied=sides[1])
            except Drift:
                pass  # someone edited the diff and left its hashes
        return Lines(data, self.hunks)

    def _with_mode(self, file: File) -> File:
        return file if self.executable is None else file._replace(mode=_mode(file.mode, self.executable))

    def _other(self, context: Context, path: str) -> File:
        return context.read(context.path.removesuffix(self.path) + path)


@dataclass(frozen=True, kw_only=True)
class _Create(FileDiff):
    kind: ClassVar[str] = "diff: create"

    def plan(self, file: File, context: Context) -> File:
        data = b"".join(line for hunk in self.hunks for line in old_side(reverse(hunk)))
        if file.data is None:
            return self._with_mode(File(data))
        if not could_be(file.data.replace(b"\r\n", b"\n"), data.replace(b"\r\n", b"\n")):
            raise Drift(
                f"no file {self.path} yet",
                "one with other content",
                fix="make the diff again on this version",
                key="path",
            )
        return file

    def undo(self, file: File, context: Context) -> File:
        return MISSING


@dataclass(frozen=True, kw_only=True)
class _Remove(FileDiff):
    kind: ClassVar[str] = "diff: remove"

    def plan(self, file: File, context: Context) -> File:
        old = self.undo(file, context).data or b""
        if file.data is not None and file.data.replace(b"\r\n", b"\n") != old.replace(b"\r\n", b"\n"):
            raise Drift(
                f"{self.path} as the diff deletes it",
                "other content",
                fix="make the diff again on this version",
                key="path",
            )
        return MISSING

    def undo(self, file: File, context: Context) -> File:
        return File(b"".join(line for hunk in self.hunks for line in old_side(hunk)))


@dataclass(frozen=True, kw_only=True)
class _Arrive(FileDiff):
    """The new name of a renamed or copied file."""

    kind: ClassVar[str] = "diff: arrive"

    origin: str
    keeps_origin: bool

    def plan(self, file: File, context: Context) -> File:
        origin = self._other(context, self.origin)
        if file.data is None:
            if origin.data is None:
                raise Absent(f"the file {self.origin}", "none", fix="make the diff again on this version", key="path")
            return super().plan(origin, context)
        if origin.data is not None and not self.keeps_origin and super().plan(origin, context).data != file.data:
            raise Drift(
                f"no file {self.path} yet", "one with other content", fix="remove it, or the rename", key="path"
            )
        return super().plan(file, context)

    def undo(self, file: File, context: Context) -> File:
        return MISSING


@dataclass(frozen=True, kw_only=True)
class _Leave(FileDiff):
    """The old name of a renamed file."""

    kind: ClassVar[str] = "diff: leave"

    destination: str

    def plan(self, file: File, context: Context) -> File:
        return MISSING

    def undo(self, file: File, context: Context) -> File:
        moved = self._other(context, self.destination)
        return file if moved.data is None else super().undo(moved, context)


def _mode(mode: int, executable: bool) -> int:
    """git knows only whether a file is executable."""
    if bool(mode & 0o100) == executable:
        return mode
    return mode | (mode & 0o444) >> 2 if executable else mode & ~0o111


@dataclass(frozen=True, kw_only=True)
class Diff(Step):
    """Apply a unified, git or mail-format diff."""

    path: Attachment = key(ATTACHMENT, "The diff, beside the spec.")
    strip: int | None = key(
        WHOLE_NUMBER, "Leading folders to drop from its paths. If unset: a/ and b/, if it has them.", None
    )
    files: list[FileDiff] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        try:
            entries = parse_diff(self.path.data)
            strip = _usual_strip(entries) if self.strip is None else self.strip
            # Within one commit, a copy starts from the file as it was.
            for entry in sorted(entries, key=lambda entry: (entry.commit, b"copy from" not in entry.headers)):
                self.files.extend(_parts(entry, strip))
        except Invalid as error:
            raise Invalid(f"names {self.path.name}, which {error}", error.hint, key="path") from None

    def parts(self) -> list[Part]:
        return [Part(file.kind, file.path, file) for file in self.files]


def _usual_strip(entries: list[Entry]) -> int:
    def prefixed(entry: Entry) -> bool:
        tops = [name.partition("/")[0] for name in (entry.old, entry.new) if name and "/" in name]
        return bool(tops) and (set(tops) <= {"a", "b"} or (len(set(tops)) == 2 and all(tops) and not entry.is_move))

    return int(any(map(prefixed, entries)))


def _stripped(name: str | None, strip: int, entry: Entry) -> str | None:
    if name is None:
        return None
    parts = re.split("/+", name)[strip:]
    if not parts or not parts[0] or ".." in parts or "\0" in name or not set(parts) - {".", ""}:
        hint = "paths must start at the import root; `strip` drops leading folders"
        raise Invalid(f"has a path that leaves the import root on its line {entry.line}: {name}", hint)
    return "/".join(part for part in parts if part not in (".", ""))


def _parts(entry: Entry, strip: int) -> list[FileDiff]:
    old, new = _stripped(entry.old, strip, entry), _stripped(entry.new, strip, entry)
    mode = entry.headers.get(b"new mode") or entry.headers.get(b"new file mode")
    hashes = re.match(rb"([0-9a-f]{7,})\.\.([0-9a-f]{7,})", entry.headers.get(b"index", b""))
    common: dict[str, Any] = {
        "commit": entry.commit,
        "hunks": tuple(entry.hunks),
        "hashes": (hashes[1].decode(), hashes[2].decode()) if hashes else (),
        "executable": bool(int(mode, 8) & 0o100) if mode else None,
    }
    if not old or not new:
        return [(_Create if new else _Remove)(path=old or new or "", **common)]
    if not entry.is_move:
        return [FileDiff(path=min(new, old, key=len), **common)]  # of `mod.py.orig` and `mod.py`
    copied = b"copy from" in entry.headers
    arrive = _Arrive(path=new, origin=old, keeps_origin=copied, **common)
    return [arrive] if copied else [arrive, _Leave(path=old, destination=new, **common)]
