"""Fills a `$$$` metavariable among arguments, elements or entries, and mends the commas around it."""

import ast
import re
from typing import Any, NamedTuple

from imagepatch.code.match.matcher import Capture, Captures
from imagepatch.code.match.metavariables import METAVARIABLE
from imagepatch.code.match.pattern import item_lists
from imagepatch.code.rewrite.layout import moved
from imagepatch.code.syntax.text import COMMENT_AFTER, INERT, Edit, Source
from imagepatch.code.syntax.walk import Function

_OPENING = ("(", "[", "{")
_CLOSING = (")", "]", "}")
# Brackets and commas. Strings and comments are matched only to step over those that they hold.
_PUNCTUATION = re.compile(rf"{INERT}|[(),\[\]{{}}]", re.DOTALL)
_COMMENT = r"[ \t]*#[^\r\n]*"
_COMMA_BEFORE_AN_ITEM = r"\s*,\s*(?![\s)\]}])"


class _Span(NamedTuple):
    """A run's text in the source, with its parentheses and comments."""

    start: int
    end: int
    last_comma: int  # `end`, if no comma follows the last item


def fill_run(source: Source, captures: Captures, template: Source, metavariable: re.Match[str]) -> Edit | None:
    """None if what was captured can't stand there."""
    capture = captures[metavariable["name"]]
    text = template.text
    start, end = metavariable.span()
    if text.endswith("**", 0, start):  # a metavariable in a dict, or after a keyword, was given these
        start -= len("**")
    if not capture.items:
        return _remove_metavariable(text, start, end, captures)
    fills_the_brackets = text[start - 1] in _OPENING and text[end] in _CLOSING
    holds_parameters = isinstance(capture.items[0], ast.arguments)
    if capture.holds_statements or (holds_parameters and not fills_the_brackets):
        return None
    span = _span(source, capture)
    indent = template.indent_at(start)
    if fills_the_brackets:
        return Edit(start, end, moved(source, span.start, span.end, capture.items, indent))

    last_item = capture.items[-1]
    code = moved(source, span.start, span.last_comma, capture.items, indent).lstrip(" \t")
    comment = re.search(_COMMENT, source.text[span.last_comma : span.end])
    if comment:
        # The template's comma must come before the comment, and what follows it goes on a new line.
        following = text[end:].lstrip().removeprefix(",").lstrip()
        extra_indent = source.indent_at(source.start(last_item))[len(source.indent_at(span.start)) :]
        return Edit(start, len(text) - len(following), f"{code},{comment.group()}\n{indent}{extra_indent}")
    ends_in_comment = "#" in source.text[source.end(last_item) : span.last_comma]
    return Edit(start, end, code if ends_in_comment else code.rstrip())


def _remove_metavariable(text: str, start: int, end: int, captures: Captures) -> Edit:
    """An empty run takes one comma with it."""
    if comma := re.match(_COMMA_BEFORE_AN_ITEM, text[end:]):
        return Edit(start, end + comma.end(), "")
    before = text[:start].rstrip()
    if before.endswith(",") and not _ends_with_empty_run(before, captures):
        return Edit(len(before) - len(","), end, "")
    if trailing_comma := re.match(r"\s*,", text[end:]):
        return Edit(start, end + trailing_comma.end(), "")
    return Edit(start, end, "")


def _ends_with_empty_run(text: str, captures: Captures) -> bool:
    """If so, that run takes the comma at the end of the text."""
    metavariable = re.search(rf"{METAVARIABLE.pattern}\s*,$", text)
    if not metavariable or metavariable["name"] not in captures:
        return False
    return not captures[metavariable["name"]].items


def _span(source: Source, capture: Capture) -> _Span:
    owner: Any = capture.owner
    if isinstance(owner, Function):
        return _parameters_span(source, owner)
    siblings = item_lists(owner)[0]
    first, last = capture.items[0], capture.items[-1]
    opening = opening_bracket(source, owner, siblings[0])
    if opening is None:
        return _Span(source.start(first), source.end(last), last_comma=source.end(last))
    closing = closing_bracket(source, opening) if isinstance(owner, ast.ClassDef) else source.end(owner) - 1
    if first is siblings[0]:
        mark_before = opening
    else:
        previous = siblings[siblings.index(first) - 1]
        mark_before = _find_mark(source, ",", source.end(previous), closing)
    start = mark_before + 1
    comma = _find_mark(source, ",", source.end(last), closing)
    if last is siblings[-1]:
        return _Span(start, closing, last_comma=comma)
    if COMMENT_AFTER.match(source.text, comma):
        return _Span(start, source.next_line(comma), last_comma=comma)
    return _Span(start, comma, last_comma=comma)


def _parameters_span(source: Source, function: Function) -> _Span:
    opening = source.text.index("(", source.offset(function.lineno, function.col_offset))
    closing = closing_bracket(source, opening)
    return _Span(opening + 1, closing, last_comma=closing)


def opening_bracket(source: Source, owner: ast.AST, first_item: ast.AST) -> int | None:
    """None if the items have no brackets of their own: in a bare tuple, or a generator as the only argument."""
    if isinstance(owner, ast.Call):
        opening = _find_mark(source, "(", source.end(owner.func), source.end(owner))
    elif isinstance(owner, ast.ClassDef):
        opening = _find_mark(source, "(", source.offset(owner.lineno, owner.col_offset), source.end(owner))
    else:
        opening = source.start(owner)
    return opening if opening < source.start(first_item) else None


def _find_mark(source: Source, mark: str, start: int, end: int) -> int:
    """Where the first such bracket or comma is, or `end` if there is none."""
    for token in _PUNCTUATION.finditer(source.text, start, end):
        if token.group() == mark:
            return token.start()
    return end


def closing_bracket(source: Source, opening: int) -> int:
    depth = 0
    for token in _PUNCTUATION.finditer(source.text, opening):
        if token.group() in _OPENING:
            depth += 1
        elif token.group() in _CLOSING:
            depth -= 1
        if depth == 0:
            return token.start()
    raise AssertionError("parsed code has balanced brackets")
