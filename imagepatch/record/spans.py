"""Where two sequences, of lines or of words, differ."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

Pieces = Sequence[bytes]
_LARGEST_TABLE = 1 << 30  # in bits; beyond it, all that lies between the first and the last change counts as changed


class Span(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int

    @property
    def only_adds(self) -> bool:
        return self.start == self.end

    @property
    def only_removes(self) -> bool:
        return self.new_start == self.new_end

    @property
    def growth(self) -> int:
        return (self.new_end - self.new_start) - (self.end - self.start)

    def moved(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by, self.new_start + by, self.new_end + by)


def lines_of(data: bytes | None) -> list[bytes]:
    return (data or b"").splitlines(keepends=True)


def changed_spans(old: Pieces, new: Pieces) -> list[Span]:
    """In order, with at least one unchanged piece between any two."""
    head = _same_at_start(old, new)
    tail = _same_at_start(old[head:][::-1], new[head:][::-1])
    spans = []
    done = new_done = 0
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    for index, new_index in [*_common_pairs(old_middle, new_middle), (len(old_middle), len(new_middle))]:
        if index > done or new_index > new_done:
            spans.append(Span(done, index, new_done, new_index).moved(head))
        done, new_done = index + 1, new_index + 1
    return spans


def _common_pairs(old: Pieces, new: Pieces) -> list[tuple[int, int]]:
    """A longest common subsequence. difflib finds a shorter one where pieces repeat, and then a merge reorders them.

    Each row of the usual table is one integer, whose zero bits are the places where the length goes up.
    """
    if len(old) * max(len(old), len(new)) > _LARGEST_TABLE:
        return []
    places: dict[bytes, int] = defaultdict(int)
    for index, piece in enumerate(old):
        places[piece] |= 1 << index
    everything = (1 << len(old)) - 1
    rows = [everything]
    for piece in new:
        row = rows[-1]
        matched = row & places.get(piece, 0)
        rows.append(((row + matched) | (row - matched)) & everything)
    pairs = []
    index, new_index = len(old) - 1, len(new) - 1
    while index >= 0 and new_index >= 0:
        if old[index] == new[new_index]:
            pairs.append((index, new_index))
            index, new_index = index - 1, new_index - 1
        elif rows[new_index + 1] >> index & 1:
            index -= 1
        else:
            new_index -= 1
    return pairs[::-1]


def _same_at_start(old: Pieces, new: Pieces) -> int:
    length, shortest = 0, min(len(old), len(new))
    while length < shortest and old[length] == new[length]:
        length += 1
    return length


def slid(spans: Sequence[Span], old: Pieces, new: Pieces, *, down: bool) -> list[Span]:
    """The same change, told with each addition and removal as far up or down as it can be.

    Where pieces repeat, nothing says which of them is the one that was added or removed.
    """
    step = 1 if down else -1
    result: list[Span] = []
    for index, span in enumerate(spans):
        lowest = result[-1].end + 1 if result else 0
        highest = spans[index + 1].start - 1 if index + 1 < len(spans) else len(old)
        while lowest <= span.start + step and span.end + step <= highest and _can_slide(span, old, new, down=down):
            span = span.moved(step)
        result.append(span)
    return result


def _can_slide(span: Span, old: Pieces, new: Pieces, *, down: bool) -> bool:
    if span.only_adds:
        pieces, start, end = new, span.new_start, span.new_end
    elif span.only_removes:
        pieces, start, end = old, span.start, span.end
    else:
        return False
    if down:
        return pieces[start] == pieces[end]
    return pieces[start - 1] == pieces[end - 1]
