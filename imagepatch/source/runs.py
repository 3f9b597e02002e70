"""Fills a `$$$` hole among arguments or elements, and mends the commas around it."""

import ast
import re
from typing import Any

from imagepatch.source.layout import moved
from imagepatch.source.match import Capture, Captures
from imagepatch.source.pattern import HOLE, arguments_of
from imagepatch.source.text import COMMENT_AFTER, INERT, Edit, Source

_PUNCTUATION = re.compile(rf"{INERT}|[(),\[\]{{}}]", re.DOTALL)


def fill_run(source: Source, captures: Captures, template: Source, hole: re.Match[str]) -> Edit | None:
    """None if what was captured can't stand there."""
    capture, text, (start, end) = captures[hole[2]], template.text, hole.span()
    start -= 2 * text.endswith("**", 0, start)
    if not capture.items:
        return _nothing(text, start, end, captures)
    alone = text[start - 1] in "([{" and text[end] in ")]}"
    if isinstance(capture.items[0], ast.stmt) or (isinstance(capture.items[0], ast.arguments) and not alone):
        return None
    begin, finish, comma_at = _span(source, capture)
    indent = template.indent_at(start)
    if alone:
        return Edit(start, end, moved(source, begin, finish, capture.items, indent))
    code, last = moved(source, begin, comma_at, capture.items, indent).lstrip(" \t"), capture.items[-1]
    if comment := re.search(r"[ \t]*#[^\r\n]*", source.text[comma_at:finish]):  # the comma must come before it
        rest = text[end:].lstrip().removeprefix(",").lstrip()
        inner = indent + source.indent_at(source.start(last))[len(source.indent_at(begin)) :]
        return Edit(start, len(text) - len(rest), f"{code},{comment.group()}\n{inner}")
    return Edit(start, end, code if "#" in source.text[source.end(last) : comma_at] else code.rstrip())


def _nothing(text: str, start: int, end: int, captures: Captures) -> Edit:
    """An empty run takes one comma with it."""
    if comma := re.match(r"\s*,\s*(?![\s)\]}])", text[end:]):
        return Edit(start, end + comma.end(), "")
    before = text[:start].rstrip()
    neighbour = re.search(rf"{HOLE.pattern}\s*,$", before)
    taken = neighbour and neighbour[2] in captures and not captures[neighbour[2]].items
    if before.endswith(",") and not taken:
        return Edit(len(before) - 1, end, "")
    comma = re.match(r"\s*,", text[end:])
    return Edit(start, end + (comma.end() if comma else 0), "")


def _span(source: Source, capture: Capture) -> tuple[int, int, int]:
    """Where a run's text begins and ends, with its parentheses and comments, and where its last comma is."""
    owner: Any = capture.owner
    if isinstance(owner, ast.FunctionDef | ast.AsyncFunctionDef):
        opening = source.text.index("(", source.offset(owner.lineno, owner.col_offset))
        closing = _closing_bracket(source, opening)
        return opening + 1, closing, closing
    siblings = arguments_of(owner) if isinstance(owner, ast.Call) else owner.elts
    first, last = siblings.index(capture.items[0]), siblings.index(capture.items[-1])
    if isinstance(owner, ast.Call):
        opening = _next_mark(source, "(", source.end(owner.func), source.end(owner))
    else:
        opening = source.start(owner) if source.start(owner) < source.start(siblings[0]) else -1
    if opening < 0 or opening == source.start(siblings[0]):  # a bare tuple, or a generator as the only argument
        return source.start(siblings[first]), source.end(siblings[last]), source.end(siblings[last])
    closing = source.end(owner) - 1
    begin = _next_mark(source, ",", source.end(siblings[first - 1]), closing) if first else opening
    comma = _next_mark(source, ",", source.end(siblings[last]), closing)
    if last + 1 == len(siblings):
        return begin + 1, closing, comma if comma >= 0 else closing
    comment = COMMENT_AFTER.match(source.text, comma)
    return begin + 1, source.next_line(comma) if comment else comma, comma


def _next_mark(source: Source, mark: str, start: int, end: int) -> int:
    return next((m.start() for m in _PUNCTUATION.finditer(source.text, start, end) if m.group() == mark), -1)


def _closing_bracket(source: Source, opening: int) -> int:
    depth = 0
    for token in _PUNCTUATION.finditer(source.text, opening):
        depth += (token.group() in ("(", "[", "{")) - (token.group() in (")", "]", "}"))
        if depth == 0:
            return token.start()
    raise AssertionError("parsed code has balanced brackets")
