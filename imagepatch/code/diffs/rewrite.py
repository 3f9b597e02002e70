"""Changes some entries of a diff. All else keeps its bytes: the other files, the messages, the style of the headers."""

import itertools
import re
from collections.abc import Iterable, Sequence

from imagepatch.code.diffs.blob import blob_hash
from imagepatch.code.diffs.context_format import HUNK_START
from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.diffs.mail import is_saved_with_crlf
from imagepatch.code.diffs.parse import Entry, parse_diff
from imagepatch.code.diffs.scope import reversed_hunks
from imagepatch.code.diffs.write import git_diff, hunk_text, hunks_between
from imagepatch.core.text import decode_leniently, encode_like
from imagepatch.core.trees.file import FileChange

_INDEX = re.compile(rb"index ([0-9a-f]+)\.\.([0-9a-f]+)")
_ABOUT_CONTENT = re.compile(rb"index |--- |\+\+\+ |\w*similarity ")


class DiffText:
    """If `is_reversed`, the diff is applied in reverse, and so is written the other way round than it is told."""

    def __init__(self, data: bytes, *, is_reversed: bool = False) -> None:
        self._is_reversed = is_reversed
        self._data, self._parsed = data, parse_diff(data)
        self.entries = {entry.line: entry for entry in self._parsed.entries}
        self._replaced: dict[int, bytes] = {}
        self._added: dict[int, bytes] = {}

    def remove(self, entry: Entry) -> None:
        self._replaced[entry.line] = b""

    def rewrite(self, entry: Entry, change: FileChange, kept: Sequence[Hunk]) -> None:
        """Makes the entry do `change`, and keeps some of its own hunks among the new ones."""
        before, after = change.before.data or b"", change.after.data or b""
        hunks = sorted([*hunks_between(before, after), *kept], key=lambda hunk: hunk.old_start)
        self.set_hunks(entry, hunks, hashes=() if kept else (blob_hash(before), blob_hash(after)))

    def set_hunks(self, entry: Entry, hunks: Sequence[Hunk], hashes: Sequence[str]) -> None:
        """Without `hashes`, the entry keeps its own."""
        if self._is_reversed:
            hunks, hashes = reversed_hunks(hunks), hashes[::-1]
        header = self._header(entry)
        if not hunks:
            header = [line for line in header if not _ABOUT_CONTENT.match(line)]
        elif hashes:
            header = [_with_hashes(line, hashes) for line in header]
        self._replaced[entry.line] = b"".join([*header, *map(hunk_text, hunks)])

    def add_after(self, entry: Entry, path: str, change: FileChange) -> None:
        """`path` is that of the entry, which shows how the diff names its files."""
        old, new = (change.after, change.before) if self._is_reversed else (change.before, change.after)
        text = git_diff(change.path, old, new, _prefixes(entry, path))
        self._added[entry.line] = self._added.get(entry.line, b"") + text

    def is_spent(self, lines: Iterable[int]) -> bool:
        """Whether nothing is left of the entries on these lines. A step may leave the others out."""
        return not self._added and all(self._replaced.get(line) == b"" for line in lines)

    def data(self) -> bytes:
        if not self._replaced and not self._added:
            return self._data
        lines = self._parsed.lines
        pieces, done = [], 0
        for entry in self._parsed.entries:
            own = self._replaced.get(entry.line, b"".join(lines[entry.lines.start : entry.lines.stop]))
            added = self._added.get(entry.line, b"")
            if added and own and not own.endswith(b"\n"):
                own += b"\n"
            pieces += [*lines[done : self._start(entry)], own, added]
            done = entry.lines.stop
        text = b"".join([*pieces, *lines[done:]])
        if is_saved_with_crlf(decode_leniently(self._data).encode(errors="surrogateescape")):
            text = text.replace(b"\n", b"\r\n")
        return encode_like(self._data, text.decode(errors="surrogateescape"))

    def _start(self, entry: Entry) -> int:
        """The command line that `diff -r` prints above an entry goes when the entry does."""
        start = entry.lines.start
        has_command = start > 0 and self._parsed.lines[start - 1].startswith(b"diff -")
        return start - 1 if has_command and self._replaced.get(entry.line) == b"" else start

    def _header(self, entry: Entry) -> list[bytes]:
        """For unified hunks, whichever format the entry had."""
        lines = self._parsed.lines[entry.lines.start : entry.lines.stop]
        header = list(itertools.takewhile(lambda line: not line.startswith((b"@@", HUNK_START)), lines))
        if entry.is_context_format:
            header[-2:] = [b"---" + header[-2].removeprefix(b"***"), b"+++" + header[-1].removeprefix(b"---")]
        return header


def _with_hashes(line: bytes, hashes: Sequence[str]) -> bytes:
    index = _INDEX.match(line)
    if not index:
        return line
    old, new = (whole[: len(index[1])].encode() for whole in hashes)
    return b"index %b..%b%b" % (old, new, line[index.end() :])


def _prefixes(entry: Entry, path: str) -> tuple[str, str]:
    """The folders that `strip` drops."""

    def prefix(name: str) -> str:
        return "".join(f"{folder}/" for folder in re.split("/+", name)[: -len(path.split("/"))])

    names = [name for name in (entry.old, entry.new) if name and f"/{name}".endswith(f"/{path}")]
    names = names if names and not entry.is_move else [entry.name]  # a copy of another name says nothing of them
    old, new = prefix(names[0]), prefix(names[-1])
    if old == new and new.startswith(("a/", "b/")):
        return f"a/{new[2:]}", f"b/{new[2:]}"
    return old, new
