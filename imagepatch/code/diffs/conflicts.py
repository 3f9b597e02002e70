"""Says why a hunk has no place in a file."""

from collections.abc import Sequence

from imagepatch.code.contrast import contrast
from imagepatch.code.diffs.hunk import Site
from imagepatch.code.diffs.lines import is_same_line
from imagepatch.code.diffs.near_miss import partial_matches
from imagepatch.code.diffs.scope import heading_above
from imagepatch.code.diffs.search import Search
from imagepatch.code.syntax.text import brief
from imagepatch.core.drift import Drift

_MAKE_AGAIN = "make the diff again on this version, or write a structural step"
_MORE_CONTEXT = "make the diff again on this version, with more context (`git diff -U10`)"
_UTF_8, _LATIN_1 = "UTF-8", "Latin-1"
_CODECS = {_UTF_8: "utf-8", _LATIN_1: "cp1252"}  # Windows writes this superset of Latin-1
_MOST_LISTED = 5
_REACH = 500  # lines either way, in which a long diff's hunk is compared with the file


def no_site(search: Search, number: int, offset: int) -> Drift:
    """Names the first line that differs where the hunk fits best. `offset` is where it was expected."""
    hunk, lines = search.hunks[number], search.lines.all
    start = _best_start(search, number, hunk.old_start + offset)
    for index, wanted in enumerate(hunk.old, start):
        if index >= len(lines):
            return _drift(f"{_name(search, number)} to find `{_shown(wanted)}`", "the end of the file", len(lines) - 1)
        if not is_same_line(lines[index], wanted):
            if drift := _other_encoding(search, number, wanted, index):
                return drift
            ours, theirs = contrast(wanted.decode(errors="replace"), lines[index].decode(errors="replace"))
            found = f"`{theirs}` with other white space" if ours == theirs else f"`{theirs}`"
            return _drift(f"{_name(search, number)} to find `{ours}`", found, index)
    if search.is_in_scope(number, Site(start, start, applied=False, offset=0)):
        return _drift(f"{_name(search, number)} in the diff's order", "its lines out of that order", start)
    found = f"its lines only under `{_shown(heading_above(lines, start))}`"
    return _drift(f"{_name(search, number)} under `{_shown(hunk.heading)}`", found, start)


def _other_encoding(search: Search, number: int, wanted: bytes, index: int) -> Drift | None:
    """If the file has the wanted line, in UTF-8 where the diff has Latin-1, or the other way round."""
    ours, text = _encoding_and_text(wanted)
    theirs = _LATIN_1 if ours == _UTF_8 else _UTF_8
    recoded = text.encode(_CODECS[theirs], "replace")
    places = search.lines.find([recoded], [search.lines.everywhere])
    if recoded.isascii() or not places:
        return None
    found = f"that line in {theirs}, while the diff's encoding is {ours}"
    fix = f"convert the diff: `iconv -f {_CODECS[ours]} -t {_CODECS[theirs]}`"
    nearest = min(places, key=lambda place: abs(place - index))
    return _drift(f"{_name(search, number)} to find `{brief(text)}`", found, nearest, fix)


def _encoding_and_text(line: bytes) -> tuple[str, str]:
    try:
        return _UTF_8, line.decode()
    except UnicodeDecodeError:
        return _LATIN_1, line.decode(_CODECS[_LATIN_1], "replace")


def several_sites(search: Search, number: int, sites: Sequence[Site]) -> Drift:
    listed = [f"{site.start + 1} (patched)" if site.applied else f"{site.start + 1}" for site in sites[:_MOST_LISTED]]
    if len(sites) > _MOST_LISTED:
        listed.append("...")
    found = f"{len(sites)} that fit, at lines {', '.join(listed)}"
    return _drift(f"one place for {_name(search, number)}", found, sites[0].start, _MORE_CONTEXT)


def maybe_a_twin(search: Search, number: int, site: Site, rival: int) -> Drift:
    what = "its result" if site.applied else "its lines"
    found = f"{what} at line {site.start + 1}, but the code at line {rival + 1} may be what it meant, and differs"
    return _drift(f"one place for {_name(search, number)}", found, rival, _MORE_CONTEXT)


def no_context(search: Search, number: int) -> Drift:
    start = search.hunks[number].old_start
    expected = f"the file that the diff was made from, since {_name(search, number)} has no context"
    line = min(start, len(search.lines.all) - 1)
    return _drift(expected, "one whose lines may have moved", line, _MORE_CONTEXT)


def partly_applied(sites: Sequence[Site]) -> Drift:
    done = [number for number, site in enumerate(sites) if site.applied]
    return _drift(
        "all of the diff's hunks, or none",
        f"it partly applied: of {len(sites)} hunks, only {', '.join(str(number + 1) for number in done)}",
        sites[done[0]].start,
        "take the hunks that upstream has out of the diff",
        code="partly-applied",
    )


def _best_start(search: Search, number: int, expected: int) -> int:
    """The hunk's own scope comes first, then the lines around the expected one, then the whole file."""
    nearby = range(max(expected - _REACH, 0), expected + _REACH)
    choices = [[nearby], [search.lines.everywhere]]
    own_scopes = search.scopes(number, applied=False)
    if own_scopes != [search.lines.everywhere]:
        choices.insert(0, own_scopes)
    wanted = search.hunks[number].old
    for scopes in choices:
        alike = [
            match for match in partial_matches(search.lines, wanted, scopes) if len(match.shared) * 3 > len(wanted)
        ]
        if alike:
            return max(alike, key=lambda match: (match.aligned, -abs(match.start - expected))).start
    return max(expected, 0)


def _drift(expected: str, found: str, index: int, fix: str = _MAKE_AGAIN, code: str = "mismatch") -> Drift:
    return Drift(expected, found, line=max(index, 0) + 1, fix=fix, key="path", code=code)


def _name(search: Search, number: int) -> str:
    return f"hunk {number + 1} of {len(search.hunks)}"


def _shown(line: bytes) -> str:
    return brief(line.decode(errors="replace"))
