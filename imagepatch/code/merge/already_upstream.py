"""Finds the changes that upstream has made too."""

from collections import Counter
from collections.abc import Hashable

from imagepatch.code.align.ordering import why_order_matters
from imagepatch.code.align.outline import Statement, is_distinctive
from imagepatch.code.align.syntax_keys import Key
from imagepatch.code.merge.changes import Change, Gap, Rewrite, Splice, owners_of
from imagepatch.code.merge.comments import CommentChange
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.insertion_points import has_no_order
from imagepatch.code.merge.package_versions import count_in


def is_upstream(change: Change, counterparts: Counterparts) -> bool:
    """Whether its site reads in theirs as it does in ours."""
    comments = CommentChange(change)
    owners = owners_with_its_code(change, counterparts) if changes_code(change) or comments else None
    return owners is not None and comments.is_made_in(*owners)


def owners_with_its_code(change: Change, counterparts: Counterparts) -> tuple[Statement, Statement] | None:
    """A statement around it in ours, and one of theirs that has the same code there. It rests on no pairing of that."""
    for base, ours in owners_of(change):
        theirs = counterparts.of(base)
        if not theirs or (base.parent and _only_removes(change)):  # the code may have moved out of the statement
            continue
        if theirs.has_code_of(ours) or _has_in_block(change, base, ours, theirs):
            return ours, theirs
    return None


def _only_removes(change: Change) -> bool:
    """Unlike one that moves statements within their scope."""
    if not isinstance(change, Splice) or change.ours.positions:
        return False
    scope = change.ours.parent.own_scope
    return any(count_in(scope, each) < count_in(change.scope, each) for each in change.base.statements)


def changes_code(change: Change) -> bool:
    if isinstance(change, Splice):
        return bool(change.base.positions or change.ours.positions)
    return change.base.key != change.ours.key


def _has_in_block(change: Change, base: Statement, ours: Statement, theirs: Statement) -> bool:
    """Whether a block has gained the changed statements, between the neighbours that they have in ours."""
    if isinstance(change, Rewrite):
        is_block, positions = change.ours.parent is ours, range(change.ours.position, change.ours.position + 1)
    else:
        is_block, positions = change.ours.parent is ours, change.ours.positions
    if not is_block or not positions:
        return False
    window = _outline(ours)[positions.start : positions.stop + 2]
    wanted = [each.whole_key for each in ours.children[positions.start : positions.stop]]

    def count(block: Statement) -> int:
        outline = _outline(block)
        starts = [start for start in range(len(outline)) if outline[start : start + len(window)] == window]
        if isinstance(change, Rewrite):
            return sum(block.children[start].key == change.ours.key for start in starts)
        return sum(
            [each.whole_key for each in block.children[start : start + len(wanted)]] == wanted for start in starts
        )

    return count(theirs) >= count(ours) > count(base)


def _outline(block: Statement) -> list[Hashable]:
    return ["start", *(each.name or each.key for each in block.children), "end"]


def twins_of(change: Splice, counterparts: Counterparts) -> dict[Statement, Statement]:
    """The added statements that upstream has added to the same block."""
    parent, gap = counterparts.of(change.base.parent), counterparts.gap_for(change.base, is_loose=True)
    new = set(counterparts.new_in(change.scope))
    at_site = gap.statements if gap else []
    staying = {counterparts.of(each) for each in change.base.statements}
    candidates = [each for each in at_site if each not in staying]
    elsewhere = [each for each in parent.children if each in new and each not in at_site] if parent else []
    removed = Counter(each.key for each in change.old_and_new[0])
    twins: dict[Statement, Statement] = {}
    for statement in change.ours.statements:
        for other in (*candidates, *elsewhere):
            is_wrapper = other in new and _wraps_the_same(statement, other, removed)
            if not is_wrapper and other.whole_key != statement.whole_key:
                continue
            is_placed = (
                is_wrapper
                or other in candidates
                or has_no_order(change, [statement])
                or (gap and _could_stand_in(gap, other))
            )
            if (
                is_placed
                and _go_on_from_the_same(statement, other, change, counterparts)
                and other not in twins.values()
            ):
                twins[statement] = other
                break
    return twins


def _go_on_from_the_same(ours: Statement, theirs: Statement, change: Splice, counterparts: Counterparts) -> bool:
    """For clauses. Upstream may have changed the head of the statement that the patch adds one to."""
    if ours.opening.key == theirs.opening.key:
        return True
    above = change.base.above
    return bool(
        above and ours.opening not in change.ours.statements and counterparts.of(above.opening) is theirs.opening
    )


def _could_stand_in(gap: Gap, statement: Statement) -> bool:
    """Whether it does at its own place what it would do in the gap."""
    start, stop = sorted((statement.position, gap.positions.start))
    between = [each.node for each in gap.parent.children[start:stop] if each is not statement]
    return not why_order_matters([statement.node], between)


def _wraps_the_same(ours: Statement, theirs: Statement, removed: Counter[Key]) -> bool:
    """What the patch has only moved into a new block may have changed since."""
    if ours.key != theirs.key or ours.name:
        return False
    inside, there = (Counter(each.key for each in version.and_beneath()) for version in (ours, theirs))
    if not is_distinctive(ours) and not inside & removed & there:  # any `try:` has the head of any other
        return False
    return bool(inside & removed) and inside - removed <= there
