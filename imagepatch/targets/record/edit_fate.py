"""What has become of an edit, after others have changed its file."""

import bisect
import re
from collections import Counter
from typing import Literal, NamedTuple

from imagepatch.code.align.sequences import NEARLY_SAME, differences, likeness, slid
from imagepatch.core.text import lines_of

Fate = Literal["intact", "altered", "undone"]
# A comment is one word, so code that has been commented out is gone.
_WORD = re.compile(rb"#[^\r\n]*|[\w\x80-\xff]+|\S")
_NAME_OR_NUMBER = re.compile(rb"[#\w\x80-\xff]")
_IMPORT = re.compile(rb"\s*(import|from)\s")


class _Word(NamedTuple):
    text: bytes
    line: int
    column: int


class _Rewording(NamedTuple):
    removed: list[_Word]
    added: list[_Word]


def fate(before: bytes | None, after: bytes | None, now: bytes | None) -> Fate:
    """Of the edit from `before` to `after`. It is undone if nothing is left of one of its parts."""
    if now == after:
        return "intact"
    if now is None or after is None:
        return "undone"
    later = _rewordings(after, now)
    lost = {word for rewording in later for word in rewording.removed}
    result: Fate = "intact"
    for own in _rewordings(before, after):
        written = _telling(own.added)
        if written and lost.issuperset(written):
            return "undone"
        if not written and any(_brings_back(rewording, own.removed) for rewording in later):
            return "undone"
        if not lost.isdisjoint(own.added):
            result = "altered"
    return result


def is_untouched(before: bytes | None, after: bytes | None, now: bytes | None) -> bool:
    """Whether all that has changed since the edit from `before` to `after` is elsewhere in the file."""
    if None in (before, after, now):
        return after == now
    later = differences(lines_of(after), lines_of(now))
    for own in differences(lines_of(before), lines_of(after)):
        # A removal has only its two neighbours to show where it was.
        start, end = (own.new.start, own.new.stop) if own.new else (own.new.start - 1, own.new.stop + 1)
        if any(run.old.start < end and start < run.old.stop for run in later):
            return False
    return True


def has_traces(before: bytes | None, after: bytes | None, now: bytes | None) -> bool:
    """Whether some line that the edit from `before` to `after` wrote is in the file."""
    old, new, current = (Counter(line.strip() for line in lines_of(data)) for data in (before, after, now))
    return any(line and current[line] > old[line] for line in new - old)


def _rewordings(old: bytes | None, new: bytes) -> list[_Rewording]:
    old_lines, new_lines = lines_of(old), lines_of(new)
    rewordings = []
    for lines in differences(old_lines, new_lines):
        old_words = _words(old_lines, lines.old)
        new_words = _words(new_lines, lines.new)
        for run in differences(_texts(old_words), _texts(new_words)):
            rewordings.append(
                _Rewording(old_words[run.old.start : run.old.stop], new_words[run.new.start : run.new.stop])
            )
    return rewordings


def _words(lines: list[bytes], numbers: range) -> list[_Word]:
    words = []
    for number in numbers:
        words += [_Word(match.group(), number, match.start()) for match in _WORD.finditer(lines[number])]
    return words


def _texts(words: list[_Word]) -> list[bytes]:
    return [word.text for word in words]


def _telling(words: list[_Word]) -> list[_Word]:
    """Punctuation that is left over says nothing, unless there was nothing else."""
    return [word for word in words if _NAME_OR_NUMBER.match(word.text)] or words


def _brings_back(rewording: _Rewording, removed: list[_Word]) -> bool:
    return set(_texts(_telling(removed))) <= set(_texts(rewording.added))


def is_repeated(before: bytes | None, after: bytes | None, old: bytes | None, new: bytes | None) -> bool:
    """Whether the edit from `old` to `new` adds lines beside those that an earlier one added, and much like them."""
    earlier = [line.strip() for line in _added_lines(before, after)]
    old_lines, new_lines = lines_of(old), lines_of(new)
    theirs = [number for number, line in enumerate(old_lines) if line.strip() and line.strip() in earlier]
    for run in slid(differences(old_lines, new_lines), old_lines, new_lines, down=True):
        next_of_theirs = bisect.bisect_left(theirs, run.old.start - 1)
        is_beside = next_of_theirs < len(theirs) and theirs[next_of_theirs] <= run.old.stop
        if not run.old and is_beside and _are_alike(earlier, new_lines[run.new.start : run.new.stop]):
            return True
    return False


def _added_lines(before: bytes | None, after: bytes | None) -> list[bytes]:
    old_lines, new_lines = lines_of(before), lines_of(after)
    added = []
    for run in differences(old_lines, new_lines):
        if not run.old:
            added += new_lines[run.new.start : run.new.stop]
    return added


def _are_alike(one: list[bytes], other: list[bytes]) -> bool:
    """All imports look alike, and do no harm if they run twice."""
    one_words = _WORD.findall(b"\n".join(line for line in one if not _IMPORT.match(line)))
    other_words = _WORD.findall(b"\n".join(line for line in other if not _IMPORT.match(line)))
    return bool(one_words) and likeness(Counter(one_words), Counter(other_words)) >= NEARLY_SAME
