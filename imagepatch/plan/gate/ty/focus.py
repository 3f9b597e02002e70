"""Spares ty the code that the edits can't have broken. It always checks a file whole, which takes most of a run."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.index.code import Code
from imagepatch.code.syntax.walk import Function, first_line, last_line, nodes_on
from imagepatch.plan.gate.revision import Revision

_WORD = re.compile(r"\w+")
_SETS_ATTRIBUTE = re.compile(r"\b(self|cls)\.\w+[^(\n]*(?<![=!<>])=(?!=)|\b(as|for) (self|cls)\.")
_ANY_RESULT = "return eval('')"


class _Reach(NamedTuple):
    used: set[str]  # the words of the edited functions, and the names of their classes and bases
    results: set[str]  # the edited functions whose result ty infers from their code


def only_swaps_arguments(revision: Revision) -> bool:
    """Whether one literal has taken the place of another as a call's keyword argument, and that is all."""
    if not revision.old or not revision.new or not revision.added:
        return False
    old = _without_literal_arguments(revision.old, revision.removed)
    return old == _without_literal_arguments(revision.new, revision.added)


def _without_literal_arguments(code: Code, lines: list[int]) -> list[str]:
    source = code.source
    values = [node.value for node in nodes_on(code.tree, lines) if isinstance(node, ast.keyword)]
    extents = sorted((source.start(value), source.end(value)) for value in values if isinstance(value, ast.Constant))
    edges = [0, *(offset for extent in extents for offset in extent), len(source.text)]
    return [source.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def without_bystanders(revisions: Sequence[Revision]) -> dict[str, tuple[bytes, bytes]]:
    """Both sides of each file whose edits are all inside functions, with the unrelated functions emptied.

    This is only right if no name has changed its shape. Every line that stays keeps its number.
    """
    reach = _Reach(used=set(), results=set())
    for revision in revisions:
        _extend(reach, revision)
    focused = {}
    for revision in revisions:
        if revision.old and revision.new and _is_inside_functions(revision):
            focused[revision.path] = (_emptied(revision.old, reach), _emptied(revision.new, reach))
    return focused


def _extend(reach: _Reach, revision: Revision) -> None:
    if not revision.new:
        return
    source = revision.new.source
    for line in revision.added:
        reach.used.update(_WORD.findall(source.line(line)))
    for name, scope in revision.new_scopes.items():
        if isinstance(scope, ast.ClassDef):
            reach.used.update(_WORD.findall(" ".join([name, *map(ast.unparse, scope.bases)])))
        elif isinstance(scope, Function):
            reach.used.update(_WORD.findall(source.segment(scope)))
            if not scope.returns and scope.name != "__init__":
                reach.results.add(scope.name)


def _is_inside_functions(revision: Revision) -> bool:
    for scopes, lines in ((revision.old_scopes, revision.removed), (revision.new_scopes, revision.added)):
        functions = [scope for scope in scopes.values() if isinstance(scope, Function)]
        inside = {line for each in functions for line in range(each.lineno + 1, last_line(each) + 1)}
        if not inside.issuperset(lines):
            return False
    return True


def _emptied(code: Code, reach: _Reach) -> bytes:
    source = code.source
    pieces, done = [], 0
    for owner, function in _outermost_functions(code.tree):
        first = function.body[0]
        start, end = source.start(first), source.end(function)
        if first_line(first) == first.lineno and not _matters(owner, function.name, source.text[start:end], reach):
            pieces += [source.text[done:start], _ANY_RESULT, "\n" * (source.line_of(end) - source.line_of(start))]
            done = end
    return "".join([*pieces, source.text[done:]]).encode(source.encoding)


def _matters(owner: str, name: str, body: str, reach: _Reach) -> bool:
    """Whether it uses an edited function's result, or gives the edited code a result, an attribute or a global."""
    if "global " in body or not reach.results.isdisjoint(_WORD.findall(body)):
        return True
    if owner and owner not in reach.used:
        return False
    return name in reach.used or bool(_SETS_ATTRIBUTE.search(body))


def _outermost_functions(scope: ast.Module | ast.ClassDef) -> Iterator[tuple[str, Function]]:
    """Each with the name of its class."""
    for statement in scope.body:
        if isinstance(statement, ast.ClassDef):
            yield from _outermost_functions(statement)
        elif isinstance(statement, Function):
            yield getattr(scope, "name", ""), statement
