"""Where in a function an import goes: ahead of every use, and on as few other paths as can be."""

import ast
import bisect
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.code.syntax.imports import Import
from imagepatch.code.syntax.walk import Block, Definition, Position, blocks_of, end_position, first_line, position

Imports = dict[Import, list[ast.alias]]  # statements, each with some of its names
Needs = dict[ast.stmt, ast.Name]  # each statement that gets an import before it, with a use that needs it
CAUSE = "_import_error"  # what the guard around an import calls the exception

_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


class _Spot(NamedTuple):
    statement: ast.stmt
    conditional: bool  # some runs of the block don't get here


def _uses_in(block: Block, uses: Sequence[Position]) -> Sequence[Position]:
    start = (first_line(block[0]), 0) if isinstance(block[0], Definition) else position(block[0])
    return uses[bisect.bisect_left(uses, start) : bisect.bisect_right(uses, end_position(block[-1]))]


def statements_to_precede(block: Block, uses: Sequence[Position]) -> list[ast.stmt]:
    """The statements, at any depth of the block, that each need the import before them. `uses` is sorted."""
    return [spot.statement for spot in _spots(block, uses)]


def _spots(block: Block, uses: Sequence[Position]) -> list[_Spot]:
    spots: list[_Spot] = []
    after_exit = False
    for statement in block:
        if here := _uses_in([statement], uses):
            inner = _inner_spots(statement, here)
            if not inner:
                return [*spots, _Spot(statement, after_exit)]  # this one covers the rest of the block
            spots += inner
        after_exit = after_exit or any(isinstance(node, _EXITS) for node in ast.walk(statement))
    return spots


def _inner_spots(statement: ast.stmt, uses: Sequence[Position]) -> list[_Spot]:
    """Spots inside a compound statement, or none if the import belongs before it."""
    if isinstance(statement, Definition):
        return []
    blocks = blocks_of(statement)
    if sum(len(_uses_in(block, uses)) for block in blocks) < len(uses):
        return []  # the header needs it
    spots = []
    for block in blocks:
        for spot in _spots(block, uses):
            if spot.statement is block[0] and _is_elif(statement, block):
                return []  # nothing can stand before an `elif`
            spots.append(_Spot(spot.statement, conditional=spot.conditional or _is_branch(statement, block)))
    # Inside a `try`, a failed import could be swallowed; inside a loop it repeats. Only a condition is worth that.
    return spots if all(spot.conditional for spot in spots) else []


def _is_branch(statement: ast.stmt, block: Block) -> bool:
    handlers = getattr(statement, "handlers", ())  # of `try`, with `except` or with `except*`
    return isinstance(statement, ast.If | ast.Match) or any(block is handler.body for handler in handlers)


def _is_elif(statement: ast.stmt, block: Block) -> bool:
    first = block[0]
    return isinstance(statement, ast.If) and isinstance(first, ast.If) and first.col_offset == statement.col_offset
