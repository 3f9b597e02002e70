"""Finds code that is nearly what a hunk expects, and so may be what it meant before upstream changed it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.code.diffs.hunk import ADDED, KEPT, Hunk, Site
from imagepatch.code.diffs.lines import Lines, is_within
from imagepatch.code.diffs.narrow import distance, is_far_nearer, within_reach
from imagepatch.code.diffs.search import Search

_SLACK = 3  # lines that may have been put in or taken out
_FEWEST_SHARED = 2  # lines, for a near miss
_SHARE = 0.6  # of the lines, for a near miss
_MOST_LINES = 200  # of a hunk, that are compared
_MOST_PLACES = 2000  # a line that stands more often says nothing
_BOILERPLATE = 10  # times that a line such as `)` stands in a file, at least
_FEWEST_UNIQUE = 2  # lines that tell a place from its boilerplate; one alone might be a twin's


class PartialMatch(NamedTuple):
    start: int
    shared: frozenset[int]  # the numbers of the wanted lines that stand there, give or take a few lines
    aligned: int  # how many of them are just where they belong


def partial_matches(lines: Lines, wanted: Sequence[bytes], scopes: Sequence[range]) -> list[PartialMatch]:
    """Every place in the scopes that has some of the wanted lines. Blank lines don't count."""
    numbers_at: dict[int, set[int]] = defaultdict(set)
    for number, line in enumerate(wanted[:_MOST_LINES]):
        if line.strip() and lines.count(line) <= _MOST_PLACES:
            for start in lines.starts(line, scopes, ahead=number):
                numbers_at[start].add(number)
    found = []
    for start, numbers in numbers_at.items():
        nearby = (numbers_at.get(other, ()) for other in range(start - _SLACK, start + _SLACK + 1))
        found.append(PartialMatch(start, frozenset().union(*nearby), len(numbers)))
    return found


def likeliest_start(lines: Lines, hunk: Hunk) -> int:
    """For a hunk that fits nowhere: where the file has most of its lines, or else the line that it names."""
    found = partial_matches(lines, hunk.old, [lines.everywhere])
    best = max(
        found, key=lambda each: (len(each.shared), each.aligned, -abs(each.start - hunk.old_start)), default=None
    )
    return best.start if best else hunk.old_start


def rival(search: Search, number: int, site: Site, neighbours: list[int]) -> int | None:
    """The start of a near miss that may be the hunk's real place, rather than `site`, which would then be a twin.

    `neighbours` are the offsets of the hunks around it.
    """
    hunk = search.hunks[number]
    old_lines = [(mark, line) for mark, line in hunk.lines if mark != ADDED]
    nonblank = {index for index, (_, line) in enumerate(old_lines) if line.strip()}
    context = {index for index in nonblank if old_lines[index][0] == KEPT}
    scopes = search.scopes(number, applied=False) if search.is_in_scope(number, site) else [search.lines.everywhere]
    counts = [search.lines.count(line) for _, line in old_lines]
    is_distinct = sum(counts[index] == 1 for index in nonblank) >= _FEWEST_UNIQUE
    for match in partial_matches(search.lines, hunk.old, [within_reach(site, neighbours)]):
        is_the_site = site.start - len(old_lines) < match.start < site.end
        if is_the_site or len(match.shared) < _FEWEST_SHARED or not is_within(match.start, scopes):
            continue
        if is_distinct and all(counts[index] >= _BOILERPLATE for index in match.shared):
            continue
        offset = match.start - hunk.start(site.applied)
        is_nearer = distance(offset, neighbours) < distance(site.offset, neighbours)
        if is_nearer and len(match.shared) >= len(nonblank) * _SHARE:
            return match.start
        if len(context) >= _FEWEST_SHARED and context <= match.shared:
            return match.start
    return None


def namesake(search: Search, number: int, site: Site, neighbours: list[int]) -> int | None:
    """The start of a far nearer scope with the same heading, such as another class's `forward`."""
    if not distance(site.offset, neighbours):
        return None
    expected = search.hunks[number].start(site.applied)
    for scope in search.scopes(number, site.applied):
        nearest = min(max(expected, scope.start), scope[-1]) if scope else scope.start
        if site.start not in scope and is_far_nearer(nearest - expected, site.offset, neighbours):
            return scope.start - 1
    return None
