"""Parses an edited module by taking the statements that the edit has left alone from the tree of the original.

A statement that has moved to other lines must be parsed again, since its nodes hold their line numbers.
"""

import ast
import bisect
import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_Parse = Callable[[str], ast.Module]
_SCAFFOLD = "class _:\n"  # for some members of a class, on the line above them


class Changed(NamedTuple):
    """The first and the last line of the original that an edit touches, or moves."""

    first: int
    last: int


class _Cut(NamedTuple):
    """A block, of which the lines from `start` up to `end` are parsed again."""

    head: list[Any]
    tail: list[Any]
    start: int
    end: int | None  # None is the end of the block


def reparsed(tree: ast.Module, changed: Changed, lines: Sequence[str], parse: _Parse) -> ast.Module | None:
    """`lines` are the new ones. None if the whole has to be parsed, which then also gives the right error."""
    try:
        cut = _cut(tree.body, changed, lines, top=1)
        middle = _in_class(tree.body[len(cut.head) :], cut, changed, lines, parse)
        if middle is None:
            middle = parse(_text(lines, cut.start, cut.end)).body
    except SyntaxError:
        return None
    return ast.Module([*cut.head, *middle, *cut.tail], [])


def _in_class(rest: list[Any], outer: _Cut, changed: Changed, lines: Sequence[str], parse: _Parse) -> list[Any] | None:
    """For an edit below the first members of a class. Most of a large module is often one class."""
    if not rest or not isinstance(rest[0], ast.ClassDef):
        return None
    owner = copy.copy(rest[0])
    cut = _cut(owner.body, changed, lines, top=0)
    if not cut.head:
        return None
    scaffold, *others = parse(_text(lines, cut.start, cut.end if cut.tail else outer.end, _SCAFFOLD)).body
    members = getattr(scaffold, "body", [])
    if members[0].col_offset != owner.body[0].col_offset or (cut.tail and others):
        return None
    owner.body = [*cut.head, *members, *cut.tail]
    if cut.tail:
        return [owner, *rest[1 : len(rest) - len(outer.tail)]]
    owner.end_lineno, owner.end_col_offset = scaffold.end_lineno, scaffold.end_col_offset
    return [owner, *others]


def _cut(block: list[Any], changed: Changed, lines: Sequence[str], top: int) -> _Cut:
    """The statement above the edit is parsed again too, since the new lines may go on with its block."""
    above = max(bisect.bisect_left(block, changed.first, key=_first_line) - 1, 0)
    while above and not _starts_cleanly(block, above, lines):
        above -= 1
    below = bisect.bisect_right(block, changed.last, key=_first_line)
    while below < len(block) and not _starts_cleanly(block, below, lines):
        below += 1
    start = _first_line(block[above]) if above else top
    return _Cut(block[:above], block[below:], start, _first_line(block[below]) if below < len(block) else None)


def _first_line(statement: Any) -> int:
    decorators = getattr(statement, "decorator_list", None)
    return int(decorators[0].lineno if decorators else statement.lineno)


def _starts_cleanly(block: list[Any], index: int, lines: Sequence[str]) -> bool:
    """Whether the statement is the first thing on its line, and no line above leads into it."""
    number = _first_line(block[index])
    line, above = lines[number - 1], lines[number - 2]
    if getattr(block[index], "decorator_list", None):
        starts_line = line.lstrip().startswith("@")
    else:
        starts_line = not line[: block[index].col_offset].strip()
    return starts_line and number > block[index - 1].end_lineno and not above.endswith("\\") and "\f" not in line


def _text(lines: Sequence[str], start: int, end: int | None, line_above: str = "") -> str:
    """Some lines, on their own line numbers."""
    return (
        "\n" * (start - 1 - line_above.count("\n"))
        + line_above
        + "\n".join(lines[start - 1 : end - 1 if end else None])
        + "\n"
    )
