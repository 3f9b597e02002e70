"""Lists the places where a file has one hunk, as it was or as it becomes. Offsets yes, fuzz no."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.code.diffs.hunk import Hunk, Site
from imagepatch.code.diffs.lines import Lines, is_within, numbers_within
from imagepatch.code.diffs.scope import Outline, has_left_its_heading, headings_once_applied


class _Starts(NamedTuple):
    old: list[int]
    new: list[int]


class Search:
    """Hunks go by their number in `hunks`, from 0."""

    def __init__(self, lines: Lines, hunks: Sequence[Hunk]) -> None:
        self.lines = lines
        self.hunks = renumbered(hunks)
        self._outline = Outline(lines.all)
        self._headings_once_applied = headings_once_applied(hunks)
        self._found: dict[tuple[bytes, ...], list[int]] = {}

    def as_written(self, applied: bool) -> list[Site] | None:
        """The sites, if every hunk has this side on the very line that it names."""
        sites: list[Site] = []
        for hunk in self.hunks:
            site = _site(hunk, hunk.start(applied), applied)
            overlaps = bool(sites) and site.start < sites[-1].end
            if (
                overlaps
                or not self.lines.has_at(site.start, hunk.file_lines(applied))
                or self._proves_nothing(hunk, site)
            ):
                return None
            sites.append(site)
        return sites

    def sites(self, number: int) -> list[Site]:
        """Those in the hunk's scope, in order."""
        return self._sites(number, self._starts_in_scope(number), self.lines.everywhere)

    def sites_anywhere(self, number: int) -> list[Site]:
        return self._sites(number, self._starts_anywhere(number), self.lines.everywhere)

    def sites_of_all(self) -> list[list[Site]]:
        """Like `sites` for each hunk, less most of those that would leave no room for the others.

        Without that, a thousand hunks that are all alike would have a million sites between them.
        """
        starts = [self._starts_in_scope(number) for number in range(len(self.hunks))]
        floors = [0]
        for old_and_new in starts[:-1]:
            firsts = [
                numbers[index]
                for numbers in old_and_new
                if (index := bisect.bisect_left(numbers, floors[-1])) < len(numbers)
            ]
            floors.append(min(firsts) + 1 if firsts else floors[-1])
        found = []
        ceiling = self.lines.everywhere.stop
        for number in reversed(range(len(starts))):
            # One side of a hunk may lie within the other, and the two must be seen together.
            margin = len(self.hunks[number].lines)
            found.append(self._sites(number, starts[number], range(floors[number] - margin, ceiling + margin)))
            lasts = [
                numbers[index - 1] for numbers in starts[number] if (index := bisect.bisect_left(numbers, ceiling))
            ]
            ceiling = max(lasts, default=ceiling)
        return found[::-1]

    def scopes(self, number: int, applied: bool) -> list[range]:
        return self._scopes_of(self._heading(number, applied))

    def is_in_scope(self, number: int, site: Site) -> bool:
        return is_within(site.start, self.scopes(number, site.applied))

    def weight(self, number: int, site: Site) -> tuple[int, bool, bool]:
        """Where both sides fit, the longer says more, and then the one that fits to the byte."""
        is_exact = self.lines.has_exactly_at(site.start, self.hunks[number].file_lines(site.applied))
        return site.end - site.start, is_exact, not site.applied

    def _heading(self, number: int, applied: bool) -> bytes:
        return self._headings_once_applied[number] if applied else self.hunks[number].heading

    def _scopes_of(self, heading: bytes) -> list[range]:
        return self._outline.scopes(heading) if self._outline.is_telling(heading) else [self.lines.everywhere]

    def _starts_in_scope(self, number: int) -> _Starts:
        """A heading that only names the code above the hunk may have changed."""
        hunk = self.hunks[number]
        old = self._find(hunk.old, self._heading(number, applied=False))
        new = self._find(hunk.new, self._heading(number, applied=True))
        if not old and not new and has_left_its_heading(hunk):
            return self._starts_anywhere(number)
        return _Starts(old, new)

    def _starts_anywhere(self, number: int) -> _Starts:
        hunk = self.hunks[number]
        return _Starts(self._find(hunk.old, heading=b""), self._find(hunk.new, heading=b""))

    def _find(self, wanted: list[bytes], heading: bytes) -> list[int]:
        key = (heading, *wanted)
        if key not in self._found:
            self._found[key] = self.lines.find(wanted, self._scopes_of(heading)) if wanted else []
        return self._found[key]

    def _sites(self, number: int, starts: _Starts, within: range) -> list[Site]:
        """Where one side of the hunk lies within the other, the two are one site."""
        hunk = self.hunks[number]
        found = [_site(hunk, start, applied=False) for start in numbers_within(starts.old, within)]
        found += [_site(hunk, start, applied=True) for start in numbers_within(starts.new, within)]
        sites: list[Site] = []
        for site in sorted(found, key=lambda site: (site.start, -site.end)):
            if self._proves_nothing(hunk, site):
                continue
            is_within_last = bool(sites) and site.end <= sites[-1].end
            if not is_within_last:
                sites.append(site)
            elif self.weight(number, site) > self.weight(number, sites[-1]):
                sites[-1] = site
        return sites

    def _proves_nothing(self, hunk: Hunk, site: Site) -> bool:
        """Context on one side shows that lines were removed only if the file ends on the other."""
        if not site.applied or not hunk.only_removes or hunk.is_blind:
            return False
        if not hunk.trailing:
            return site.end != len(self.lines.all)
        return not hunk.leading and hunk.old_start == 0 and site.start != 0


def _site(hunk: Hunk, start: int, applied: bool) -> Site:
    return Site(start, start + len(hunk.file_lines(applied)), applied, offset=start - hunk.start(applied))


def renumbered(hunks: Sequence[Hunk]) -> list[Hunk]:
    """Whoever takes a hunk out of a diff leaves the new line numbers of the others wrong."""
    result = []
    growth = 0
    for hunk in hunks:
        result.append(hunk._replace(new_start=hunk.old_start + growth))
        growth += len(hunk.new) - len(hunk.old)
    return result
