"""Tells a hunk's sites apart by where the other hunks are. `choices` has a list of sites for each hunk."""

from imagepatch.diffs.hunk import Site

# A site is told from the next best only if that is more than this many times as far from the expected line.
_MARGIN = 10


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
        if len(sites) > 1 and offsets:
            best, second = sorted(sites, key=lambda site: distance(site.offset, offsets))[:2]
            if distance(best.offset, offsets) * _MARGIN < distance(second.offset, offsets):
                sites = [best]
        kept.append(sites)
    return kept


def distance(offset: int, expected: list[int]) -> int:
    """How many lines it lies outside the span of the expected offsets."""
    return max(min(expected) - offset, offset - max(expected), 0)
