"""Reads the hunks of `diff -c`, as POSIX describes them under diff, "Diff -c or -C Output Format".

Such a hunk shows the old lines and then the new ones. A side that has no changes of its own is left out.
"""

import re
from typing import NamedTuple

from imagepatch.code.diffs.hunk import ADDED, KEPT, REMOVED, Hunk
from imagepatch.code.diffs.reader import Reader

HUNK_START = b"*" * 15
CHANGED = b"!"
_OLD_RANGE = re.compile(rb"\*\*\* (\d{1,9})(?:,(\d{1,9}))? \*\*\*\*\s*$")
_NEW_RANGE = re.compile(rb"--- (\d{1,9})(?:,(\d{1,9}))? ----\s*$")
# `diff -T` puts a tab after the mark, and an editor may have stripped the space from a blank line.
_LINE = re.compile(rb"([-+! ])(?:[ \t]|(?=\r?\n))|(?=\r?\n)")
_WRONG_LENGTH = "a hunk that is not as long as its header says"

_Marked = list[tuple[bytes, bytes]]


class _Range(NamedTuple):
    """A single number is one line, or else the line before an empty side."""

    first: int
    last: int | None

    @property
    def count(self) -> int:  # type: ignore[override]  # it hides tuple.count
        return 1 if self.last is None else self.last - self.first + 1

    def fits(self, count: int) -> bool:
        return count == self.count or (count == 0 and self.last is None)

    def start(self, count: int) -> int:
        return max(self.first - 1, 0) if count else self.first


def at_context_names(reader: Reader, ahead: int = 0) -> bool:
    old, new, hunk = (reader.peek(ahead + number) for number in range(3))
    return old.startswith(b"*** ") and new.startswith(b"--- ") and hunk.startswith(HUNK_START)


def read_context_hunk(reader: Reader) -> Hunk:
    heading = reader.take().lstrip(b"*").strip()
    old_range = _read_range(reader, _OLD_RANGE)
    old = [] if _NEW_RANGE.match(reader.peek()) else _read_side(reader, old_range.count, REMOVED)
    new_range = _read_range(reader, _NEW_RANGE)
    new = _read_side(reader, new_range.count, ADDED) if _shows_new_side(reader, old, new_range) else _context(old)
    old = old or _context(new)
    if not old_range.fits(len(old)) or not new_range.fits(len(new)):
        raise reader.error(_WRONG_LENGTH)
    lines = _interleaved(reader, old, new)
    if all(mark == KEPT for mark, _ in lines):
        raise reader.error("a hunk that changes nothing")
    return Hunk(old_range.start(len(old)), new_range.start(len(new)), tuple(lines), heading)


def _read_range(reader: Reader, pattern: re.Pattern[bytes]) -> _Range:
    numbers = pattern.match(reader.peek())
    if not numbers:
        raise reader.error("a malformed hunk header")
    reader.take()
    return _Range(int(numbers[1]), int(numbers[2]) if numbers[2] else None)


def _shows_new_side(reader: Reader, old: _Marked, new_range: _Range) -> bool:
    if not old or any(mark == CHANGED for mark, _ in old):
        return True
    return not new_range.fits(len(_context(old))) or reader.peek().startswith(b"+ ")


def _read_side(reader: Reader, count: int, own_mark: bytes) -> _Marked:
    lines = []
    for _ in range(count):
        start = _LINE.match(reader.peek())
        if not start or start[1] not in (None, KEPT, CHANGED, own_mark):
            raise reader.error(_WRONG_LENGTH)
        text = reader.take()[start.end() :].removesuffix(b"\n") + b"\n"
        if reader.peek().startswith(b"\\"):  # No newline at end of file
            text = text.removesuffix(b"\n")
            reader.take()
        lines.append((start[1] or KEPT, text))
    return lines


def _context(side: _Marked) -> _Marked:
    return [(mark, text) for mark, text in side if mark == KEPT]


def _interleaved(reader: Reader, old: _Marked, new: _Marked) -> _Marked:
    """As a unified diff has them."""
    context = _context(old)
    old_runs, new_runs = _between_context(old), _between_context(new)
    if context != _context(new) or not all(map(_agree, old_runs, new_runs)):
        raise reader.error("a hunk whose two halves don't agree")
    lines: _Marked = []
    for number, (removed, added) in enumerate(zip(old_runs, new_runs, strict=True)):
        lines += [(REMOVED, text) for _, text in removed]
        lines += [(ADDED, text) for _, text in added]
        lines += context[number : number + 1]
    return lines


def _between_context(side: _Marked) -> list[_Marked]:
    """The changed lines before each line of context, and after the last."""
    runs: list[_Marked] = [[]]
    for mark, text in side:
        if mark == KEPT:
            runs.append([])
        else:
            runs[-1].append((mark, text))
    return runs


def _agree(removed: _Marked, added: _Marked) -> bool:
    """If one line of a change has a `!`, all have, and they are on both sides."""
    marks = {mark for mark, _ in (*removed, *added)}
    return CHANGED not in marks or (marks == {CHANGED} and bool(removed and added))
