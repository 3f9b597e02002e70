"""Parses a very large module in half the memory. The tree is the one that `ast.parse` gives.

Python's parser holds about forty bytes for each byte of source until it is done, so it gets a piece at a time.
"""

import ast
import functools
import re
from collections.abc import Callable
from typing import Any

LARGE = 300_000  # characters
_PIECE = 20_000
_INDENT = "    "
_STATEMENT_START = re.compile(rf"^((?!(else|elif|except|finally)\b)[A-Za-z_@]|{_INDENT}(def |@))", re.MULTILINE)
_SCAFFOLD = "class _:\n"  # for a piece that starts among a class's methods
_Parse = Callable[[str], ast.Module]


def parse_in_pieces(text: str, parse: _Parse) -> ast.Module:
    """The text has plain newlines. Raises SyntaxError."""
    body: list[ast.stmt] = []
    start = lines_above = 0
    size = _PIECE
    while start < len(text):
        following = _STATEMENT_START.search(text, start + size)
        end = following.start() if following else len(text)
        scaffold = _SCAFFOLD if start and text.startswith(_INDENT, start) else ""
        piece = _whole_statements(scaffold + text[start:end], parse, ends_in_class=text.startswith(_INDENT, end))
        if not piece and not following:
            return parse(text)  # for the error, with its right line
        if not piece:
            size *= 2
            continue
        _move_and_shrink(piece, lines_above - scaffold.count("\n"))
        if scaffold:
            _continue_class(body[-1], piece.body.pop(0))
        body += piece.body
        lines_above += text.count("\n", start, end)
        start, size = end, _PIECE
    return ast.Module(body, [])


def _whole_statements(text: str, parse: _Parse, *, ends_in_class: bool) -> ast.Module | None:
    """None if the text was cut within a statement, such as a long string or a function."""
    try:
        piece = parse(text)
    except SyntaxError:
        return None
    if not ends_in_class:
        return piece
    last = piece.body[-1] if piece.body else None
    if not isinstance(last, ast.ClassDef):
        return None
    first = last.body[0]
    is_indented_alike = text.split("\n")[first.lineno - 1][: first.col_offset] == _INDENT
    return piece if is_indented_alike else None


def _continue_class(owner: Any, rest: Any) -> None:
    owner.body += rest.body
    owner.end_lineno, owner.end_col_offset = rest.end_lineno, rest.end_col_offset


def _move_and_shrink(piece: ast.Module, lines_above: int) -> None:
    """Each node comes with a whole dictionary, and with number objects of its own. Here nodes share both (PEP 412)."""
    moved = functools.cache(lambda line: line + lines_above)
    for node in ast.walk(piece):
        if not hasattr(node, "lineno"):
            continue
        holder = _holder_for(type(node).__name__)()
        for name, value in vars(node).items():
            setattr(holder, name, moved(value) if name in ("lineno", "end_lineno") else value)
        node.__dict__ = vars(holder)


@functools.cache
def _holder_for(kind: str) -> type:
    """The instances of a plain class share the keys of their dictionaries."""
    return type(kind, (), {})
