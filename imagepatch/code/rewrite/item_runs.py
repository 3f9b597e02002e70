"""Fills a `$$$` metavariable among arguments, elements or entries, or takes it out if it has captured nothing."""

import ast
import re
from typing import Any, NamedTuple

from imagepatch.code.match.matcher import Capture, Captures
from imagepatch.code.match.metavariables import METAVARIABLE, run_name
from imagepatch.code.rewrite.items import Container, comma_list_of, is_bare, items_of
from imagepatch.code.rewrite.layout import moved
from imagepatch.code.syntax.text import COMMENT_AFTER, Edit, Source
from imagepatch.code.syntax.walk import Function

_COMMENT = r"[ \t]*#[^\r\n]*"


class _Span(NamedTuple):
    """A run's text in the source, with its parentheses and comments."""

    start: int
    end: int
    last_comma: int  # `end`, if no comma follows the last item


def without_empty_runs(template: Source, captures: Captures) -> Source:
    empty = {name for name, capture in captures.items() if not capture.items}
    if not empty:
        return template
    edits = []
    for node in ast.walk(template.tree):
        if isinstance(node, Container | ast.ClassDef):
            indexes = [index for index, item in enumerate(items_of(node)) if run_name(item) in empty]
            if indexes:
                edits += comma_list_of(template, node).removed(indexes, is_tuple=isinstance(node, ast.Tuple))
    return template.edited(edits)


def lone_runs(code: str) -> set[str]:
    """The runs that are all that stands between a pair of brackets. They bring their list's whole layout along."""
    return {match["name"] for match in re.finditer(rf"[(\[{{](?:\*\*)?{METAVARIABLE.pattern}[)\]}}]", code)}


def fill_run(
    source: Source, capture: Capture, template: Source, metavariable: re.Match[str], *, is_lone: bool
) -> Edit | None:
    """None if what was captured can't stand there."""
    text = template.text
    start, end = metavariable.span()
    if text.endswith("**", 0, start):  # a metavariable in a dict, or after a keyword, was given these
        start -= len("**")
    fills_the_brackets = is_lone and text[start - 1] in "([{" and text[end] in ")]}"
    is_parameters = isinstance(capture.items[0], ast.arguments)
    if capture.has_statements or (is_parameters and not fills_the_brackets):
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


def _span(source: Source, capture: Capture) -> _Span:
    owner: Any = capture.owner
    first, last = capture.items[0], capture.items[-1]
    if is_bare(source, owner):
        return _Span(source.start(first), source.end(last), last_comma=source.end(last))
    commas = comma_list_of(source, owner)
    if isinstance(owner, Function):
        return _Span(commas.start, commas.end, last_comma=commas.end)
    index = items_of(owner).index(first)
    start = commas.pieces[index - 1].end_with_comma if index else commas.start
    if index and source.line_of(start) == source.line_of(commas.pieces[index].start):
        start = commas.pieces[index].start  # the space after a comma is no part of the run
    last_piece = commas.pieces[index + len(capture.items) - 1]
    comma = last_piece.comma or commas.end
    if last_piece is commas.pieces[-1]:
        return _Span(start, commas.end, last_comma=comma)
    if COMMENT_AFTER.match(source.text, comma):
        return _Span(start, source.next_line(comma), last_comma=comma)
    return _Span(start, comma, last_comma=comma)
