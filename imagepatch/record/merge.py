"""Carries one edit of a file over to a version that lacks an earlier edit.

It merges by lines, and by words where both sides changed the same lines. It never guesses an order.
"""

import bisect
import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from imagepatch.record.nesting import keeps_its_blocks
from imagepatch.record.spans import Pieces, Span, changed_spans, lines_of, slid

_WORD = re.compile(rb"[\w\x80-\xff]+|[ \t]+|\r\n|.", re.DOTALL)
_Resolver = Callable[[bytes, bytes, bytes], bytes | None]


class _Change(NamedTuple):
    span: Span
    side: int  # 0 for ours, 1 for theirs
    new: Pieces


class _Tellings(NamedTuple):
    """One side's changes, each as far down as it can be, and as far up."""

    low: list[_Change]
    high: list[_Change]


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """`base` with the changes of both sides, or None if they conflict."""
    base_lines, our_lines, their_lines = lines_of(base), lines_of(ours), lines_of(theirs)
    if _falls_among_twins(base_lines, our_lines, their_lines) or _falls_among_twins(base_lines, their_lines, our_lines):
        return None
    merged = _merge_pieces(base_lines, our_lines, their_lines, resolve=_merge_words)
    if merged is None:
        return None
    if keeps_its_blocks(base, ours, merged) and keeps_its_blocks(base, theirs, merged):
        return merged
    return None


def _merge_words(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    return _merge_pieces(_WORD.findall(base), _WORD.findall(ours), _WORD.findall(theirs), resolve=None)


def _merge_pieces(base: Pieces, ours: Pieces, theirs: Pieces, resolve: _Resolver | None) -> bytes | None:
    """Every way to tell the two changes that merges at all must give the same code."""
    our_tellings, their_tellings = _tellings(base, ours, side=0), _tellings(base, theirs, side=1)
    results = []
    for our_changes, their_changes in itertools.product(our_tellings, their_tellings):
        merged = _combine(base, our_changes + their_changes, resolve)
        if merged is not None:
            results.append(merged)
    if len({_without_blank_lines(merged) for merged in results}) != 1:
        return None
    return results[0]


def _tellings(base: Pieces, changed: Pieces, side: int) -> _Tellings:
    spans = changed_spans(base, changed)

    def telling(*, down: bool) -> list[_Change]:
        moved = slid(spans, base, changed, down=down)
        return [_Change(span, side, changed[span.new_start : span.new_end]) for span in moved]

    return _Tellings(low=telling(down=True), high=telling(down=False))


def _falls_among_twins(base: Pieces, removing: Pieces, adding: Pieces) -> bool:
    """Whether one side adds lines amid twins, of which the other removes some. The order depends on which."""
    removed = {index for span in changed_spans(base, removing) if span.only_removes for index in _old_indexes(span)}
    kept = [line for index, line in enumerate(base) if index not in removed and line.strip()]
    earliest = _first_places(kept, base)
    latest = [len(base) - 1 - index for index in reversed(_first_places(kept[::-1], base[::-1]))]

    def is_unsure(change: _Change) -> bool:
        place = change.span.start
        return change.span.growth > 0 and bisect.bisect_left(earliest, place) != bisect.bisect_left(latest, place)

    additions = zip(*_tellings(base, adding, side=1), strict=True)
    return any(is_unsure(low) and is_unsure(high) for low, high in additions)


def _old_indexes(span: Span) -> range:
    return range(span.start, span.end)


def _first_places(some: Pieces, lines: Pieces) -> list[int]:
    """Where each of some of the lines stands at the earliest, if they keep their order."""
    places = []
    place = -1
    for line in some:
        place = lines.index(line, place + 1)
        places.append(place)
    return places


def _without_blank_lines(data: bytes) -> tuple[bytes, ...]:
    return tuple(line for line in data.splitlines() if line.strip())


def _combine(base: Pieces, changes: Sequence[_Change], resolve: _Resolver | None) -> bytes | None:
    parts = []
    done = 0
    for knot in _knots(changes):
        start, end = knot[0].span.start, max(change.span.end for change in knot)
        old = b"".join(base[start:end])
        ours = _changed(base, start, end, [change for change in knot if change.side == 0])
        theirs = _changed(base, start, end, [change for change in knot if change.side == 1])
        new: bytes | None
        if ours in (old, theirs):
            new = theirs
        elif theirs == old:
            new = ours
        elif old and resolve:
            new = resolve(old, ours, theirs)
        else:
            new = None
        if new is None:
            return None
        parts += [*base[done:start], new]
        done = end
    return b"".join([*parts, *base[done:]])


def _knots(changes: Sequence[_Change]) -> list[list[_Change]]:
    """The changes in order, with those that can't be made one by one grouped together."""
    knots: list[list[_Change]] = []
    for change in sorted(changes, key=lambda change: (change.span.start, change.span.end)):
        if knots and any(_are_tangled(earlier, change) for earlier in knots[-1]):
            knots[-1].append(change)
        else:
            knots.append([change])
    return knots


def _are_tangled(earlier: _Change, later: _Change) -> bool:
    if later.span.start < earlier.span.end:
        return True
    # If both add something where they meet, either may belong first.
    return later.span.start == earlier.span.end and earlier.span.growth > 0 and later.span.growth > 0


def _changed(base: Pieces, start: int, end: int, changes: Sequence[_Change]) -> bytes:
    parts: list[bytes] = []
    for change in changes:
        parts += [*base[start : change.span.start], *change.new]
        start = change.span.end
    return b"".join([*parts, *base[start:end]])
