"""Whether the new code of a `replace` or `text` step is at its site, or merely stands somewhere in the file.

It is at its site unless there is a rival: other code that may be the site, as upstream has changed it.
"""

import ast
from collections.abc import Iterator, Sequence

from imagepatch.code.contrast import contrast
from imagepatch.code.match.matcher import captures_of, same
from imagepatch.code.match.metavariables import hole_name
from imagepatch.code.match.near_miss import NearMiss
from imagepatch.code.match.pattern import Pattern, arguments_of
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.token_context import Extent
from imagepatch.code.syntax.walk import Block, Region, blocks_in, targets_of
from imagepatch.core.drift import Absent, Drift


def rival_found(source: Source, wanted: str, rival: Extent, done: Extent, *, is_pattern: bool) -> Absent:
    start, end = rival
    wanted, found = contrast(
        wanted, source.text[source.line_start(start) : source.line_end(end)], is_pattern=is_pattern
    )
    return Absent(
        f"`{wanted}`",
        f"none; the nearest is {found}; the new code, on line {source.line_of(done[0])}, may be in another place",
        line=source.line_of(start),
        fix="if that is the same code, update `find`",
        key="find",
        code="unproven",
    )


def rival_among(
    misses: Sequence[NearMiss], source: Source, done: Sequence[Extent], *, is_python: bool
) -> Extent | None:
    """A miss that lacks one of the old code's names is only its sibling, unless it is in another branch."""
    for miss in misses:
        if miss.has_all_names or (is_python and _is_in_another_block(source, miss.start, done)):
            return miss.start, miss.end
    return None


def _is_in_another_block(source: Source, offset: int, done: Sequence[Extent]) -> bool:
    try:
        blocks = list(blocks_in(source.tree))
    except Drift:
        return False

    def innermost(offset: int) -> Block | None:
        around = [block for block in blocks if source.start(block[0]) <= offset < source.end(block[-1])]
        return around[-1] if around else None

    return all(innermost(start) is not innermost(offset) for start, _ in done)


def changed_forms(source: Source, old: Pattern, new: Pattern, scope: Sequence[Region]) -> Iterator[Extent]:
    """Calls and assignments that have all that the step keeps of one of its own, whatever else they have."""
    kept = list(new.nodes())
    for ours in filter(None, map(_call_or_assignment, old.body)):
        if any(same(ours, node) for node in kept) and len(old.body) > 1:
            continue  # it only stands beside the change
        for region in scope:
            for node in ast.walk(region):
                if _is_form_of(ours, node, kept):
                    yield source.start(node), source.end(node)


def _call_or_assignment(statement: ast.stmt) -> ast.AST | None:
    node: ast.AST | None = statement
    while isinstance(node, ast.Expr | ast.Return | ast.Await):
        node = node.value
    if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
        return node.value
    return node if isinstance(node, ast.Call | ast.Assign | ast.AnnAssign) else None


def _is_form_of(ours: ast.AST, node: ast.AST, kept: Sequence[ast.AST]) -> bool:
    if isinstance(ours, ast.Assign | ast.AnnAssign) and isinstance(node, ast.Assign | ast.AnnAssign):
        return not hole_name(targets_of(ours)[0]) and _matches(targets_of(ours)[0], targets_of(node)[0])
    if not isinstance(ours, ast.Call) or not isinstance(node, ast.Call):
        return False
    if hole_name(ours.func) or not _matches(ours.func, node.func):
        return False
    # A variable may have been renamed, but a string tells one call of a callee from the others.
    labels = [item for item in arguments_of(ours) if _is_string(item)]
    kept_labels = [label for label in labels if any(same(label, other) for other in kept)]
    return all(any(same(label, item) for item in ast.walk(node)) for label in kept_labels)


def _is_string(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _matches(pattern: ast.AST, node: ast.AST) -> bool:
    return captures_of([pattern], [node]) is not None
