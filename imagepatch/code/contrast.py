"""Shortens two pieces of code for a message, so that what is left of each shows how they differ."""

import os
import re

from imagepatch.code.align.sequences import differences
from imagepatch.code.syntax.text import INERT, brief

_WIDTH = 100
_LEAD = 30  # characters that are shown ahead of the difference
_MOST_TOKENS = 1500
_TOKEN = re.compile(r"\$(?:\$\$)?\w*|\w+|\S")
_LAYOUT = frozenset(",()\\")  # a formatter adds and drops these


def contrast(wanted: str, found: str, *, is_pattern: bool = False) -> tuple[str, str]:
    """Each on one short line. A pattern's holes, and comments, quotes and layout beside it, are no difference."""
    if is_pattern:
        wanted, found = _without_comments(wanted), _without_comments(found)
    wanted, found = " ".join(wanted.split()), " ".join(found.split())
    if len(wanted) <= _WIDTH and len(found) <= _WIDTH:
        return wanted, found
    same = len(os.path.commonprefix([wanted, found]))
    ours, theirs = (is_pattern and _first_real_difference(wanted, found)) or (same, same)
    return _window(wanted, ours), _window(found, theirs)


def _without_comments(code: str) -> str:
    return re.sub(INERT, lambda token: "" if token.group().startswith("#") else token.group(), code, flags=re.DOTALL)


def _first_real_difference(wanted: str, found: str) -> tuple[int, int] | None:
    """Its offset in each."""
    ours, theirs = _tokens(wanted), _tokens(found)
    spellings = [[token.group().replace("'", '"') for token in tokens] for tokens in (ours, theirs)]
    for old, new in differences(*spellings):
        start, end, their_start = old.start, old.stop, new.start
        spelt_out = [token for token in ours[start:end] if not token.group().startswith("$")]
        is_hole = start < end and not spelt_out
        if not is_hole:
            our_offset = ours[start].start() if start < len(ours) else len(wanted)
            their_offset = theirs[their_start].start() if their_start < len(theirs) else len(found)
            return our_offset, their_offset
    return None


def _tokens(code: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(code) if token.group() not in _LAYOUT][:_MOST_TOKENS]


def _window(line: str, offset: int) -> str:
    if len(line) <= _WIDTH or offset <= _WIDTH - _LEAD:
        return brief(line, _WIDTH)
    return brief("..." + line[offset - _LEAD :], _WIDTH)
