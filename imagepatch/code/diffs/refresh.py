"""Gives hunks the context that a file has now, for `check --fix`. Any doubt about a place means that nothing is given.

A hunk may have one stale spot: a line or two of context that upstream has changed or dropped, or a few new lines.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.diffs.hunk import ADDED, KEPT, REMOVED, Hunk, Site
from imagepatch.code.diffs.lines import Lines, with_line_feed
from imagepatch.code.diffs.near_miss import namesake, partial_matches
from imagepatch.code.diffs.place import place
from imagepatch.code.diffs.scope import opened_scopes
from imagepatch.code.diffs.search import Search, renumbered
from imagepatch.core.drift import Drift

_MOST_STALE = 2  # lines of a hunk, which is as many as GNU patch ignores at one end
_MOST_FRESH = 3  # lines of the file in their place
_FEWEST_INTACT = 2  # lines with words in them
_WORD = re.compile(rb"\w")


class _Fit(NamedTuple):
    """The file has a hunk's old side from `start` on, but with `fresh` for the lines that `stale` numbers."""

    start: int
    stale: range  # in `hunk.lines`
    fresh: list[bytes]

    def hunk_from(self, hunk: Hunk) -> Hunk:
        has_crlf = any(line.endswith(b"\r\n") for _, line in hunk.lines)
        fresh = [(KEPT, line if has_crlf else with_line_feed(line)) for line in self.fresh]
        return hunk._replace(lines=(*hunk.lines[: self.stale.start], *fresh, *hunk.lines[self.stale.stop :]))


def refreshed(data: bytes, hunks: Sequence[Hunk], hashes: Sequence[str]) -> list[Hunk] | None:
    """The hunks, numbered for this file. None unless some are stale, and then every one has a certain place."""
    search = Search(Lines(data, hunks), hunks)
    fresh, starts = list(hunks), {}
    for number, hunk in enumerate(hunks):
        if hunk.is_blind or search.sites_anywhere(number):
            continue
        fit = _certain_fit(search, number)
        if not fit:
            return None
        fresh[number], starts[number] = fit.hunk_from(hunk), fit.start
    if not starts:
        return None
    try:
        placement = place(data, fresh, hashes)
    except Drift:
        return None
    is_as_found = all(placement.sites[number].start == start for number, start in starts.items())
    if placement.applied or placement.doubt or not is_as_found:
        return None
    return renumbered([hunk._replace(old_start=site.start) for hunk, site in zip(fresh, placement.sites, strict=True)])


def _certain_fit(search: Search, number: int) -> _Fit | None:
    lines, hunk = search.lines, search.hunks[number]
    fits = list(_fits(lines, hunk))
    if len({_changed_places(fit, hunk) for fit in fits}) != 1:
        return None
    fit = min(fits, key=lambda fit: (len(fit.stale), abs(len(fit.fresh) - len(fit.stale))))
    site = Site(fit.start, fit.start + len(fit.hunk_from(hunk).old), applied=False, offset=fit.start - hunk.old_start)
    stale = [hunk.lines[index][1] for index in fit.stale]
    is_in_its_scope = search.is_in_scope(number, site) and namesake(search, number, site, []) is None
    if not is_in_its_scope or opened_scopes(stale) != opened_scopes(fit.fresh):
        return None
    if not _is_told_apart(lines, hunk, fit, site) or _may_be_upstream(lines, hunk, site):
        return None
    return fit


def _fits(lines: Lines, hunk: Hunk) -> Iterator[_Fit]:
    for stale in _spots(lines, hunk):
        above = hunk._replace(lines=hunk.lines[: stale.start]).old
        below = hunk._replace(lines=hunk.lines[stale.stop :]).old
        if not above and not below:
            continue
        starts = lines.find(above or below, [lines.everywhere])
        for length in range(0 if stale else 1, _MOST_FRESH + 1):
            for found in starts:
                start = found if above else found - length
                end = start + len(above) + length
                if start >= 0 and lines.has_at(end, below):
                    yield _Fit(start, stale, lines.all[end - length : end])


def _spots(lines: Lines, hunk: Hunk) -> Iterator[range]:
    """The runs of context that may be stale. An empty one is a place for new lines."""
    marks = b"".join(mark for mark, _ in hunk.lines)
    vague = [change.span() for change in re.finditer(rb"[-+]+", marks) if not _places_itself(lines, hunk, change)]
    for start in range(len(marks)):
        for stop in range(start, min(start + _MOST_STALE, len(marks)) + 1):
            is_context = not marks[start:stop].strip(KEPT)
            splits_a_change = start == stop and KEPT not in marks[max(start - 1, 0) : start + 1]
            if is_context and not splits_a_change and not any(start <= end and first <= stop for first, end in vague):
                yield range(start, stop)


def _places_itself(lines: Lines, hunk: Hunk, change: re.Match[bytes]) -> bool:
    """Whether it removes a line that the file has only once. Any other change needs the lines on both its sides."""
    removed = [line for mark, line in hunk.lines[change.start() : change.end()] if mark == REMOVED]
    return any(_WORD.search(line) and lines.count(line) == 1 for line in removed)


def _changed_places(fit: _Fit, hunk: Hunk) -> tuple[int, ...]:
    """The file's line for each changed one."""
    places, place_in_file = [], fit.start
    for mark, _ in fit.hunk_from(hunk).lines:
        if mark != KEPT:
            places.append(place_in_file)
        if mark != ADDED:
            place_in_file += 1
    return tuple(places)


def _is_told_apart(lines: Lines, hunk: Hunk, fit: _Fit, site: Site) -> bool:
    """Whether the intact lines single this place out, and no other could be the hunk's after a larger change."""
    intact = hunk._replace(lines=hunk.lines[: fit.stale.start] + hunk.lines[fit.stale.stop :]).old
    telling = [line for line in intact if _WORD.search(line)]
    if len(telling) < _FEWEST_INTACT or all(lines.count(line) > 1 for line in telling):
        return False
    worded = {index for index, line in enumerate(hunk.old) if _WORD.search(line)}
    for match in partial_matches(lines, hunk.old, [lines.everywhere]):
        is_elsewhere = not site.start - len(hunk.old) < match.start < site.end
        shared = [hunk.old[index] for index in match.shared & worded]
        has_the_stale_line = any(line not in intact and lines.count(line) == 1 for line in shared)
        if is_elsewhere and (has_the_stale_line or len(shared) * 2 >= len(worded)):
            return False
    return True


def _may_be_upstream(lines: Lines, hunk: Hunk, site: Site) -> bool:
    """Whether a line that the hunk brings stands there already, or its result nearly fits somewhere."""
    nearby = {line.strip() for line in lines.all[max(site.start - _MOST_FRESH, 0) : site.end + _MOST_FRESH]}
    brought = {line.strip() for line in hunk.new if _WORD.search(line)} - {line.strip() for line in hunk.old}
    return bool(brought & nearby) or any(_fits(lines, hunk.reversed()))
