"""Chooses the patterns by which a step finds the statements around an edit."""

import ast

from imagepatch.authoring.derive.as_patterns import patterns_for
from imagepatch.code.match.anchors import find_anchors, find_by_header
from imagepatch.code.match.pattern import Pattern, PatternError
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import regions


def anchor_for(source: Source, statement: ast.stmt, scopes: tuple[str, ...]) -> str:
    """The pattern that says least, and still fits only this statement. If none does, the one that says most."""
    scope = regions(source, [".".join(scopes)] if scopes else [])
    patterns = list(patterns_for(statement))
    for written in patterns:
        try:
            pattern = Pattern(written)
        except PatternError:
            continue
        if len(find_by_header(source, pattern, scope) or find_anchors(source, pattern, scope)) == 1:
            return written
    return patterns[-1]
