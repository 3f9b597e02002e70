"""Tells a hunk's sites apart by where the other hunks are. `choices` has a list of sites for each hunk."""

import heapq

from imagepatch.code.diffs.hunk import Site

# A site is told from the next best only if that is more than this many times as far from the expected line.
_MARGIN = 10
# With no other hunk to go by, it must be this many lines further still: files often move by a short function's length.
_SLACK = 30


def narrowed(choices: list[list[Site]]) -> list[list[Site]]:
    choices = _in_order(choices)
    if not any(len(sites) == 1 for sites in choices):
        choices = _moved_together(choices)
    return _in_order(_like_their_neighbours(choices))


def neighbours_offsets(choices: list[list[Site]]) -> list[list[int]]:
    """For each hunk, the offsets of the nearest hunks above and below that have only one site."""
    offsets: list[list[int]] = [[] for _ in choices]
    numbers = range(len(choices))
    for direction in (numbers, reversed(numbers)):
        last: list[int] = []
        for number in direction:
            offsets[number] += last
            if len(choices[number]) == 1:
                last = [choices[number][0].offset]
    return offsets


def _in_order(choices: list[list[Site]]) -> list[list[Site]]:
    """Drops the sites that leave no room for the hunks before or after."""
    ordered = []
    floor = 0
    for sites in choices:
        ordered.append([site for site in sites if site.start >= floor])
        if ordered[-1]:
            floor = ordered[-1][0].end
    ceiling = None
    for number in reversed(range(len(ordered))):
        if ceiling is not None:
            ordered[number] = [site for site in ordered[number] if site.end <= ceiling]
        if ordered[number]:
            ceiling = ordered[number][-1].start
    return ordered


def _moved_together(choices: list[list[Site]]) -> list[list[Site]]:
    """Several hunks that keep their distances in only one place are in that place."""
    if len(choices) < 2:
        return choices
    shared = set.intersection(*({site.offset for site in sites} for sites in choices))
    if len(shared) != 1:
        return choices
    return [[site for site in sites if site.offset in shared] for sites in choices]


def _like_their_neighbours(choices: list[list[Site]]) -> list[list[Site]]:
    kept = []
    for sites, offsets in zip(choices, neighbours_offsets(choices), strict=True):
        kept.append(by_far_the_nearest(sites, offsets) if offsets else sites)
    return kept


def by_far_the_nearest(sites: list[Site], neighbours: list[int]) -> list[Site]:
    """That one site, or else all of them."""
    if len(sites) < 2:
        return sites
    best, second = heapq.nsmallest(2, sites, key=lambda site: distance(site.offset, neighbours))
    return [best] if is_far_nearer(best.offset, second.offset, neighbours) else sites


def is_far_nearer(offset: int, other: int, neighbours: list[int]) -> bool:
    return _reach(offset, neighbours) < distance(other, neighbours)


def within_reach(site: Site, neighbours: list[int]) -> range:
    """The lines at which another site would be a rival to this one."""
    named, reach = site.start - site.offset, _reach(site.offset, neighbours)
    expected = neighbours or [0]
    return range(named + min(expected) - reach, named + max(expected) + reach + 1)


def _reach(offset: int, neighbours: list[int]) -> int:
    slack = 0 if neighbours else _SLACK
    return distance(offset, neighbours) * _MARGIN + slack


def distance(offset: int, neighbours: list[int]) -> int:
    """From where the hunk would be no surprise: at its neighbours' offsets or between them, or else on its own line."""
    expected = neighbours or [0]
    return max(min(expected) - offset, offset - max(expected), 0)
