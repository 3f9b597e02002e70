"""The differences between two syntax trees, each as small as a statement or a statement's header."""

import ast
import copy
import difflib
from collections.abc import Iterator
from typing import Any, NamedTuple

from imagepatch.source.match import same
from imagepatch.source.walk import Block, Definition, blocks_of

_BLOCKS = ("body", "orelse", "finalbody")


class Difference(NamedTuple):
    """`block[start:end]` becomes `new`. With `header_only`, one compound statement keeps its blocks."""

    scopes: tuple[str, ...]  # the names of the definitions around it
    block: Block
    start: int
    end: int
    new: Block
    header_only: bool = False

    @property
    def old(self) -> Block:
        return self.block[self.start : self.end]

    def carry_out(self) -> None:
        """Change the old tree, to give what a step must turn it into."""
        if self.header_only:
            old = self.block[self.start]
            self.block[self.start] = with_blocks(self.new[0], iter(blocks_of(old)))
        else:
            self.block[self.start : self.end] = self.new


def with_blocks(statement: Any, blocks: Iterator[Block]) -> Any:
    """A copy whose blocks, in source order, come from `blocks`."""
    made = copy.copy(statement)
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        if value := getattr(made, field, None):
            setattr(
                made, field, next(blocks) if field in _BLOCKS else [with_blocks(clause, blocks) for clause in value]
            )
    return made


def header(statement: ast.stmt, filler: str = "_") -> Any:
    return with_blocks(statement, iter(lambda: [ast.Expr(ast.Name(filler))], None))


def _alike(old: ast.stmt, new: ast.stmt) -> bool:
    shaped = type(old) is type(new) and len(blocks_of(old)) == len(blocks_of(new))
    return shaped and getattr(old, "name", None) == getattr(new, "name", None)


def first_difference(old: Block, new: Block, scopes: tuple[str, ...] = ()) -> Difference | None:
    def keys(block: Block) -> list[str]:
        return [f"{type(s)} {s.name}" if isinstance(s, Definition) else ast.dump(header(s)) for s in block]

    for tag, i, j, k, m in difflib.SequenceMatcher(None, keys(old), keys(new), autojunk=False).get_opcodes():
        pairs = list(zip(old[i:j], new[k:m], strict=False))
        if tag != "equal" and not (j - i == m - k and all(_alike(*pair) for pair in pairs)):
            return Difference(scopes, old, i, j, new[k:m])
        for index, (before, after) in enumerate(pairs, i):
            if not same(header(before), header(after)):
                return Difference(scopes, old, index, index + 1, [after], header_only=bool(blocks_of(before)))
            inner = (*scopes, before.name) if isinstance(before, Definition) else scopes
            for blocks in zip(blocks_of(before), blocks_of(after), strict=True):
                if found := first_difference(*blocks, inner):
                    return found
    return None


def narrowing(old: Any, new: Any) -> list[tuple[Any, Any]]:
    """Pairs of nodes, each inside the last, for as long as just one child differs."""
    pairs = [(old, new)]
    while type(old) is type(new):
        before, after = list(ast.iter_child_nodes(old)), list(ast.iter_child_nodes(new))
        differing = [pair for pair in zip(before, after, strict=False) if not same(*pair)]
        if len(before) != len(after) or len(differing) != 1:
            break
        old, new = differing[0]
        pairs.append((old, new))
    return pairs
