"""A gap between statements, and copies of some code that stand beyond it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.code.match.matcher import Captures, statements_at
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.syntax.walk import Block, blocks_in


@dataclass(frozen=True)
class Slot:
    """The gap before `block[index]`. The code leans on the statement above the gap, or on the one below."""

    block: Block
    index: int
    leans_up: bool
    captures: Captures

    @property
    def neighbour(self) -> ast.stmt | None:
        """The statement that the code leans on. An empty module has none."""
        if not self.block:
            return None
        follows_it = self.leans_up and self.index > 0
        return self.block[self.index - 1] if follows_it else self.block[self.index]


class Copy(NamedTuple):
    statement: ast.stmt  # its first
    between: Block  # the statements between it and the slot
    is_nested: bool  # in a block inside the slot's


def copies_beyond(code: Pattern, slot: Slot, *, goes_down: bool) -> Iterator[Copy]:
    """On one side of the slot, in its block and in the blocks inside that."""
    block = slot.block
    indexes = range(slot.index, len(block)) if goes_down else range(slot.index)
    for index in indexes:
        length = statements_at(code, block, index, slot.captures)
        between = block[slot.index : index] if goes_down else block[index + (length or 1) : slot.index]
        if length:
            yield Copy(block[index], between, is_nested=False)
        elif not isinstance(block[index], ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for statement in _nested_copies(code, block[index], slot.captures):
                yield Copy(statement, between, is_nested=True)


def _nested_copies(code: Pattern, statement: ast.stmt, captures: Captures) -> Iterator[ast.stmt]:
    for block in blocks_in(statement, into_definitions=False):
        yield from (inner for index, inner in enumerate(block) if statements_at(code, block, index, captures))
