"""Finds the statements that a pattern points at, for a step that leaves them as they are."""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any

from imagepatch.code.match.matcher import Match, captures_of, find, is_of_kind
from imagepatch.code.match.metavariables import ANONYMOUS, run_name
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.syntax.extra_nodes import is_elif
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Region, ancestors, blocks_of, nodes_on

# What a header alone says nothing about.
_BEYOND_THE_HEADER = ("bases", "keywords", "orelse", "finalbody")


def find_anchors(source: Source, pattern: Pattern, scope: Sequence[Region]) -> list[Match]:
    """Exact matches, or else those by header."""
    return find(source, pattern, scope, statements=False) or find_by_header(source, pattern, scope)


def find_by_header(source: Source, pattern: Pattern, scope: Sequence[Region]) -> list[Match]:
    """`class Pool: $$$_` finds that class whatever its bases, and `if x: $$$_` that `if` with any `else`.

    A `from` import finds one with more names too. Nothing if the pattern is more than such a header.
    """
    if not _is_header(pattern):
        return []
    (wanted,) = pattern.body
    found = {}
    for statement in _statements_like(source, pattern, scope):
        captures = captures_of([wanted], [_as_far_as(wanted, statement)])
        if captures is not None:
            found[statement] = Match([statement], captures, source.start(statement), source.end(statement))
    return sorted(found.values(), key=lambda match: match.start)


def _is_header(pattern: Pattern) -> bool:
    if pattern.family or len(pattern.body) != 1:
        return False
    if isinstance(pattern.body[0], ast.ImportFrom):
        return True
    blocks = blocks_of(pattern.body[0])
    return bool(blocks) and all(len(block) == 1 and run_name(block[0]) == ANONYMOUS for block in blocks)


def _statements_like(source: Source, pattern: Pattern, scope: Sequence[Region]) -> Iterator[ast.AST]:
    lines = source.lines_with(pattern.words[0]) if pattern.words else None
    for region in scope:
        for node in nodes_on(region, lines):
            if node is not region and is_of_kind(node, pattern.body[0]) and not is_elif(source, node):
                yield node


def _as_far_as(wanted: ast.AST, statement: ast.AST) -> ast.AST:
    """A copy of the statement without the parts that the pattern leaves out."""
    trimmed = copy.copy(statement)
    if isinstance(wanted, ast.ImportFrom) and isinstance(trimmed, ast.ImportFrom):
        trimmed.names = [alias for alias in trimmed.names if any(alias.name == own.name for own in wanted.names)]
    for field in _BEYOND_THE_HEADER:
        if hasattr(wanted, field) and not getattr(wanted, field):
            setattr(trimmed, field, getattr(wanted, field))
    return trimmed


def statements_of(source: Source, match: Match) -> tuple[ast.stmt, ast.stmt]:
    """The first and last statement of a match; for an expression, the statement that holds it."""
    first: Any = match.nodes[0]
    if isinstance(first, ast.stmt):
        return first, match.nodes[-1]
    chain = ancestors(source.tree, first)
    statements = [node for node in chain if isinstance(node, ast.stmt) and not is_elif(source, node)]
    innermost = statements[-1]
    return innermost, innermost
