"""The place of an `insert` that names both of its neighbours."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.code.match.anchors import find_anchors, find_by_header, statements_of
from imagepatch.code.match.gaps import Slot
from imagepatch.code.match.matcher import statements_at
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.syntax.imports import Import, sort_key, sorted_place
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import Block, Definition, Region, ancestors, block_holding, preamble_length
from imagepatch.core.drift import Drift
from imagepatch.core.fields import Count, Invalid, key
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.python_fields import PATTERN


class Gap(NamedTuple):
    """`block[start:end]` stands between the neighbours."""

    block: Block
    start: int
    end: int
    owner: ast.AST  # of the block
    lacks: str = ""  # the key of a neighbour that is not there

    @property
    def statements(self) -> Block:
        return self.block[self.start : self.end]

    def index_of(self, code: Pattern) -> int | None:
        """Where the code stands. Imports that upstream has taken do their job elsewhere in the block too."""
        places = list(range(self.start, self.end))
        if all(isinstance(statement, Import) for statement in code.body):
            places += range(len(self.block))
        return next((index for index in places if statements_at(code, self.block, index)), None)

    def slot(self, code: Pattern) -> Slot:
        index = self.index_of(code)
        return Slot(self.block, self._place(code.body[0]) if index is None else index, leans_up=True, captures={})

    def _place(self, first: ast.stmt) -> int:
        if self.lacks:
            return self.end if self.lacks == "after" else self.start
        # The fields of a class are in the order of its constructor's arguments, which upstream's callers may rely on.
        if isinstance(self.owner, ast.ClassDef) and isinstance(first, ast.AnnAssign):
            return self.end
        if isinstance(first, Import):
            return sorted_place(list(map(sort_key, self.block)), self.start, self.end, sort_key(first))
        return self.start


class _Edge(NamedTuple):
    """The gap before `block[offset]`, which lies right under `after` or right over `before`."""

    block: Block
    offset: int
    owner: ast.AST


@dataclass(frozen=True, kw_only=True)
class Between:
    after: Pattern | None = key(PATTERN, "The statement above. If unset: the start of the block.", None)
    before: Pattern | None = key(PATTERN, "The statement below. If unset: the end of the block.", None)

    def __post_init__(self) -> None:
        if not self.after and not self.before:
            raise Invalid("needs `after`, `before` or both")
        for name, pattern in (("after", self.after), ("before", self.before)):
            if pattern and pattern.family:
                raise Invalid("is a clause", f"give it to `insert` as `{name}`, without `between`", key=name)

    @property
    def patterns(self) -> list[Pattern]:
        return [pattern for pattern in (self.after, self.before) if pattern]

    def gaps(self, source: Source, scope: Sequence[Region], code: Pattern, count: Count) -> list[Gap]:
        """Where the neighbours stand in one block. If that is too often, the places where they still touch."""
        uppers = _edges(source, self.after, scope, code, is_upper=True)
        lowers = _edges(source, self.before, scope, code, is_upper=False)
        if not self.after:
            return _narrowed([_from_start(edge) for edge in lowers], code, count)
        if not self.before:
            return _narrowed([_to_end(edge) for edge in uppers], code, count)
        # A neighbour such as `return $_` says too little to go by alone.
        if not uppers and self.before.words:
            return [_from_start(edge)._replace(lacks="after") for edge in lowers]
        if not lowers and self.after.words:
            return [_to_end(edge)._replace(lacks="before") for edge in uppers]
        return _narrowed(_paired(uppers, lowers), code, count)


def _edges(
    source: Source, pattern: Pattern | None, scope: Sequence[Region], code: Pattern, *, is_upper: bool
) -> list[_Edge]:
    if not pattern:
        return []
    edges = {}
    for match in find_by_header(source, pattern, scope) or find_anchors(source, pattern, scope):
        first, last = statements_of(source, match)
        chain = [*ancestors(source.tree, first), first]
        if not any(_is_part_of(source, code, node) for node in chain if isinstance(node, ast.stmt)):
            block = block_holding(source.tree, first)
            index = block.index(last) + 1 if is_upper else block.index(first)
            edges[first] = _Edge(block, index, owner=chain[-2])
    return list(edges.values())


def _is_part_of(source: Source, code: Pattern, statement: ast.stmt) -> bool:
    """The inserted code may hold a neighbour's likeness."""
    block = block_holding(source.tree, statement)
    index = block.index(statement)
    return any(statements_at(code, block, start) for start in range(max(index - len(code.body) + 1, 0), index + 1))


def _from_start(lower: _Edge) -> Gap:
    owner = lower.owner
    start = preamble_length(owner) if isinstance(owner, ast.Module | Definition) else 0
    return Gap(lower.block, min(start, lower.offset), lower.offset, owner)


def _to_end(upper: _Edge) -> Gap:
    return Gap(upper.block, upper.offset, len(upper.block), upper.owner)


def _paired(uppers: list[_Edge], lowers: list[_Edge]) -> list[Gap]:
    """Each upper neighbour with the next lower one, unless another upper one comes first."""
    gaps = []
    for upper in uppers:
        below = [lower.offset for lower in lowers if lower.block is upper.block and lower.offset >= upper.offset]
        if not below:
            continue
        end = min(below)
        if not any(other.block is upper.block and upper.offset < other.offset <= end for other in uppers):
            gaps.append(Gap(upper.block, upper.offset, end, upper.owner))
    return gaps


def _narrowed(gaps: list[Gap], code: Pattern, count: Count) -> list[Gap]:
    if count == "all" or len(gaps) <= count:
        return gaps
    touching = [gap for gap in gaps if not gap.statements or gap.index_of(code) is not None]
    return touching or gaps


def check_gap(source: Source, gap: Gap, code: Pattern, context: Context) -> None:
    """For a gap that the code is about to go into."""
    _mind_second_copy(source, gap, code, context)
    if not gap.lacks:
        _mind_newcomers(source, gap.statements, code, context)
        return
    neighbour = gap.block[gap.end] if gap.lacks == "after" else gap.block[gap.start - 1]
    context.object_to(
        Drift(
            "both neighbours of the new code",
            f"that the statement of `{gap.lacks}` is not there any more",
            line=neighbour.lineno,
            fix="name its neighbours as they are now",
            key="between",
            code="ambiguous",
        )
    )


def _mind_newcomers(source: Source, newcomers: Block, code: Pattern, context: Context) -> None:
    from imagepatch.code.align.ordering import why_order_matters

    for statement in newcomers:
        if reason := why_order_matters(code.body, [statement]):
            drift = Drift(
                "nothing between the two neighbours that bears on the new code",
                f"`{brief(source.line(statement.lineno))}`, and {reason}",
                line=statement.lineno,
                fix="decide which must run first, and make that statement `after` or `before`",
                key="between",
                code="ambiguous",
            )
            context.object_to(drift)


def _mind_second_copy(source: Source, gap: Gap, code: Pattern, context: Context) -> None:
    """Upstream may have taken the code, in another place or another form."""
    defines_names = isinstance(gap.owner, ast.Module | ast.ClassDef)
    ours = {name for statement in code.body if defines_names and (name := _defined_name(statement))}
    for index, statement in enumerate(gap.block):
        if statements_at(code, gap.block, index):
            context.object_to(_second_copy(source, statement, "the same code in another place"))
        elif _defined_name(statement) in ours:
            context.object_to(_second_copy(source, statement, f"another definition of {_defined_name(statement)}"))


def _second_copy(source: Source, statement: ast.stmt, what: str) -> Drift:
    return Drift(
        "the code between its neighbours, or not there at all",
        f"{what}: {brief(source.line(statement.lineno))}",
        line=statement.lineno,
        fix="if that does the job, drop the step; for a second copy, use `after` or `before` without `between`",
        key="between",
        code="duplicate",
    )


def _defined_name(statement: ast.stmt) -> str:
    if isinstance(statement, Definition):
        return statement.name
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    if isinstance(statement, ast.AnnAssign):
        target = statement.target
    return target.id if isinstance(target, ast.Name) else ""
