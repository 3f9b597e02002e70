"""Carries one edit of a file over to a version that lacks an earlier edit."""

import difflib
import re
from typing import NamedTuple


class _Change(NamedTuple):
    start: int
    end: int
    new: bytes


def _changes(base: bytes, changed: bytes, *, by_word: bool) -> list[_Change]:
    def split(data: bytes) -> list[bytes]:
        return re.findall(rb"\w+|\W", data) if by_word else data.splitlines(keepends=True)

    old, new = split(base), split(changed)
    offsets = [0]
    for piece in old:
        offsets.append(offsets[-1] + len(piece))
    found = []
    for tag, i, j, k, m in difflib.SequenceMatcher(None, old, new, autojunk=by_word).get_opcodes():
        start, end, text = offsets[i], offsets[j], b"".join(new[k:m])
        if tag == "replace" and not by_word and j - i == m - k:  # lines edited in place may hold two patches
            found += [_Change(start + a, start + b, c) for a, b, c in _changes(base[start:end], text, by_word=True)]
        elif tag != "equal":
            found.append(_Change(start, end, text))
    return found


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """`base` with the changes of both sides, or None if they touch the same text."""
    pieces, done = [], 0
    for change in sorted(_changes(base, ours, by_word=False) + _changes(base, theirs, by_word=False)):
        if change.start < done:
            return None
        pieces += [base[done : change.start], change.new]
        done = change.end
    return b"".join(pieces) + base[done:]
