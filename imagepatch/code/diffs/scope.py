"""What the heading on a hunk's @@ line says about its place.

A heading is the last line above the hunk that follows some rule. By git's default rule that is any line that starts
with a letter, so it names a method's class. By git's Python driver it is any `def` or `class`. A diff doesn't say which
rule it was made with, so a heading's scope here is wide enough for both.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from imagepatch.code.diffs.hunk import ADDED, KEPT, Hunk

_DEFINITION = re.compile(rb"[ \t]*(?:async[ \t]+)?((?:def|class)[ \t]+[\w\x80-\xff]+)")
_C_DEFINITION = re.compile(rb"(?:struct |namespace |\w[^=(#]{0,200}[ *&](?=[\w:]+\())([\w:]+)")
_ASSIGNMENT = re.compile(rb"([\w.]+) *(?::[^=]*)?=")
_DEFAULT_RULE = re.compile(rb"[A-Za-z_$]")
_ACCESS_LABEL = re.compile(rb"(public|protected|private):\s*$")  # git's C++ driver passes over these
_TOP_LEVEL = re.compile(rb"[^\s#)\]}]")
_WIDTHS = (40, 80)  # `diff -p` and git cut a heading short
_NEVER_CUT = 36  # bytes, even where the cut splits a character


class Outline:
    def __init__(self, lines: Sequence[bytes]) -> None:
        self._lines = lines
        self._scopes: dict[bytes, list[range]] = {}

    def scopes(self, heading: bytes) -> list[range]:
        """Where a hunk with this heading may start. If no line reads so, its signature or value may have changed."""
        if heading not in self._scopes:
            numbers = self._reading(heading) or self._by_name.get(_name(heading), [])
            self._scopes[heading] = self._scopes_below(numbers)
        return self._scopes[heading]

    def is_telling(self, heading: bytes) -> bool:
        """False if there is no heading, or it is a remark that someone wrote there."""
        if not heading:
            return False
        return bool(self.scopes(heading) or _DEFINITION.match(heading)) or heading.endswith((b":", b"(", b"[", b"{"))

    def _scopes_below(self, numbers: list[int]) -> list[range]:
        scopes: list[range] = []
        for number in numbers:
            is_nested = bool(scopes) and number + 1 in scopes[-1]
            if not is_nested:
                scopes.append(range(number + 1, self._end(number) + 1))
        return scopes

    def _end(self, number: int) -> int:
        heading = self._lines[number]
        for later in range(number + 1, len(self._lines)):
            if _takes_over(self._lines[later], heading):
                return later
        return len(self._lines)

    def _reading(self, heading: bytes) -> list[int]:
        """The lines that give this heading, at one of the widths."""
        wanted = _cut(heading, max(_WIDTHS))
        candidates = self._by_start.get(heading.lstrip()[:_NEVER_CUT].rstrip(), [])
        return [number for number in candidates if wanted in [_cut(self._lines[number], width) for width in _WIDTHS]]

    @cached_property
    def _by_start(self) -> dict[bytes, list[int]]:
        numbers = defaultdict(list)
        for number, line in enumerate(self._lines):
            numbers[line.lstrip()[:_NEVER_CUT].rstrip()].append(number)
        return numbers

    @cached_property
    def _by_name(self) -> dict[bytes, list[int]]:
        numbers = defaultdict(list)
        for number, line in enumerate(self._lines):
            if name := _name(line):
                numbers[name].append(number)
        return numbers


def heading_above(lines: Sequence[bytes], start: int) -> bytes:
    """The heading for a hunk that starts here: by the default rule, or by the Python driver if that is nearer."""
    for number in reversed(range(min(start, len(lines)))):
        if _may_be_heading(lines[number]):
            return _cut(lines[number], max(_WIDTHS))
    return b""


def opened_scopes(lines: Sequence[bytes]) -> list[bytes]:
    """The names of the functions and classes that start on these lines, in Python or in a language like C."""
    starts = (_DEFINITION.match(line) or _C_DEFINITION.match(line) for line in lines)
    return [start[1] for start in starts if start]


def has_left_its_heading(hunk: Hunk) -> bool:
    """Whether the hunk shows that its first change is past the end of the heading's block."""
    for mark, line in hunk.lines:
        if mark == ADDED and not hunk.trailing:
            return False
        if _TOP_LEVEL.match(line):
            return True
        if _DEFINITION.match(line) and _name(hunk.heading).startswith(b"def"):
            return True
        if mark != KEPT and line.strip():
            return False
    return False


def headings_once_applied(hunks: Sequence[Hunk]) -> list[bytes]:
    """Headings describe the old file. One is of no use in the new file if an earlier hunk renames or ends its scope."""
    headings = [hunk.heading for hunk in hunks]
    for number in range(1, len(hunks)):
        previous, heading = hunks[number - 1], hunks[number].heading
        is_shared = previous.heading == heading
        is_shown = any(line.strip().startswith(heading) for line in previous.old)
        changes_outline = any(mark != KEPT and _may_be_heading(line) for mark, line in previous.lines)
        if changes_outline and (is_shared or is_shown):
            headings[number] = b""
        elif is_shared:
            headings[number] = headings[number - 1]
    return headings


def reversed_hunks(hunks: Sequence[Hunk]) -> list[Hunk]:
    """Those that undo them. Each change has its removed lines first again, as `diff` writes it."""
    result = []
    for hunk, heading in zip(hunks, headings_once_applied(hunks), strict=True):
        undoing = hunk.reversed()
        runs = itertools.groupby(undoing.lines, key=lambda line: line[0] == KEPT)
        lines = tuple(line for _, run in runs for line in sorted(run, key=lambda line: line[0] == ADDED))
        result.append(undoing._replace(lines=lines, heading=heading))
    return result


def _takes_over(line: bytes, heading: bytes) -> bool:
    """Whether the hunks below `line` can no longer have this heading."""
    if _DEFINITION.match(heading):
        return bool(_DEFINITION.match(line)) and _indent(line) <= _indent(heading)
    if _DEFAULT_RULE.match(heading):
        return bool(_DEFAULT_RULE.match(line)) and not _ACCESS_LABEL.match(line)
    # Another language's driver: `## Usage` holds until the next `##`.
    return _indent(line) == _indent(heading) and line.split()[:1] == heading.split()[:1]


def _may_be_heading(line: bytes) -> bool:
    return bool(_DEFAULT_RULE.match(line) or _DEFINITION.match(line))


def _name(line: bytes) -> bytes:
    named = _DEFINITION.match(line) or _ASSIGNMENT.match(line)
    return named[1] if named else b""


def _cut(line: bytes, width: int) -> bytes:
    """Without a character that the cut has split."""
    return line.lstrip()[:width].decode(errors="ignore").encode().rstrip()


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
