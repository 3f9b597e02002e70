"""Checks that a merge leaves each line in the block where its author put it, as far as indentation tells."""

import re
from collections.abc import Iterator

from imagepatch.record.spans import Pieces, changed_spans, lines_of

_CLAUSE = re.compile(rb"\s*(else|elif|except|finally)\b")  # it belongs to the statement above it


def keeps_its_blocks(base: bytes, side: bytes, merged: bytes) -> bool:
    """Whether each line that `side` added or indented has the same line as its parent in `merged`."""
    side_lines, merged_lines = lines_of(side), lines_of(merged)
    in_merged = _counterparts(side_lines, merged_lines)
    side_parents, merged_parents = _parents(side_lines), _parents(merged_lines)
    for line in _placed(lines_of(base), side_lines):
        if line not in side_parents or line not in in_merged:
            continue
        parent = side_parents[line]
        if parent is not None and parent not in in_merged:
            return False
        wanted = None if parent is None else in_merged[parent]
        if merged_parents.get(in_merged[line]) != wanted:
            return False
    return True


def _placed(base: Pieces, side: Pieces) -> Iterator[int]:
    """Not the lines that were only edited where they stood: the other side may move those."""
    in_base = _counterparts(side, base)
    for index, line in enumerate(side):
        if index not in in_base or _indent(base[in_base[index]]) != _indent(line):
            yield index


def _counterparts(old: Pieces, new: Pieces) -> dict[int, int]:
    """For each line that lives on, if only edited or indented, its index in `new`."""
    old_code, new_code = [line.strip() for line in old], [line.strip() for line in new]
    pairs: dict[int, int] = {}
    done = new_done = 0
    for span in changed_spans(old_code, new_code):
        pairs.update(zip(range(done, span.start), range(new_done, span.new_start), strict=True))
        candidates = list(range(span.new_start, span.new_end))
        for index in range(span.start, span.end):
            alike = [other for other in candidates if span.growth == 0 or _begin_alike(old[index], new[other])]
            if alike:
                pairs[index] = alike[0]
                del candidates[: candidates.index(alike[0]) + 1]
        done, new_done = span.end, span.new_end
    pairs.update(zip(range(done, len(old)), range(new_done, len(new)), strict=True))
    return pairs


def _begin_alike(one: bytes, other: bytes) -> bool:
    return re.findall(rb"\w+", one)[:2] == re.findall(rb"\w+", other)[:2]


def _parents(lines: Pieces) -> dict[int, int | None]:
    """For each line of code, the line that opens its block."""
    parents: dict[int, int | None] = {}
    open_lines: list[int] = []
    for index, line in enumerate(lines):
        if not line.strip() or line.lstrip().startswith(b"#"):
            continue
        closed = None
        while open_lines and _indent(lines[open_lines[-1]]) >= _indent(line):
            closed = open_lines.pop()
        if _CLAUSE.match(line):
            parents[index] = closed
        else:
            parents[index] = open_lines[-1] if open_lines else None
        open_lines.append(index)
    return parents


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))
