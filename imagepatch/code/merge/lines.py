"""Merges text that has no syntax to go by: line by line, and if asked, word by word."""

import bisect
import itertools
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from imagepatch.code.align.sequences import Run, differences, slid, starts_of

# How near the two sides' changes may come.
#   apart  At least one unchanged line lies between them.
#   lines  They may touch, as long as the order is clear.
#   prose  They may touch. If both add lines at one place, theirs come first.
#   words  They may touch, or share a line, as long as the order is clear.
Nearness = Literal["apart", "lines", "prose", "words"]
_Parts = Sequence[bytes]
_WORD = re.compile(rb"[\w\x80-\xff]+|[ \t]+|\r\n|.", re.DOTALL)


class _Change(NamedTuple):
    run: Run
    is_ours: bool
    new: _Parts


def merge_lines(base: bytes, ours: bytes, theirs: bytes, nearness: Nearness) -> bytes | None:
    """`base` with the changes of both sides, or None if they conflict."""
    if ours in (base, theirs):
        return theirs
    old, our_lines, their_lines = (data.splitlines(keepends=True) for data in (base, ours, theirs))
    if nearness in ("lines", "prose"):
        old = _with_shared_additions(old, our_lines, their_lines)
    if _falls_among_twins(old, our_lines, their_lines) or _falls_among_twins(old, their_lines, our_lines):
        return None
    return _Merger(nearness).merge(old, our_lines, their_lines)


class _Merger(NamedTuple):
    nearness: Nearness
    has_words: bool = False  # for its parts

    def merge(self, base: _Parts, ours: _Parts, theirs: _Parts) -> bytes | None:
        """Every way to tell the two changes that merges at all must give the same text."""
        results = []
        for some, others in itertools.product(
            _alignments(base, ours, is_ours=True), _alignments(base, theirs, is_ours=False)
        ):
            merged = self._combine(base, some + others)
            if merged is not None:
                results.append(merged)
        if len({tuple(line for line in merged.splitlines() if line.strip()) for merged in results}) != 1:
            return None
        return results[0]

    def _combine(self, base: _Parts, changes: Sequence[_Change]) -> bytes | None:
        parts = []
        done = 0
        for group in self._groups(base, changes):
            span = range(group[0].run.old.start, max(change.run.old.stop for change in group))
            ours = _changed(base, span, [change for change in group if change.is_ours])
            theirs = _changed(base, span, [change for change in group if not change.is_ours])
            new = self._merge_group(_changed(base, span, []), ours, theirs)
            if new is None:
                return None
            parts += [*base[done : span.start], new]
            done = span.stop
        return b"".join([*parts, *base[done:]])

    def _merge_group(self, old: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        if ours in (old, theirs):
            return theirs
        if theirs == old:
            return ours
        if self.nearness == "prose" and ours in theirs and (ours or not old):
            return theirs
        if self.nearness == "prose" and not old:
            return theirs + ours
        if (
            self.nearness == "words"
            and old
            and not self.has_words
            and old.count(b"\n") == ours.count(b"\n") == theirs.count(b"\n")
        ):
            return self._replace(has_words=True).merge(*map(_WORD.findall, (old, ours, theirs)))
        return None

    def _groups(self, base: _Parts, changes: Sequence[_Change]) -> list[list[_Change]]:
        """The changes in order, with those that can't be made one by one grouped together."""
        groups: list[list[_Change]] = []
        for change in sorted(changes, key=lambda change: (change.run.old.start, change.run.old.stop)):
            if groups and any(
                self._overlap(earlier.run, change.run) or self._is_orphan(base, earlier, change)
                for earlier in groups[-1]
            ):
                groups[-1].append(change)
            else:
                groups.append([change])
        return groups

    def _is_orphan(self, base: _Parts, earlier: _Change, later: _Change) -> bool:
        """Whether new lines are indented beneath one that the other side removes."""
        removed = earlier.run.old
        if self.has_words or removed.stop != later.run.old.start or earlier.run.growth >= 0 or later.run.growth <= 0:
            return False
        return any(_indent(base[number]) < _indent(later.new[0]) for number in removed if base[number].strip())

    def _overlap(self, earlier: Run, later: Run) -> bool:
        if later.old.start != earlier.old.stop:
            return later.old.start < earlier.old.stop
        if self.nearness == "prose":
            return not earlier.old and not later.old
        # If both add something where they meet, either may belong first.
        return self.nearness == "apart" or (earlier.growth > 0 and later.growth > 0)


def _with_shared_additions(base: _Parts, ours: _Parts, theirs: _Parts) -> list[bytes]:
    """The base with the lines that both sides add beside the same line. Other changes near them would hide that."""
    lines = list(base)
    for old, new in reversed(differences(base, ours)):
        added = ours[new.start : new.stop]
        for window in (ours[max(new.start - 1, 0) : new.stop], ours[new.start : new.stop + 1]):
            if not old and _gains_too(added, base, ours, theirs) and _gains_too(window, base, ours, theirs):
                lines[old.start : old.start] = added
                break
    return lines


def _gains_too(lines: _Parts, base: _Parts, ours: _Parts, theirs: _Parts) -> bool:
    in_base, in_ours, in_theirs = (len(starts_of(lines, version)) for version in (base, ours, theirs))
    return in_theirs >= in_ours > in_base


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))


def _alignments(base: _Parts, changed: _Parts, *, is_ours: bool) -> list[list[_Change]]:
    """One side's changes, each as far down as it can be, and then each as far up."""
    runs = differences(base, changed)
    return [
        [_Change(run, is_ours, changed[run.new.start : run.new.stop]) for run in slid(runs, base, changed, down=down)]
        for down in (True, False)
    ]


def _falls_among_twins(base: _Parts, removing: _Parts, adding: _Parts) -> bool:
    """Whether one side adds lines amid twins, of which the other removes some. The order depends on which."""
    removed = {index for run in differences(base, removing) if not run.new for index in run.old}
    kept = [line for index, line in enumerate(base) if index not in removed and line.strip()]
    earliest = _first_places(kept, base)
    latest = [len(base) - 1 - index for index in reversed(_first_places(kept[::-1], base[::-1]))]

    def is_unsure(change: _Change) -> bool:
        place = change.run.old.start
        return change.run.growth > 0 and bisect.bisect_left(earliest, place) != bisect.bisect_left(latest, place)

    additions = zip(*_alignments(base, adding, is_ours=False), strict=True)
    return any(is_unsure(low) and is_unsure(high) for low, high in additions)


def _first_places(some: _Parts, lines: _Parts) -> list[int]:
    """Where each of some of the lines stands at the earliest, if they keep their order."""
    places = []
    place = -1
    for line in some:
        place = lines.index(line, place + 1)
        places.append(place)
    return places


def _changed(base: _Parts, span: range, changes: Sequence[_Change]) -> bytes:
    parts: list[bytes] = []
    start = span.start
    for change in changes:
        parts += [*base[start : change.run.old.start], *change.new]
        start = change.run.old.stop
    return b"".join([*parts, *base[start : span.stop]])
