"""Lines up two sequences, and says how alike they are."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar

ALIKE = 0.5  # enough for two things that have something else in common too, such as a name or a place
NEARLY_SAME = 0.75  # enough by itself

_Item = TypeVar("_Item", bound=Hashable)
_LARGEST_TABLE = 1 << 28  # in bits
_BAND = 1024  # rows of a table


class Run(NamedTuple):
    """Items of the old sequence, and those that stand in their place in the new one."""

    old: range
    new: range

    @property
    def growth(self) -> int:
        return len(self.new) - len(self.old)

    def moved(self, by: int) -> "Run":
        return Run(range(self.old.start + by, self.old.stop + by), range(self.new.start + by, self.new.stop + by))


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """The new index of each old item that is kept, in order."""
    return dict(_joined(_common_pairs(old, new), old, new))


def gaps(kept: dict[int, int], old_length: int, new_length: int) -> list[Run]:
    """What lies between the kept items."""
    runs = []
    start = new_start = 0
    for index, new_index in [*sorted(kept.items()), (old_length, new_length)]:
        if index > start or new_index > new_start:
            runs.append(Run(range(start, index), range(new_start, new_index)))
        start, new_start = index + 1, new_index + 1
    return runs


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Run]:
    """In order, with at least one kept item between any two."""
    return gaps(matches(old, new), len(old), len(new))


def likeness(one: Counter[_Item], other: Counter[_Item]) -> float:
    """From 0, for nothing in common, to 1."""
    shared = sum(min(one[item], other[item]) for item in one.keys() & other.keys())
    return dice_coefficient(shared, one.total() + other.total())


def dice_coefficient(shared: int, total: int) -> float:
    """The likeness of two collections that have `total` items between them, with `shared` pairs of equal ones."""
    return 2 * shared / total if total else 1.0


def starts_of(part: Sequence[_Item], whole: Sequence[_Item]) -> list[int]:
    """Where these items stand together."""
    starts = [index for index, item in enumerate(whole) if item == part[0]]
    return [start for start in starts if whole[start : start + len(part)] == part]


def slid(runs: Sequence[Run], old: Sequence[Hashable], new: Sequence[Hashable], *, down: bool) -> list[Run]:
    """The same change, told with each addition and removal as far up or down as it can be.

    Where items repeat, nothing says which of them is the one that was added or removed.
    """
    step = 1 if down else -1
    result: list[Run] = []
    for index, run in enumerate(runs):
        lowest = result[-1].old.stop + 1 if result else 0
        highest = runs[index + 1].old.start - 1 if index + 1 < len(runs) else len(old)
        while lowest <= run.old.start + step and run.old.stop + step <= highest and _slides(run, old, new, down=down):
            run = run.moved(step)
        result.append(run)
    return result


def _slides(run: Run, old: Sequence[Hashable], new: Sequence[Hashable], *, down: bool) -> bool:
    if run.old and run.new:
        return False
    items, span = (old, run.old) if run.old else (new, run.new)
    if down:
        return items[span.start] == items[span.stop]
    return items[span.start - 1] == items[span.stop - 1]


def _common_pairs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """A longest common subsequence. difflib finds a shorter one where items repeat, and then a merge reorders them."""
    shortest = min(len(old), len(new))
    head = tail = 0
    while head < shortest and old[head] == new[head]:
        head += 1
    while tail < shortest - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    some, others = old[head : len(old) - tail], new[head : len(new) - tail]
    is_large = len(some) * max(len(some), len(others)) > _LARGEST_TABLE
    middle = _by_halves(some, others) if is_large else _by_table(some, others)
    return [
        *((index, index) for index in range(head)),
        *((head + index, head + new_index) for index, new_index in middle),
        *((len(old) - step, len(new) - step) for step in range(tail, 0, -1)),
    ]


def _by_table(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Each row of the usual table is one integer, whose zero bits are the places where the length goes up."""
    places: dict[Hashable, int] = defaultdict(int)
    for index, item in enumerate(old):
        places[item] |= 1 << index
    everything = (1 << len(old)) - 1

    def following(row: int, item: Hashable) -> int:
        matched = row & places.get(item, 0)
        return ((row + matched) | (row - matched)) & everything

    rows = _from_the_last(new, following, everything)
    row = next(rows, everything)
    pairs = []
    index, new_index = len(old) - 1, len(new) - 1
    while index >= 0 and new_index >= 0:
        if old[index] == new[new_index]:
            pairs.append((index, new_index))
            index, new_index, row = index - 1, new_index - 1, next(rows, everything)
        elif row >> index & 1:
            index -= 1
        else:
            new_index, row = new_index - 1, next(rows, everything)
    return pairs[::-1]


def _from_the_last(items: Sequence[Hashable], following: Callable[[int, Hashable], int], top: int) -> Iterator[int]:
    """The row of each item. To spare memory, one row of each band is kept, and the band is worked out again."""
    bands = [items[start : start + _BAND] for start in range(0, len(items), _BAND)]
    tops = [top]
    for band in bands[:-1]:
        tops.append(functools.reduce(following, band, tops[-1]))
    for band in reversed(bands):
        yield from list(itertools.accumulate(band, following, initial=tops.pop()))[:0:-1]


def _by_halves(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Cuts both at an item near the middle that each has once. Without one, all counts as changed."""
    in_old, in_new = Counter(old), Counter(new)
    unique = [index for index, item in enumerate(old) if in_old[item] == in_new[item] == 1]
    if not unique:
        return []
    cut = unique[len(unique) // 2]
    new_cut = new.index(old[cut])
    after = _common_pairs(old[cut:], new[new_cut:])
    return [*_common_pairs(old[:cut], new[:new_cut]), *((cut + one, new_cut + other) for one, other in after)]


def _joined(pairs: list[tuple[int, int]], old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """A kept blank line should follow the line above it, and not cut an added block in two."""
    start = 0
    above = (-1, -1)
    while start < len(pairs):
        index, new_index = pairs[start]
        size = 1
        while start + size < len(pairs) and pairs[start + size] == (index + size, new_index + size):
            size += 1
        one, other = above[0] + 1, above[1] + 1
        is_last = index + size == len(old) and new_index + size == len(new)
        if not is_last and (one == index or other == new_index) and old[one : one + size] == new[other : other + size]:
            pairs[start : start + size] = [(one + step, other + step) for step in range(size)]
        start += size
        above = pairs[start - 1]
    return pairs
