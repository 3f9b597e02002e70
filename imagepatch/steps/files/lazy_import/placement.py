"""Where in a function an import goes: ahead of every use, and on as few other paths as can be."""

import ast
from collections.abc import Collection
from typing import NamedTuple

from imagepatch.source.walk import Block, Definition, blocks_of, end_position, first_line, position

Position = tuple[int, int]
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


class _Spot(NamedTuple):
    statement: ast.stmt
    conditional: bool  # some runs of the block don't get here


def _holds(statement: ast.stmt, use: Position) -> bool:
    start = (first_line(statement), 0) if isinstance(statement, Definition) else position(statement)
    return start <= use <= end_position(statement)


def statements_to_precede(block: Block, uses: Collection[Position]) -> list[ast.stmt]:
    return [spot.statement for spot in _spots(block, uses)]


def _spots(block: Block, uses: Collection[Position]) -> list[_Spot]:
    spots: list[_Spot] = []
    after_exit = False
    for statement in block:
        if here := [use for use in uses if _holds(statement, use)]:
            inner = _inner_spots(statement, here)
            if not inner:
                return [*spots, _Spot(statement, after_exit)]  # this one covers the rest of the block
            spots += inner
        after_exit = after_exit or any(isinstance(node, _EXITS) for node in ast.walk(statement))
    return spots


def _inner_spots(statement: ast.stmt, uses: list[Position]) -> list[_Spot]:
    """Spots inside a compound statement, or none if the import belongs before it."""
    blocks = [] if isinstance(statement, Definition) else blocks_of(statement)
    if not all(any(_holds(inner, use) for block in blocks for inner in block) for use in uses):
        return []
    spots = []
    for block in blocks:
        inner = _spots(block, uses)
        if _is_elif(statement, block) and any(spot.statement is block[0] for spot in inner):
            return []  # nothing can stand before an `elif`
        branch = isinstance(statement, ast.If | ast.Match) or any(
            block is h.body for h in getattr(statement, "handlers", ())
        )
        spots += [_Spot(spot.statement, spot.conditional or branch) for spot in inner]
    # Inside a `try`, a failed import could be swallowed; inside a loop it repeats. Only a condition is worth that.
    return spots if all(spot.conditional for spot in spots) else []


def _is_elif(statement: ast.stmt, block: Block) -> bool:
    return (
        isinstance(statement, ast.If) and isinstance(block[0], ast.If) and block[0].col_offset == statement.col_offset
    )
