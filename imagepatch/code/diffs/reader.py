"""Steps through the lines of a diff, and reads its hunks."""

import re

from imagepatch.code.diffs.hunk import ADDED, KEPT, REMOVED, Hunk
from imagepatch.core.fields import Invalid

HUNK_HEADER = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)")
MAKE_AGAIN = "make the diff again, rather than edit it by hand"
_GIT_VERSION = re.compile(rb"\d+\.\d+\.\d+")
_MOST_BLANKS_LOST = 3


class Reader:
    """If `is_decoded`, the lines are no longer those of the file."""

    def __init__(self, lines: list[bytes], is_decoded: bool) -> None:
        self.lines, self._is_decoded = lines, is_decoded
        self.position = 0

    @property
    def line_number(self) -> int:
        return min(self.position + 1, len(self.lines))

    def peek(self, ahead: int = 0) -> bytes:
        """Empty past the end."""
        index = self.position + ahead
        return self.lines[index] if index < len(self.lines) else b""

    def take(self) -> bytes:
        line = self.peek()
        self.position += 1
        return line

    def at_file_names(self) -> bool:
        return self.peek().startswith(b"--- ") and self.peek(1).startswith(b"+++ ")

    def ends_within_an_added_line(self) -> bool:
        return self.lines[-1].startswith(ADDED) and not self.lines[-1].endswith(b"\n")

    def error(self, problem: str, hint: str = MAKE_AGAIN, ahead: int = 0) -> Invalid:
        counted = ", counted after decoding" if self._is_decoded else ""
        return Invalid(f"has {problem} on its line {self.line_number + ahead}{counted}", hint)


def read_hunk(reader: Reader) -> Hunk:
    header = HUNK_HEADER.match(reader.peek())
    if not header:
        raise reader.error("a malformed hunk header")
    reader.take()
    old_line, old_count, new_line, new_count = (int(number or 1) for number in header.groups()[:4])
    lines, assumed_blanks = _read_lines(reader, old_count, new_count)
    if all(mark == KEPT for mark, _ in lines):
        raise reader.error("a hunk that changes nothing")
    return Hunk(
        old_start=_start(old_line, old_count),
        new_start=_start(new_line, new_count),
        lines=tuple(lines),
        heading=header[5].strip(),
        assumed_blanks=assumed_blanks,
    )


def _start(line: int, count: int) -> int:
    """An empty side is named by the line before it."""
    return max(line - 1, 0) if count else line


def _read_lines(reader: Reader, old_left: int, new_left: int) -> tuple[list[tuple[bytes, bytes]], int]:
    """The lines, and how many blank ones at their end are only assumed."""
    lines: list[tuple[bytes, bytes]] = []
    while old_left or new_left:
        if not reader.peek() and old_left == new_left <= _MOST_BLANKS_LOST:
            return lines + [(KEPT, b"\n")] * old_left, old_left
        mark, text = _mark_and_text(reader.peek())
        if mark != ADDED:
            old_left -= 1
        if mark != REMOVED:
            new_left -= 1
        if mark not in (KEPT, REMOVED, ADDED) or min(old_left, new_left) < 0 or _runs_into_the_next(reader, lines):
            raise reader.error("a hunk that is not as long as its header says")
        reader.take()
        while reader.peek().startswith(b"\\"):  # No newline at end of file
            text = text.removesuffix(b"\n")
            reader.take()
        lines.append((mark, text))
    return lines, 0


def _mark_and_text(line: bytes) -> tuple[bytes, bytes]:
    if line in (b"\n", b"\r\n"):  # an editor has stripped the space from a blank context line
        return KEPT, line
    return line[:1], line[1:].removesuffix(b"\n") + b"\n"


def _runs_into_the_next(reader: Reader, lines: list[tuple[bytes, bytes]]) -> bool:
    """A mail's signature and the next file's names look like changed lines to a hunk that is too short."""
    if reader.peek() == b"-- \n" and _GIT_VERSION.match(reader.peek(1)):
        return True
    if reader.at_file_names() and HUNK_HEADER.match(reader.peek(2)):
        has_context = any(mark == KEPT for mark, _ in lines)
        return has_context or reader.peek().startswith((b"--- a/", b"--- /dev/null"))
    return False
