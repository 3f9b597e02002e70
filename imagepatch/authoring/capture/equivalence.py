"""Which differences between two files count. In Python, layout doesn't, and comments do."""

import re
from collections import Counter
from collections.abc import Sequence

from imagepatch.code.align.comments import is_read_by_programs, remarks_of
from imagepatch.code.align.sequences import differences
from imagepatch.code.diffs.lines import split_lines
from imagepatch.code.match.matcher import same
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import File
from imagepatch.spec.steps.files.delete import without_markers


def is_same(path: str, one: File, other: File) -> bool:
    return gives(path, one, other) and gives(path, other, one)


def gives(path: str, result: File, edited: File) -> bool:
    """Whether a result is the edited file. It may still have a removed comment, if only people read that."""
    if result.data is None or edited.data is None:
        return result.data == edited.data
    if result.is_executable != edited.is_executable:
        return False
    if result.data == edited.data:
        return True
    if not path.endswith(".py") or not _is_same_tree(result.data, edited.data):
        return False
    there, wanted = _remarks(result.data), _remarks(edited.data)
    return wanted <= there and not any(map(is_read_by_programs, there - wanted))


def _remarks(data: bytes) -> Counter[str]:
    return remarks_of(without_markers(data).decode(errors="surrogateescape"))


def _is_same_tree(one: bytes, other: bytes) -> bool:
    try:
        return same(read_source(one).tree.body, read_source(other).tree.body)
    except (Drift, RecursionError):
        return False


def with_real_changes(current: bytes, edited: bytes) -> bytes:
    """The edited code, but in the layout of `current` wherever only that differs."""
    ours, theirs = split_lines(current), split_lines(edited)
    kept: list[bytes] = []
    pieces: list[bytes] = []
    done = 0
    for old, new in differences(ours, theirs):
        kept += [b"".join(ours[done : old.start]), b"".join(ours[old.start : old.stop])]
        pieces += [kept[-2], b"".join(theirs[new.start : new.stop])]
        done = old.stop
    rest = b"".join(ours[done:])
    # Equal and changed pieces come by turns. A line that has moved shows as two changes, with a piece between them.
    for size in (1, 3, 5):
        for start in range(1, len(pieces) - size + 1, 2):
            span = slice(start, start + size)
            if kept[span] != pieces[span] and _words(kept[span]) == _words(pieces[span]):
                tried = [*pieces[:start], *kept[span], *pieces[span.stop :]]
                pieces = tried if _is_same_tree(b"".join([*tried, rest]), edited) else pieces
    return b"".join([*pieces, rest])


def _words(pieces: Sequence[bytes]) -> tuple[list[bytes], Counter[str]]:
    """A glance at some code, to save parsing all of its file."""
    code = b"".join(pieces)
    return re.findall(rb"\w+", re.sub(rb"#.*", b"", code)), _remarks(code)
