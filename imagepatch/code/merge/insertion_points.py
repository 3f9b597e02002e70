"""Where in the new version added statements go."""

import ast
import itertools
from collections.abc import Sequence, Set
from typing import NamedTuple

from imagepatch.code.align.ordering import Exit, share_a_name, why_order_matters
from imagepatch.code.align.outline import Statement
from imagepatch.code.align.pairing import target_of
from imagepatch.code.align.syntax_keys import is_docstring, key_of
from imagepatch.code.merge.changes import Splice
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.sorted_order import import_sorts_ahead
from imagepatch.code.merge.verdicts import Clash, Lost
from imagepatch.code.syntax.walk import dotted_name


class Slot(NamedTuple):
    parent: Statement
    position: int  # among its children


class _Neighbours(NamedTuple):
    """In theirs. One that the base has too may be gone."""

    home: Statement
    above: Statement | None
    below: Statement | None
    lacks_above: int  # how many statements of the base are gone on that side
    lacks_below: int


def find_slot(change: Splice, added: Sequence[Statement], counterparts: Counterparts) -> Slot:
    """Raises Conflict."""
    parent = counterparts.of(change.base.parent)
    if parent and has_no_order(change, added):
        return _among_declarations(change, added, parent, counterparts)
    if parent and _closes_module(change, added, parent, counterparts):
        return Slot(parent, len(parent.children))
    new = set(counterparts.new_in(change.scope))
    neighbours = _neighbours(change, added, counterparts, new)
    gap = _gap(neighbours, new)
    if added[0].is_clause:
        slot = _in_chain(added, neighbours.home, gap)
        opening = change.base.above and counterparts.of(change.base.above.opening)
        if not opening or opening.opening is not slot.parent.children[slot.position - 1].opening:
            raise Lost("upstream has rewritten the statement that the patch adds a clause to")
        return slot
    return _in_gap(added, neighbours, gap)


def _closes_module(change: Splice, added: Sequence[Statement], module: Statement, counterparts: Counterparts) -> bool:
    """Declarations at a module's end need no neighbour to show their place, if nothing new there runs or clashes."""
    gap = change.base
    if gap.parent.parent or gap.below or not gap.above or counterparts.in_same_scope(gap.above):
        return False
    new = set(counterparts.new_in(change.scope))
    last = list(itertools.takewhile(new.__contains__, reversed(module.children)))
    return all(map(_only_declares, [*added, *last])) and not why_order_matters(_nodes(added), _nodes(last))


def _neighbours(
    change: Splice, added: Sequence[Statement], counterparts: Counterparts, new: Set[Statement]
) -> _Neighbours:
    gap = change.base
    above, below = (counterparts.in_same_scope(each) if each else None for each in (gap.above, gap.below))
    blocks = {each.parent for each in (above, below) if each}
    home = counterparts.of(gap.parent)
    if len(blocks) == 1 and (not home or (above and below)):
        home = blocks.pop()
    if not home:
        raise Lost("upstream has rewritten the code around the new lines")
    above, below = _in_block(above, home, added, new, is_above=True), _in_block(below, home, added, new, is_above=False)
    is_adrift = (gap.above and gap.below) or any(each in new for each in home.children)
    if not above and not below and (gap.above or gap.below) and is_adrift:
        raise Lost("upstream has rewritten the code around the new lines")
    if above and below and above.position >= below.position:
        raise Lost("upstream has changed the order of the code around the new lines")
    return _Neighbours(home, above, below, _gone(gap.above, -1, counterparts), _gone(gap.below, 1, counterparts))


def _gone(statement: Statement | None, step: int, counterparts: Counterparts) -> int:
    count = 0
    while statement and not counterparts.in_same_scope(statement):
        count, statement = count + (not count or not statement.is_clause), statement.sibling(step)
    return count


def _in_block(
    neighbour: Statement | None, home: Statement, added: Sequence[Statement], new: Set[Statement], *, is_above: bool
) -> Statement | None:
    """The statement of `home` that is this neighbour, or that upstream has put around it."""
    statement = neighbour
    while statement and statement.parent is not home:
        if statement.parent not in new:
            raise Lost("upstream has moved the code beside the new lines into another block")
        statement = statement.parent
    if (
        neighbour
        and statement
        and statement is not neighbour
        and _may_belong_in(statement, neighbour, added, is_above=is_above)
    ):
        raise Lost("upstream has put the code beside the new lines into a block, where they may belong too")
    return statement


def _may_belong_in(wrapper: Statement, neighbour: Statement, added: Sequence[Statement], *, is_above: bool) -> bool:
    """Lines that only prepare for what has become conditional can stay outside, unless the condition is about them."""
    if not why_order_matters(_nodes(added), [neighbour.node]):
        return False
    condition = getattr(wrapper.node, "test", None)
    return is_above or not condition or share_a_name(_nodes(added), [ast.Expr(condition)])


def _gap(neighbours: _Neighbours, new: Set[Statement]) -> range:
    """The positions between the two neighbours. If one is gone, the nearest statement of the base bounds them."""
    home, above, below, *_ = neighbours
    children = home.children
    if above:
        start = above.position + 1
    elif below:
        start = below.position
    else:
        return _at_edge(neighbours)
    stop = below.position if below else start
    while not above and start and children[start - 1] in new:
        start -= 1
    while not below and stop < len(children) and children[stop] in new:
        stop += 1
    return range(start, stop)


def _at_edge(neighbours: _Neighbours) -> range:
    """The new lines opened or closed their block, and their only neighbour is gone."""
    position = len(neighbours.home.children) if neighbours.lacks_above else 0
    return range(position, position)


def _in_gap(added: Sequence[Statement], neighbours: _Neighbours, gap: range) -> Slot:
    home, children = neighbours.home, neighbours.home.children
    start, stop = gap.start, gap.stop
    while start < stop and children[start].is_clause:  # upstream has lengthened the statement above
        start += 1
    if stop < len(children) and children[stop].is_clause:
        raise Lost("upstream has joined the statements around the new lines into one")
    between = children[start:stop]
    # What only stands in for the neighbour that is gone keeps that one's side.
    are_stand_ins = sum(not each.is_clause for each in between) <= neighbours.lacks_above + neighbours.lacks_below
    if not are_stand_ins and (reason := why_order_matters(_nodes(added), _nodes(between))):
        if neighbours.lacks_above or neighbours.lacks_below:
            raise Lost("upstream has rewritten the statement beside the new lines")
        line = between[0].head.start + 1
        raise Clash(f"upstream has new code at the same place, on line {line}, and the order matters: {reason}")
    goes_first = (
        neighbours.lacks_below or is_docstring(added[0].node) or any(isinstance(each.node, Exit) for each in between)
    )
    position = start if goes_first else stop
    if not position and children and is_docstring(children[0].node):
        position += 1
    if position and isinstance(children[position - 1].node, Exit):
        raise Clash("the new lines would stand where they can never run")
    return Slot(home, position)


def _in_chain(added: Sequence[Statement], home: Statement, gap: range) -> Slot:
    """An `elif` or `except` goes after upstream's new ones, and ahead of a new `else`."""
    children = home.children
    position = gap.start
    while position in gap and children[position].is_clause and children[position].node.test:
        if not all(
            _exclude_each_other(each.node.test, children[position].node.test) for each in added if each.is_clause
        ):
            raise Clash(f"upstream has added `{children[position]}` at the same place, and the first that fits wins")
        position += 1
    if not position or not children[position - 1].children:
        raise Lost("upstream has rewritten the statement that the patch adds a clause to")
    return Slot(home, position)


def _exclude_each_other(ours: ast.AST | None, theirs: ast.AST) -> bool:
    """As `kind == "a"` and `kind == "b"` do. An `else` comes last anyway."""
    if ours is None:
        return True
    if not isinstance(ours, ast.Compare) or not isinstance(theirs, ast.Compare):
        return False
    values = [*ours.comparators, *theirs.comparators]
    are_fixed = all(isinstance(value, ast.Constant) or "." in (dotted_name(value) or "") for value in values)
    are_equations = all(isinstance(operator, ast.Eq | ast.Is) for operator in (*ours.ops, *theirs.ops))
    return are_fixed and are_equations and key_of(ours.left) == key_of(theirs.left) and key_of(ours) != key_of(theirs)


def has_no_order(change: Splice, added: Sequence[Statement]) -> bool:
    """Whether the statements only declare things: imports, definitions, and what a class's body holds."""
    if change.base.parent.is_class:
        return not any(each.is_clause for each in added)
    return not change.scope.is_function and all(each.name or each.is_import for each in added)


def _among_declarations(
    change: Splice, added: Sequence[Statement], parent: Statement, counterparts: Counterparts
) -> Slot:
    """After the nearest statement above that is still there, and after what upstream has added of the same kind."""
    gap = counterparts.gap_for(change.base, is_loose=True)
    above, below = (
        counterparts.in_same_scope(each) if each else None for each in (change.base.above, change.base.below)
    )
    if below and below.parent is parent and change.base.above and not above:
        return Slot(parent, below.position)
    if gap:
        position = gap.positions.start
    elif above and above.parent is parent:
        position = above.position + 1
    else:
        raise Lost("upstream has changed the order of the code around the new lines")
    new = set(counterparts.new_in(change.scope))
    for theirs in parent.children[position:]:
        if not theirs.is_clause and (theirs not in new or not _may_follow(added[0], theirs)):
            break
        position += 1
    return Slot(parent, position)


def _may_follow(ours: Statement, theirs: Statement) -> bool:
    if is_docstring(ours.node) or is_docstring(theirs.node):
        return not is_docstring(ours.node)
    if ours.is_import:
        return theirs.is_import and import_sorts_ahead(theirs, ours)
    if ours.name:
        return _only_declares(theirs)
    lacks_default = getattr(ours.node, "value", True) is None  # a dataclass needs such fields first
    if theirs.name or (lacks_default and getattr(theirs.node, "value", None)):
        return False
    # Upstream's fields keep their positions. Anything else stays with the lines that it was written beside.
    return isinstance(theirs.node, ast.AnnAssign) or _opens_paragraph(ours) or not _opens_paragraph(theirs)


def _opens_paragraph(statement: Statement) -> bool:
    return statement.first_comment > statement.lead.start


def _only_declares(statement: Statement) -> bool:
    """Also in branches, as for several versions of Python."""
    if statement.name or statement.is_import or target_of(statement.node):
        return True
    return bool(statement.children) and all(map(_only_declares, statement.children))


def _nodes(statements: Sequence[Statement]) -> list[ast.stmt]:
    return [statement.node for statement in statements]
