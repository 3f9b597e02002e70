"""The differences between two syntax trees, each as small as a statement or a statement's header."""

import ast
import copy
import difflib
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from imagepatch.source.match import same
from imagepatch.source.walk import Block, Definition, blocks_of

_COMPOUND_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")  # in source order
_CLAUSE_FIELDS = ("handlers", "cases")  # these hold clauses, each with a block of its own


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
    for field in _COMPOUND_FIELDS:
        value = getattr(made, field, None)
        if not value:
            continue
        if field in _CLAUSE_FIELDS:
            setattr(made, field, [with_blocks(clause, blocks) for clause in value])
        else:
            setattr(made, field, next(blocks))
    return made


def header(statement: ast.stmt, filler: str = "_") -> Any:
    """A copy in which each block is just the name `filler`."""
    block: Block = [ast.Expr(ast.Name(filler))]
    return with_blocks(statement, itertools.repeat(block))


def _key(statement: ast.stmt) -> str:
    """What statements are lined up by: a definition's name, and any other statement's header."""
    if isinstance(statement, Definition):
        return f"{type(statement)} {statement.name}"
    return ast.dump(header(statement))


def _alike(old: ast.stmt, new: ast.stmt) -> bool:
    if type(old) is not type(new) or len(blocks_of(old)) != len(blocks_of(new)):
        return False
    return getattr(old, "name", None) == getattr(new, "name", None)


def _pair_up(old: Block, new: Block) -> bool:
    """Whether each old statement can be seen as edited into the new one at its place."""
    return len(old) == len(new) and all(_alike(before, after) for before, after in zip(old, new, strict=True))


def first_difference(old: Block, new: Block, scopes: tuple[str, ...] = ()) -> Difference | None:
    old_keys = [_key(statement) for statement in old]
    new_keys = [_key(statement) for statement in new]
    matcher = difflib.SequenceMatcher(None, old_keys, new_keys, autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        replacement = new[new_start:new_end]
        if tag != "equal" and not _pair_up(old[start:end], replacement):
            return Difference(scopes=scopes, block=old, start=start, end=end, new=replacement)
        for index, after in enumerate(replacement, start):
            if found := _difference_in_statement(old, index, after, scopes):
                return found
    return None


def _difference_in_statement(block: Block, index: int, after: ast.stmt, scopes: tuple[str, ...]) -> Difference | None:
    before = block[index]
    if not same(header(before), header(after)):
        is_compound = bool(blocks_of(before))
        return Difference(scopes=scopes, block=block, start=index, end=index + 1, new=[after], header_only=is_compound)
    if isinstance(before, Definition):
        scopes = (*scopes, before.name)
    for old, new in zip(blocks_of(before), blocks_of(after), strict=True):
        if found := first_difference(old, new, scopes):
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
