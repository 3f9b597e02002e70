"""A file's lines, indexed so that a hunk is found without reading them all."""

import bisect
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from imagepatch.code.diffs.hunk import Hunk
from imagepatch.code.match.matcher import could_be
from imagepatch.code.match.pattern import UNKNOWN
from imagepatch.core.text import byte_order_mark

_UNKNOWN = UNKNOWN.encode()


def split_lines(data: bytes) -> list[bytes]:
    """Only a line feed ends a line, as in git."""
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def with_line_feed(line: bytes) -> bytes:
    return line[:-2] + b"\n" if line.endswith(b"\r\n") else line


def is_same_line(found: bytes, wanted: bytes) -> bool:
    """Line endings may differ, and an editor may have stripped the white space from the end of the diff's line."""
    if found == wanted:
        return True
    found, wanted = with_line_feed(found), with_line_feed(wanted)
    ending = b"\n" if found.endswith(b"\n") else b""
    return could_be(found, wanted) or found.rstrip() + ending == wanted


def are_same_lines(found: Sequence[bytes], wanted: Sequence[bytes]) -> bool:
    return len(found) == len(wanted) and all(map(is_same_line, found, wanted))


class Lines:
    """A byte order mark is set aside, unless the hunks show it as part of the first line."""

    def __init__(self, data: bytes, hunks: Sequence[Hunk]) -> None:
        mark = byte_order_mark(data)
        is_shown = any(line.startswith(mark) for hunk in hunks for _, line in hunk.lines)
        self.mark = b"" if is_shown else mark
        self.all = split_lines(data[len(self.mark) :])
        # A hunk may start at any line, or at the end of the file.
        self.everywhere = range(len(self.all) + 1)

    def has_at(self, start: int, wanted: Sequence[bytes]) -> bool:
        return start in self.everywhere and are_same_lines(self.all[start : start + len(wanted)], wanted)

    def has_exactly_at(self, start: int, wanted: list[bytes]) -> bool:
        return self.all[start : start + len(wanted)] == wanted

    def find(self, wanted: Sequence[bytes], scopes: Sequence[range]) -> list[int]:
        """Where these lines start, within the scopes. They are looked up by the one that the file has least often."""
        rarest = min(range(len(wanted)), key=lambda number: self.count(wanted[number]))
        starts = self.starts(wanted[rarest], scopes, ahead=rarest) + _within(self._unknown, scopes, ahead=rarest)
        return [start for start in sorted(set(starts)) if self.has_at(start, wanted)]

    def count(self, line: bytes) -> int:
        return len(self._places.get(line.rstrip(), ()))

    def starts(self, line: bytes, scopes: Sequence[range], ahead: int) -> list[int]:
        """The places in the scopes that have this line `ahead` lines further down."""
        return _within(self._places.get(line.rstrip(), []), scopes, ahead)

    @cached_property
    def _places(self) -> dict[bytes, list[int]]:
        places = defaultdict(list)
        for number, line in enumerate(self.all):
            places[line.rstrip()].append(number)
        return places

    @cached_property
    def _unknown(self) -> list[int]:
        """Lines in which an undone step has left a value open. They may stand for many others."""
        return [number for number, line in enumerate(self.all) if _UNKNOWN in line]


def is_within(number: int, scopes: Sequence[range]) -> bool:
    """Scopes are in order, and don't overlap."""
    after = bisect.bisect_right(scopes, number, key=lambda scope: scope.start)
    return after > 0 and number in scopes[after - 1]


def numbers_within(numbers: list[int], within: range) -> list[int]:
    """The numbers are in order."""
    return numbers[bisect.bisect_left(numbers, within.start) : bisect.bisect_left(numbers, within.stop)]


def _within(places: list[int], scopes: Sequence[range], ahead: int) -> list[int]:
    """The lines in the scopes that are `ahead` lines above one of the places. It walks the shorter of the two lists."""
    if len(places) <= len(scopes):
        return [place - ahead for place in places if is_within(place - ahead, scopes)]
    found = []
    for scope in scopes:
        found += [place - ahead for place in numbers_within(places, range(scope.start + ahead, scope.stop + ahead))]
    return found
