"""Lists the places where a file has one hunk, as it was or as it becomes. Offsets yes, fuzz no."""

from collections.abc import Sequence

from imagepatch.diffs.hunk import Hunk, Site
from imagepatch.diffs.lines import Lines, is_within
from imagepatch.diffs.scope import Outline, has_left_its_heading, headings_once_applied


class Search:
    """Hunks go by their number in `hunks`, from 0."""

    def __init__(self, lines: Lines, hunks: Sequence[Hunk]) -> None:
        self.lines = lines
        self.hunks = _renumbered(hunks)
        self.outline = Outline(lines.all)
        self._headings_once_applied = headings_once_applied(hunks)

    def as_written(self, applied: bool) -> list[Site] | None:
        """The sites, if every hunk has this side on the very line that it names."""
        sites: list[Site] = []
        for hunk in self.hunks:
            site = _site(hunk, hunk.start(applied), applied)
            overlaps = bool(sites) and site.start < sites[-1].end
            if overlaps or not self.lines.has_at(site.start, hunk.side(applied)) or self._proves_nothing(hunk, site):
                return None
            sites.append(site)
        return sites

    def sites(self, number: int) -> list[Site]:
        """Those in the hunk's scope, in order. A heading that only names the code above may have changed."""
        sites = self._sites(number, self.scopes(number, applied=False), self.scopes(number, applied=True))
        if not sites and has_left_its_heading(self.hunks[number]):
            return self.sites_anywhere(number)
        return sites

    def sites_anywhere(self, number: int) -> list[Site]:
        return self._sites(number, [self.lines.everywhere], [self.lines.everywhere])

    def scopes(self, number: int, applied: bool) -> list[range]:
        heading = self._headings_once_applied[number] if applied else self.hunks[number].heading
        return self.outline.scopes(heading) if self.outline.is_telling(heading) else [self.lines.everywhere]

    def is_in_scope(self, number: int, site: Site) -> bool:
        return is_within(site.start, self.scopes(number, site.applied))

    def weight(self, number: int, site: Site) -> tuple[int, bool, bool]:
        """Where both sides fit, the longer says more, and then the one that fits to the byte."""
        is_exact = self.lines.has_exactly_at(site.start, self.hunks[number].side(site.applied))
        return site.end - site.start, is_exact, not site.applied

    def _sites(self, number: int, old_scopes: list[range], new_scopes: list[range]) -> list[Site]:
        hunk = self.hunks[number]
        found = self._find(hunk, old_scopes, applied=False) | self._find(hunk, new_scopes, applied=True)
        sites: list[Site] = []
        for site in sorted(found, key=lambda site: (site.start, -site.end)):
            is_within_last = bool(sites) and site.end <= sites[-1].end
            if not is_within_last:
                sites.append(site)
            elif self.weight(number, site) > self.weight(number, sites[-1]):
                sites[-1] = site
        return sites

    def _find(self, hunk: Hunk, scopes: list[range], applied: bool) -> set[Site]:
        wanted = hunk.side(applied)
        if not wanted or not scopes:
            return set()
        starts = self.lines.find(wanted, scopes)
        sites = (_site(hunk, start, applied) for start in starts)
        return {site for site in sites if not self._proves_nothing(hunk, site)}

    def _proves_nothing(self, hunk: Hunk, site: Site) -> bool:
        """Context on one side shows that lines were removed only if the file ends on the other."""
        if not site.applied or not hunk.only_removes or hunk.is_blind:
            return False
        if not hunk.trailing:
            return site.end != len(self.lines.all)
        return not hunk.leading and hunk.old_start == 0 and site.start != 0


def _site(hunk: Hunk, start: int, applied: bool) -> Site:
    return Site(start, start + len(hunk.side(applied)), applied, offset=start - hunk.start(applied))


def _renumbered(hunks: Sequence[Hunk]) -> list[Hunk]:
    """Whoever takes a hunk out of a diff leaves the new line numbers of the others wrong."""
    renumbered = []
    growth = 0
    for hunk in hunks:
        renumbered.append(hunk._replace(new_start=hunk.old_start + growth))
        growth += len(hunk.new) - len(hunk.old)
    return renumbered
