"""One hunk of a diff."""

from typing import NamedTuple

KEPT, REMOVED, ADDED = b" ", b"-", b"+"
_OPPOSITE = {KEPT: KEPT, REMOVED: ADDED, ADDED: REMOVED}


class Hunk(NamedTuple):
    old_start: int  # from 0
    new_start: int
    lines: tuple[tuple[bytes, bytes], ...]  # a mark, and the line with its ending
    heading: bytes = b""  # what follows the second @@: the scope that the hunk starts in
    # Editors drop blank lines from a file's end, so this many of the last lines are assumed rather than read.
    assumed_blanks: int = 0

    @property
    def old(self) -> list[bytes]:
        return [line for mark, line in self.lines if mark != ADDED]

    @property
    def new(self) -> list[bytes]:
        return [line for mark, line in self.lines if mark != REMOVED]

    @property
    def context(self) -> list[bytes]:
        return [line for mark, line in self.lines if mark == KEPT]

    @property
    def leading(self) -> int:
        """The number of context lines before the first change."""
        marks = self._marks()
        return len(marks) - len(marks.lstrip(KEPT))

    @property
    def trailing(self) -> int:
        marks = self._marks()
        return len(marks) - len(marks.rstrip(KEPT))

    @property
    def only_removes(self) -> bool:
        return ADDED not in self._marks()

    @property
    def is_blind(self) -> bool:
        """One side has no lines at all, so that side fits anywhere."""
        return not self.old or not self.new

    def file_lines(self, applied: bool) -> list[bytes]:
        """What a file has there before the hunk is applied, or after."""
        return self.new if applied else self.old

    def start(self, applied: bool) -> int:
        return self.new_start if applied else self.old_start

    def recoded(self, encoding: str) -> "Hunk":
        """From UTF-8."""
        return self._replace(lines=tuple((mark, line.decode().encode(encoding)) for mark, line in self.lines))

    def reversed(self) -> "Hunk":
        lines = tuple((_OPPOSITE[mark], line) for mark, line in self.lines)
        return self._replace(old_start=self.new_start, new_start=self.old_start, lines=lines)

    def _marks(self) -> bytes:
        return b"".join(mark for mark, _ in self.lines)


class Site(NamedTuple):
    """Where a file has one side of a hunk."""

    start: int
    end: int
    applied: bool  # it has the new side
    offset: int  # from the line that the hunk names
