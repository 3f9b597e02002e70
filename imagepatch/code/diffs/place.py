"""Decides where a diff's hunks are in a file, and whether they are applied.

The evidence, from the strongest: the `index` hash, the scope on the @@ line, and the offsets of the other hunks.
Nearness chooses between two places only by a wide margin, and leaves a doubt.
"""

from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.code.diffs import conflicts
from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.blob import has_hash
from imagepatch.code.diffs.hunk import Hunk, Site
from imagepatch.code.diffs.lines import Lines
from imagepatch.code.diffs.narrow import by_far_the_nearest, narrowed, neighbours_offsets
from imagepatch.code.diffs.near_miss import namesake, rival
from imagepatch.code.diffs.search import Search
from imagepatch.core.drift import Drift


class Placement(NamedTuple):
    lines: Lines
    sites: list[Site]  # one for each hunk; either all are applied or none is
    doubt: str = ""  # set if the evidence is weak

    @property
    def applied(self) -> bool:
        return any(site.applied for site in self.sites)


def place(data: bytes, hunks: Sequence[Hunk], hashes: Sequence[str] = ()) -> Placement:
    """`hashes` are git's, of the file before and after. Raises Drift, with every hunk that has no single place."""
    search = Search(Lines(data, hunks), hunks)
    old_sites, new_sites = search.as_written(applied=False), search.as_written(applied=True)
    if hashes:
        if old_sites is not None and has_hash(data, hashes[0]):
            return Placement(search.lines, old_sites)
        # Undoing it also recognises the result of a diff that someone has edited, leaving its hashes.
        if new_sites and (has_hash(data, hashes[1]) or has_hash(switched(search.lines, hunks, new_sites), hashes[0])):
            return Placement(search.lines, new_sites)
    sites = _likelier(search, old_sites, new_sites)
    if sites is None:
        return _moved(search)
    if any(hunk.is_blind for hunk in hunks):
        return _without_context(search, sites, is_another_file=bool(hashes))
    # With no hash to say otherwise, this is the file that the diff was made from, or its result.
    return _moved(search) if hashes else Placement(search.lines, sites)


def looks_applied(data: bytes, hunks: Sequence[Hunk]) -> bool:
    """Whether the file could be the diff's own result. That is no proof."""
    search = Search(Lines(data, hunks), hunks)
    sites = _likelier(search, search.as_written(applied=False), search.as_written(applied=True))
    return any(site.applied for site in sites or ())


def lacks_assumed_blanks(data: bytes, hunk: Hunk) -> bool:
    """Whether the file has the lines of a hunk that ended early, but goes on with others than blank ones."""
    if not hunk.assumed_blanks:
        return False
    as_read = hunk._replace(lines=hunk.lines[: -hunk.assumed_blanks])
    search = Search(Lines(data, [hunk]), [as_read, hunk])
    return bool(search.sites_anywhere(0)) and not search.sites_anywhere(1)


def _likelier(search: Search, *choices: list[Site] | None) -> list[Site] | None:
    """Of the sides that stand on the lines that the diff names, and in its scopes."""

    def weight(sites: list[Site]) -> list[int]:
        weights = (search.weight(number, site) for number, site in enumerate(sites))
        return [sum(column) for column in zip(*weights, strict=True)]

    def is_in_scope(sites: list[Site]) -> bool:
        return all(search.is_in_scope(number, site) for number, site in enumerate(sites))

    return max((sites for sites in choices if sites is not None and is_in_scope(sites)), key=weight, default=None)


def _without_context(search: Search, sites: list[Site], *, is_another_file: bool) -> Placement:
    """Some hunks have only their line numbers to go by, and nothing contradicts those."""
    if all(site.applied and site.start == site.end for site in sites):
        still_there = [number for number in range(len(sites)) if search.sites(number)]
        _raise_all([conflicts.no_context(search, number) for number in still_there])
        return Placement(
            search.lines, sites, "its hunks have no context, so the lines they remove may only have changed"
        )
    if is_another_file:
        # A hunk whose lines stand only where it says shows that the lines above it have not moved.
        witnesses = [number for number, site in enumerate(sites) if search.sites(number) == [site]]
        is_proven = bool(witnesses) and sites[0].applied
        unproven = [] if is_proven else range(max(witnesses, default=-1) + 1, len(sites))
        _raise_all([conflicts.no_context(search, number) for number in unproven if sites[number].end > 0])
    elif any(site.start == site.end and site.start > 0 and not site.applied for site in sites):
        return Placement(search.lines, sites, "only line numbers place the added lines, with no context and no hash")
    return Placement(search.lines, sites)


def _moved(search: Search) -> Placement:
    fitting = narrowed(list(map(_possible, search.hunks, search.sites_of_all())))
    offsets = neighbours_offsets(fitting)
    choices = list(map(by_far_the_nearest, fitting, offsets))
    problems = (_problem(search, number, sites, offsets[number]) for number, sites in enumerate(choices))
    _raise_all([problem for problem in problems if problem])
    sites = [site for (site,) in choices]
    for number in range(1, len(sites)):
        if sites[number].start < sites[number - 1].end:
            raise conflicts.several_sites(search, number, fitting[number])
    if len({site.applied for site in sites}) > 1:
        raise conflicts.partly_applied(sites)
    return Placement(search.lines, sites, _doubt(search, sites, fitting))


def _doubt(search: Search, sites: list[Site], fitting: list[list[Site]]) -> str:
    for number, site in enumerate(sites):
        if len(fitting[number]) > 1:
            return f"hunk {number + 1} fits in several places, of which line {site.start + 1} is the nearest"
        if site.offset and not search.hunks[number].context:
            return f"hunk {number + 1} has no context and has moved to line {site.start + 1}"
    return ""


def _possible(hunk: Hunk, sites: list[Site]) -> list[Site]:
    if hunk.is_blind:
        return []
    is_from_the_top = hunk.old_start == 0 and hunk.leading < hunk.trailing
    if is_from_the_top and sites and sites[0].start == 0:
        return sites[:1]
    return sites


def _problem(search: Search, number: int, sites: list[Site], offsets: list[int]) -> Drift | None:
    """`offsets` are those of the hunk's neighbours."""
    hunk = search.hunks[number]
    if hunk.is_blind:
        return conflicts.no_context(search, number)
    if not sites:
        return conflicts.no_site(search, number, offsets[0] if offsets else 0)
    if len(sites) > 1:
        return conflicts.several_sites(search, number, sites)
    (site,) = sites
    if site.offset in offsets:
        return None
    if site.offset and not hunk.context and len(search.sites_anywhere(number)) > 1:
        return conflicts.no_context(search, number)
    start = rival(search, number, site, offsets)
    if start is None:
        start = namesake(search, number, site, offsets)
    return None if start is None else conflicts.maybe_a_twin(search, number, site, start)


def _raise_all(drifts: list[Drift]) -> None:
    if drifts:
        first, *others = drifts
        first.others = others
        raise first
