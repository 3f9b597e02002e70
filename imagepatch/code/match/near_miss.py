"""Finds text that is almost what a step looks for: the likely remains of its site, after upstream changed it."""

import bisect
import itertools
import keyword
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.align.sequences import NEARLY_SAME, dice_coefficient, matches
from imagepatch.code.syntax.token_context import Extent

_TOKEN = re.compile(r"\w+|\S")
_METAVARIABLE = re.compile(r"\$\$\$\w*|\$\w+")
_EXTRA_TOKENS = 12  # that upstream may have put inside the code
_TOKENS_IN_A_METAVARIABLE = 6
_MOST_TRIES = 500
_MOST_TOKENS = 200


class NearMiss(NamedTuple):
    start: int
    end: int
    likeness: float
    has_all_names: bool  # only its values, or what it has besides, differ


def near_misses(
    text: str, wanted: str, *, skipping: Sequence[Extent], has_metavariables: bool = False
) -> list[NearMiss]:
    """The likest come first. Nothing that is in `skipping` counts."""
    metavariables = len(_METAVARIABLE.findall(wanted)) if has_metavariables else 0
    ours = _tokens(_METAVARIABLE.sub(" ", wanted) if has_metavariables else wanted)
    names = sorted({token for token in ours if token.isidentifier()}, key=lambda name: (-len(name), name))
    if not names or len(ours) < 2:
        return []
    found = list(_outside(_TOKEN.finditer(text), skipping))
    theirs = [_plain(match.group()) for match in found]
    distinctive = [
        name for name in names if not (metavariables and keyword.iskeyword(name))
    ] or names  # not every `def` is ours
    clues = [index for index, token in enumerate(theirs) if token in distinctive[:2]]
    slack = _EXTRA_TOKENS + metavariables * _TOKENS_IN_A_METAVARIABLE
    misses = set()
    for clue in clues[:_MOST_TRIES]:
        position = ours.index(theirs[clue])
        start = max(clue - position - (slack if position else 0), 0)
        window = theirs[start : clue + len(ours) - position + slack]
        score, first, last = _best_stretch(ours, window, free=metavariables * _TOKENS_IN_A_METAVARIABLE)
        if score >= NEARLY_SAME:  # `A = 2` is near to `A = 1`, and `x = A + 1` is not
            has_all_names = set(names) <= set(window[first : last + 1])
            misses.add(NearMiss(found[start + first].start(), found[start + last].end(), score, has_all_names))
    return sorted(misses, key=lambda miss: (not miss.has_all_names, -miss.likeness, miss.start))


def _tokens(text: str) -> list[str]:
    return [_plain(token) for token in _TOKEN.findall(text)[:_MOST_TOKENS]]


def _plain(token: str) -> str:
    return '"' if token == "'" else token


def _outside(tokens: Iterator[re.Match[str]], extents: Sequence[Extent]) -> Iterator[re.Match[str]]:
    starts, ends = sorted(start for start, _ in extents), sorted(end for _, end in extents)
    for token in tokens:
        if bisect.bisect_right(starts, token.start()) == bisect.bisect_right(ends, token.start()):
            yield token


def _best_stretch(ours: list[str], window: list[str], free: int) -> tuple[float, int, int]:
    """The likeness of the window's best part, with its first and last token. `free` tokens inside it cost nothing."""
    places = list(matches(ours, window).values())
    starts = [index for index, place in enumerate(places) if place - 1 not in places]
    ends = [index for index, place in enumerate(places) if place + 1 not in places]
    best = (0.0, 0, 0)
    for first, last in itertools.product(starts, ends):
        if first <= last:
            same = last - first + 1
            length = max(places[last] + 1 - places[first] - free, same)
            best = max(best, (dice_coefficient(same, len(ours) + length), places[first], places[last]))
    return best
