"""The differences between two modules, each about as large as what one step does."""

import ast
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any, Literal, NamedTuple

from imagepatch.code.align.pairing import heir_of, pair_statements
from imagepatch.code.align.sequences import matches
from imagepatch.code.align.syntax_keys import head_key, key_of, words_of
from imagepatch.code.match.matcher import same
from imagepatch.code.syntax.extra_nodes import Clause, clauses_of
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Block, Definition, blocks_in, blocks_of


class Difference(NamedTuple):
    """`block[start:end]` becomes `new`. The block may be a chain of clauses.

    In an `edit` or a `rename`, one statement stays, and keeps its blocks. In a `wrap`, the old statements live on as
    `inner`, somewhere inside the one that is new.
    """

    kind: Literal["run", "edit", "rename", "wrap"]
    scopes: tuple[str, ...]  # the names of the definitions around it
    owner: ast.AST  # of the block
    block: Block
    start: int
    end: int
    new: Block
    inner: Block = []  # noqa: RUF012 - never changed

    @property
    def old(self) -> Block:
        return self.block[self.start : self.end]

    @property
    def above(self) -> ast.stmt | None:
        return self.block[self.start - 1] if self.start else None

    @property
    def below(self) -> ast.stmt | None:
        return self.block[self.end] if self.end < len(self.block) else None

    @property
    def signature(self) -> Hashable:
        """The same for as long as this very difference remains, whatever else is changed."""
        keys = map(key_of if self.kind == "run" else head_key, [*self.old, *self.new])
        return (self.kind, self.scopes, len(self.old), *keys)


class Pair(NamedTuple):
    """The indexes of one statement before and after. The weight is how many of its words have stayed."""

    old: int
    new: int
    weight: int = 0


class _Place(NamedTuple):
    """A block of the old module."""

    scopes: tuple[str, ...]
    owner: ast.AST
    block: Block

    def difference(self, kind: Any, start: int, end: int, new: Block) -> Difference:
        return Difference(kind, self.scopes, self.owner, self.block, start=start, end=end, new=new)


def differences(old: Source, new: Source) -> list[Difference]:
    """In source order."""
    return list(_Comparison(old, new).blocks(_Place((), old.tree, old.tree.body), new.tree.body))


class _Comparison:
    def __init__(self, old: Source, new: Source) -> None:
        self._old, self._new = old, new

    def blocks(self, place: _Place, new: Block) -> Iterator[Difference]:
        if renamed := self._renamed(place, new):
            yield renamed  # the rest of the block lines up only once that is done
            return
        yield from self._around(place, range(len(place.block)), new, _same_heads(place.block, new), exact=True)

    def _around(self, place: _Place, old: range, new: Block, pairs: list[Pair], *, exact: bool) -> Iterator[Difference]:
        """Each pair, and what lies between the pairs. Their old indexes count from the start of `old`."""
        done, new_done = old.start, 0
        for pair in [*pairs, Pair(len(old), len(new), 0)]:
            index = old.start + pair.old
            gap, new_gap = range(done, index), new[new_done : pair.new]
            if gap and new_gap and exact:
                yield from self._unlike(place, gap, new_gap)
            elif gap or new_gap:
                yield place.difference("run", gap.start, gap.stop, new_gap)
            if index < old.stop:
                yield from self._statement(place, index, new[pair.new])
            done, new_done = index + 1, pair.new + 1

    def _unlike(self, place: _Place, old: range, new: Block) -> Iterator[Difference]:
        """Statements of which none has kept its key. Some may have been edited, or wrapped."""
        statements = place.block[old.start : old.stop]
        pairs = _alike(statements, new)
        if not pairs and len(statements) == len(new) == 1 and _may_be_edited(statements[0], new[0]):
            pairs = [Pair(0, 0, 0)]
        if len(statements) == len(pairs) == 1 < len(new) and _has_only_new_values(statements[0], new[pairs[0].new]):
            pairs = []  # one `replace` does it all, and needs no neighbours
        wrapper, block, wrapped = self._wrapping(statements, new)
        if not wrapped or _weight_of(wrapped) <= _weight_among(pairs, wrapped):
            yield from self._around(place, old, new, pairs, exact=False)
            return
        start, end = old.start + wrapped[0].old, old.start + wrapped[-1].old + 1
        inner = block[wrapped[0].new : wrapped[-1].new + 1]
        yield from self._around(place, range(old.start, start), new[:wrapper], [], exact=True)
        yield place.difference("wrap", start, end, [new[wrapper]])._replace(inner=inner)
        yield from self._around(place, range(end, old.stop), new[wrapper + 1 :], [], exact=True)

    def _wrapping(self, old: Block, new: Block) -> tuple[int, Block, list[Pair]]:
        """The index of the new statement that holds most of the old ones, its block that does, and their pairs."""
        best: tuple[int, Block, list[Pair]] = (0, [], [])
        for index, statement in enumerate(new):
            if isinstance(statement, Definition | Clause):
                continue
            for block in blocks_in(statement, into_definitions=False):
                pairs = _alike(old, block)
                if _weight_of(pairs) > _weight_of(best[2]):
                    best = (index, block, pairs)
        return best

    def _statement(self, place: _Place, index: int, new: ast.stmt) -> Iterator[Difference]:
        old = place.block[index]
        if self._old.segment(old) == self._new.segment(new) or same(old, new):
            return
        if not _have_same_parts(old, new):
            yield place.difference("run", index, index + 1, [new])
            return
        if _own_head(old) != _own_head(new):
            yield place.difference("edit", index, index + 1, [new])
        scopes = (*place.scopes, old.name) if isinstance(old, Definition) else place.scopes
        for name in _plain_blocks(old):
            yield from self.blocks(_Place(scopes, old, getattr(old, name)), getattr(new, name))
        if not isinstance(old, Clause):
            yield from self._clauses(scopes, old, new)

    def _clauses(self, scopes: tuple[str, ...], old: ast.stmt, new: ast.stmt) -> Iterator[Difference]:
        ours, theirs = clauses_of(self._old, old), clauses_of(self._new, new)
        if isinstance(old, ast.If):
            ours, theirs = _unnested(self._old, ours, theirs), _unnested(self._new, theirs, ours)
            pairs = _same_heads(ours[1:], theirs[1:])
            yield from self._around(_Place(scopes, old, ours), range(1, len(ours)), theirs[1:], pairs, exact=True)
        elif ours or theirs:
            yield from self.blocks(_Place(scopes, old, ours), theirs)

    def _renamed(self, place: _Place, new: Block) -> Difference | None:
        """A definition with a new name. Its old name may have gone to a wrapper."""
        ours = {node.name: node for node in place.block if isinstance(node, Definition)}
        theirs = {node.name: node for node in new if isinstance(node, Definition)}
        newcomers = [node for name, node in theirs.items() if name not in ours]
        if not newcomers:
            return None
        for name, old in ours.items():
            namesake = theirs.get(name)
            if namesake and self._old.segment(old) == self._new.segment(namesake):
                continue
            heir = heir_of(old, [*newcomers, *filter(None, [namesake])])
            if heir and heir is not namesake and type(heir) is type(old):
                index = place.block.index(old)
                return place.difference("rename", index, index + 1, [heir])
        return None


def _same_heads(old: Block, new: Block) -> list[Pair]:
    """In order. A definition goes by its name alone."""
    keys = [
        [(type(each) is ast.ClassDef, each.name) if isinstance(each, Definition) else _own_head(each) for each in block]
        for block in (old, new)
    ]
    return [Pair(*pair) for pair in matches(*keys).items()]


def _alike(old: Block, new: Block) -> list[Pair]:
    pairs = []
    for index, new_index in pair_statements(old, new).items():
        before, after = old[index], new[new_index]
        if type(before) is type(after) and not isinstance(before, Definition):
            shared = Counter(words_of(key_of(before))) & Counter(words_of(key_of(after)))
            pairs.append(Pair(index, new_index, shared.total()))
    return pairs


def _weight_of(pairs: list[Pair]) -> int:
    return sum(pair.weight for pair in pairs)


def _weight_among(pairs: list[Pair], wrapped: list[Pair]) -> float:
    """That of the pairs whose old statement the wrapper would take."""
    return _weight_of([pair for pair in pairs if wrapped[0].old <= pair.old <= wrapped[-1].old])


def _may_be_edited(old: ast.stmt, new: ast.stmt) -> bool:
    return type(old) is type(new) and not blocks_of(old)


def _has_only_new_values(old: ast.stmt, new: ast.stmt) -> bool:
    """For a call on one line."""
    shapes = [[type(node) for node in ast.walk(statement)] for statement in (old, new)]
    return isinstance(old, ast.Expr) and old.lineno == old.end_lineno and shapes[0] == shapes[1]


def _plain_blocks(statement: ast.stmt) -> list[str]:
    """The fields that hold its blocks, apart from those of its further clauses."""
    names = ["body"] if isinstance(statement, ast.If) else ["body", "orelse", "finalbody"]
    return [name for name in names if getattr(statement, name, None)]


def _have_same_parts(old: ast.stmt, new: ast.stmt) -> bool:
    is_else = [isinstance(statement, Clause) and statement.keyword == "else" for statement in (old, new)]
    return _plain_blocks(old) == _plain_blocks(new) and is_else[0] == is_else[1]


def _own_head(statement: ast.stmt) -> Hashable:
    """An `elif` is the same as the `if` that it has become."""
    if isinstance(statement, Clause):
        return (key_of(statement.head), statement.name)
    return head_key(statement) if blocks_of(statement) else ast.dump(statement)


def _unnested(source: Source, chain: list[Any], other: list[Any]) -> list[Any]:
    """To Python, an `if` that fills an `else` is an `elif`. Here it is so if the other side writes it as one."""
    keys = {key_of(clause.test) for clause in other if clause.keyword == "elif"}
    while chain[-1].keyword == "else" and len(chain[-1].body) == 1 and isinstance(chain[-1].body[0], ast.If):
        inner = clauses_of(source, chain[-1].body[0])
        if key_of(inner[0].test) not in keys:
            break
        chain = [*chain[:-1], *inner]
    return chain
