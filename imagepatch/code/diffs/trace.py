"""Follows a diff's hunks from a version of the file that its `index` line names to the file as it is now."""

from collections.abc import Iterable, Sequence

from imagepatch.code.align.sequences import matches
from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.blob import has_hash
from imagepatch.code.diffs.hunk import Hunk, Site
from imagepatch.code.diffs.lines import Lines
from imagepatch.code.diffs.place import Placement, place
from imagepatch.core.drift import Drift


def trace(data: bytes, hunks: Sequence[Hunk], hashes: Sequence[str], versions: Iterable[bytes]) -> Placement | None:
    """None if no version has one of the hashes, or if the hunks' own lines have changed since."""
    known = next((version for version in versions if any(has_hash(version, short) for short in hashes)), None)
    if known is None:
        return None
    try:
        in_known = place(known, hunks, hashes)
        in_switched = place(switched(in_known.lines, hunks, in_known.sites), hunks, hashes)
    except Drift:
        return None
    lines = Lines(data, hunks)
    found = [sites for placement in (in_known, in_switched) if (sites := _followed(placement, lines))]
    return Placement(lines, found[0]) if len(found) == 1 else None


def _followed(known: Placement, lines: Lines) -> list[Site] | None:
    places = matches(_framed(known.lines), _framed(lines))
    sites = []
    for site in known.sites:
        # The frame adds one to each number. A site without lines is held by the line on either side.
        first, last = (site.start + 1, site.end) if site.end > site.start else (site.start, site.start + 1)
        shift = places.get(first, first) - first
        if any(places.get(number) != number + shift for number in range(first, last + 1)):
            return None
        sites.append(Site(site.start + shift, site.end + shift, site.applied, site.offset + shift))
    return sites


def _framed(lines: Lines) -> list[bytes]:
    """Empty strings, which no line equals, stand for the two ends of the file."""
    return [b"", *lines.all, b""]
