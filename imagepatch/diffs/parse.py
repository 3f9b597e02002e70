"""Reads plain, git and mail-format diffs.

The libraries for this work on text and lose what we need: carriage returns, modes, and a missing last newline.
"""

import re
from dataclasses import dataclass, field

from imagepatch.core.fields import Invalid
from imagepatch.core.text import decode_leniently
from imagepatch.diffs.hunk import Hunk

_HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_QUOTED = rb'"(?:\\.|[^"\\])*"'
_HEADER = re.compile(
    rb"((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:\w*similarity )?index) (.*)"
)
_EPOCH = re.compile(rb"\t19(70-01-01|69-12-31) ")
_NO_FILE = "/dev/null"
_MAX_BLANKS_LOST = 3


@dataclass
class Entry:
    """One file of a diff. A path of None means that the file is created or deleted."""

    line: int
    commit: int
    old: str | None = ""
    new: str | None = ""
    headers: dict[bytes, bytes] = field(default_factory=dict)
    hunks: list[Hunk] = field(default_factory=list)
    is_git: bool = False

    @property
    def is_move(self) -> bool:
        return b"rename from" in self.headers or b"copy from" in self.headers


def split_lines(data: bytes) -> list[bytes]:
    """Only a line feed ends a line, as in git."""
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def parse_diff(data: bytes) -> list[Entry]:
    utf8 = decode_leniently(data).encode(errors="surrogateescape")  # PowerShell's `>` writes UTF-16
    lines = split_lines(utf8)
    if next((line for line in lines if line.startswith((b"@@ -", b"diff --git "))), b"").endswith(b"\r\n"):
        lines = [line[:-2] + b"\n" if line.endswith(b"\r\n") else line for line in lines]
    entries = _Parser(lines).entries()
    if not entries:
        raise Invalid("holds no unified diff", "make it with `git diff`, `git format-patch` or `diff -u`")
    return entries


class _Parser:
    def __init__(self, lines: list[bytes]) -> None:
        self._lines, self._at = lines, 0

    def _peek(self, ahead: int = 0) -> bytes:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else b""

    def _error(self, problem: str, hint: str = "make the diff again, rather than edit it by hand") -> Invalid:
        return Invalid(f"has {problem} on its line {min(self._at + 1, len(self._lines))}", hint)

    def entries(self) -> list[Entry]:
        entries: list[Entry] = []
        commit = 0
        while line := self._peek():
            self._refuse_binary()
            if line.startswith(b"diff --git ") or (self._at_file_names() and self._peek(2).startswith(b"@@")):
                entries.append(self._entry(commit))
                continue
            if _HUNK.match(line) or line.startswith((b"diff --cc ", b"diff --combined ")):
                raise self._error("a hunk that belongs to no single file")
            commit += bool(re.match(rb"From [0-9a-f]{40} |Subject: ", line))
            self._at += 1
        return entries

    def _refuse_binary(self) -> None:
        if re.match(rb"GIT binary patch|Binary files .* differ", self._peek()):
            raise self._error("a binary diff", "add that file with an `add_file` step")

    def _at_file_names(self) -> bool:
        return self._peek().startswith(b"--- ") and self._peek(1).startswith(b"+++ ")

    def _entry(self, commit: int) -> Entry:
        entry = Entry(self._at + 1, commit, is_git=self._peek().startswith(b"diff"))
        if entry.is_git:
            self._git_header(entry)
        stamps = self._peek(), self._peek(1)
        if self._at_file_names():
            entry.old, entry.new = (self._name(line[4:].rstrip(b"\n").partition(b"\t")[0].rstrip()) for line in stamps)
            self._at += 2
            while self._peek().startswith(b"@@"):
                entry.hunks.append(self._hunk())
            if not entry.hunks:
                raise self._error("file names without a hunk")
            if (
                self._peek().startswith((b"+", b"-"))
                and not self._at_file_names()
                and self._peek().rstrip() not in (b"--", b"---")
            ):
                raise self._error("more lines than the hunk's header counts")
        # `diff -N` marks a missing file by its date.
        if (
            entry.old == _NO_FILE
            or b"new file mode" in entry.headers
            or (_EPOCH.search(stamps[0]) and _only(entry, b"+"))
        ):
            entry.old = None
        if (
            entry.new == _NO_FILE
            or b"deleted file mode" in entry.headers
            or (_EPOCH.search(stamps[1]) and _only(entry, b"-"))
        ):
            entry.new = None
        if not (entry.old or entry.new) or not (entry.hunks or entry.headers.keys() - {b"index"}):
            raise self._error("a file header without a name or a change")
        return entry

    def _git_header(self, entry: Entry) -> None:
        names = self._peek()[len(b"diff --git ") :].rstrip(b"\n")
        if quoted := re.fullmatch(rb"(%s) (.*)|(.*?) (%s)" % (_QUOTED, _QUOTED), names):
            entry.old, entry.new = (self._name(name) for name in quoted.groups() if name is not None)
        else:  # with spaces in it, a name can be found only because it stands twice
            entry.old, entry.new = self._name(names[: len(names) // 2]), self._name(names[len(names) // 2 + 1 :])
        self._at += 1
        while header := _HEADER.match(self._peek()):
            entry.headers[header[1]] = header[2].strip()
            if b"mode" in header[1] or header[1] == b"index":
                mode = header[2].split()[1:] if header[1] == b"index" else [header[2].strip()]
                if mode and not re.fullmatch(rb"100[0-7]{3}", mode[0]):
                    raise self._error("a change to a link or a submodule", "a diff may change regular files only")
            self._at += 1
        self._refuse_binary()
        if entry.is_move and not self._at_file_names():
            verb = b"rename" if b"rename from" in entry.headers else b"copy"
            if verb + b" to" not in entry.headers:
                raise self._error("half of a rename")
            prefixes = ("a/", "b/") if names.lstrip(b'"').startswith(b"a/") else ("", "")
            entry.old = prefixes[0] + self._name(entry.headers[verb + b" from"])
            entry.new = prefixes[1] + self._name(entry.headers[verb + b" to"])

    def _name(self, written: bytes) -> str:
        if re.fullmatch(_QUOTED, written):
            escapes = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
            written = re.sub(
                rb"\\([0-3][0-7]{2}|.)",
                lambda code: bytes([int(code[1], 8) if len(code[1]) == 3 else escapes.get(code[1][0], code[1][0])]),
                written[1:-1],
            )
        return written.decode(errors="surrogateescape")

    def _hunk(self) -> Hunk:
        header = _HUNK.match(self._peek())
        if not header:
            raise self._error("a malformed hunk header")
        old_start, old_left, new_start, new_left = (int(number or 1) for number in header.groups())
        starts = max(old_start - bool(old_left), 0), max(new_start - bool(new_left), 0)
        self._at += 1
        lines: list[tuple[bytes, bytes]] = []
        while old_left or new_left or self._peek().startswith(b"\\"):
            line = self._peek()
            if line.startswith(b"\\") and lines:
                lines[-1] = lines[-1][0], lines[-1][1].removesuffix(b"\n")
            else:
                # Editors strip the space of a blank context line, and such lines at the file's end altogether.
                lost = not line and old_left == new_left <= _MAX_BLANKS_LOST
                mark, text = (b" ", line or b"\n") if lost or line in (b"\n", b"\r\n") else (line[:1], line[1:])
                old_left, new_left = old_left - (mark != b"+"), new_left - (mark != b"-")
                if mark not in (b" ", b"+", b"-") or min(old_left, new_left) < 0:
                    raise self._error("a hunk that is not as long as its header says")
                lines.append((mark, text if text.endswith(b"\n") else text + b"\n"))
            self._at += 1
        if all(mark == b" " for mark, _ in lines):
            raise self._error("a hunk that changes nothing")
        return Hunk(*starts, tuple(lines))


def _only(entry: Entry, mark: bytes) -> bool:
    return bool(entry.hunks) and all(other == mark for hunk in entry.hunks for other, _ in hunk.lines)
