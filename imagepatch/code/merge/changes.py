"""What ours did to the base, statement by statement."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.align.outline import Statement
from imagepatch.code.align.pairing import pair_statements
from imagepatch.code.align.sequences import Run


class Rewrite(NamedTuple):
    """A statement's head has other code, comments or layout."""

    base: Statement
    ours: Statement

    @property
    def lines(self) -> Run:
        return Run(self.base.head, self.ours.head)

    @property
    def scope(self) -> Statement:
        return self.base.own_scope

    @property
    def old_and_new(self) -> tuple[list[Statement], list[Statement]]:
        """The statements whose heads it takes out, and those that it puts in."""
        return [self.base], [self.ours]

    @property
    def comments(self) -> tuple[list[str], list[str]]:
        return head_comments(self.base), head_comments(self.ours)


class Gap(NamedTuple):
    """Some children of a statement, perhaps none, with the comments and blank lines around them."""

    parent: Statement
    positions: range

    @property
    def statements(self) -> list[Statement]:
        return self.parent.children[self.positions.start : self.positions.stop]

    @property
    def above(self) -> Statement | None:
        return self.parent.children[self.positions.start - 1] if self.positions.start else None

    @property
    def below(self) -> Statement | None:
        children = self.parent.children
        return children[self.positions.stop] if self.positions.stop < len(children) else None

    @property
    def lines(self) -> range:
        """What follows a block's last statement belongs to the next gap further out."""
        start = self.above.lines.stop if self.above else self.parent.head.stop
        return range(start, max(start, self.below.head.start if self.below else self.parent.lines.stop))

    @property
    def last_lead(self) -> range:
        """The comments and blank lines after its statements."""
        start = self.statements[-1].lines.stop if self.positions else self.lines.start
        return range(start, max(start, self.lines.stop))

    @property
    def leads(self) -> list[int]:
        """All of its lines that belong to no statement."""
        return [*(number for statement in self.statements for number in statement.lead), *self.last_lead]

    @property
    def comments(self) -> list[str]:
        text = self.parent.text
        inside = [
            each.group() for statement in self.statements for each in text.comments(statement.start, statement.end)
        ]
        return [*filter(None, (text.stripped[number] for number in self.leads)), *inside]


class Splice(NamedTuple):
    """Statements or comments are taken out of a block, or put in, between two statements that stay."""

    base: Gap
    ours: Gap

    @property
    def lines(self) -> Run:
        return Run(_lines_of(self.base), _lines_of(self.ours))

    @property
    def scope(self) -> Statement:
        return self.base.parent.own_scope

    @property
    def old_and_new(self) -> tuple[list[Statement], list[Statement]]:
        return _all_in(self.base.statements), _all_in(self.ours.statements)

    @property
    def comments(self) -> tuple[list[str], list[str]]:
        return self.base.comments, self.ours.comments


Change = Rewrite | Splice


def head_comments(statement: Statement) -> list[str]:
    return [comment.group() for comment in statement.text.comments(statement.start, statement.head_end)]


def owners_of(change: Change) -> Iterator[tuple[Statement, Statement]]:
    """The statements around a change, in the base and in ours, from the innermost."""
    if isinstance(change, Rewrite):
        return zip(change.base.and_parents(), change.ours.and_parents(), strict=True)
    return zip(change.base.parent.and_parents(), change.ours.parent.and_parents(), strict=True)


def _all_in(statements: Sequence[Statement]) -> list[Statement]:
    return [each for statement in statements for each in statement.and_beneath()]


def _lines_of(gap: Gap) -> range:
    statements = gap.statements
    return range(statements[0].head.start, statements[-1].lines.stop) if statements else gap.lines


def changes_in(base: Statement, ours: Statement) -> Iterator[Change]:
    """In the file's order."""
    if _code(base, base.end) == _code(ours, ours.end):
        return
    if _code(base, base.head_end) != _code(ours, ours.head_end):
        yield Rewrite(base, ours)
    old, new = base.children, ours.children
    kept = pair_statements([each.node for each in old], [each.node for each in new])
    start = new_start = 0
    for index, new_index in [*kept.items(), (len(old), len(new))]:
        before, after = Gap(base, range(start, index)), Gap(ours, range(new_start, new_index))
        if before.positions or after.positions or _text(before) != _text(after):
            yield Splice(before, after)
        if index < len(old):
            yield from changes_in(old[index], new[new_index])
        start, new_start = index + 1, new_index + 1


def _code(statement: Statement, end: int) -> str:
    return statement.text.source.text[statement.start : end]


def _text(gap: Gap) -> list[str]:
    return gap.parent.text.lines[gap.lines.start : gap.lines.stop]
