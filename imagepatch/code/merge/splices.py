"""Merges the statements and comments that ours has taken out of a block, or put into it."""

import itertools
from collections import Counter
from collections.abc import Sequence

from imagepatch.code.align.ordering import why_order_matters
from imagepatch.code.align.outline import Statement
from imagepatch.code.align.syntax_keys import is_docstring
from imagepatch.code.merge.already_upstream import twins_of
from imagepatch.code.merge.changes import Gap, Splice
from imagepatch.code.merge.clashes import refuse_rivals
from imagepatch.code.merge.comments import CommentChange
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.imports import bindings_of, lacking_imports
from imagepatch.code.merge.insertion_points import Slot, find_slot, has_no_order
from imagepatch.code.merge.removals import Removals, is_in_twin
from imagepatch.code.merge.splice_layout import SpliceLayout
from imagepatch.code.merge.verdicts import Clash, Lost, MergedChange, Overlap
from imagepatch.code.syntax.text import Edit


class SpliceMerger:
    """`scope` is that of the change in the new version."""

    def __init__(self, change: Splice, counterparts: Counterparts, scope: Statement) -> None:
        self._change, self._counterparts, self._scope = change, counterparts, scope
        self._parent = counterparts.of(change.base.parent)
        self._comments, self._layout = CommentChange(change), SpliceLayout(change)
        self._loose_gap = counterparts.gap_for(change.base, is_loose=True)
        self._twins = twins_of(change, counterparts)
        self._new = [each for each in counterparts.new_in(change.scope) if not is_in_twin(each, self._twins)]

    def merge(self) -> MergedChange:
        """Raises Conflict."""
        base, ours = self._change
        added = self._lacking()
        if not self._twins and not self._same_gap() and (body := self._wrapped_body()):
            return MergedChange(body.parent.text.path, [self._layout.replacement(added, body)])
        to_remove = Removals(self._change, self._counterparts, self._twins, self._new).to_remove()
        if added and base.positions and not to_remove:
            raise Overlap(f"upstream has removed `{base.statements[0]}`, which the patch replaces")
        if self._twins and not added and (kept := [each for each in to_remove.values() if not each.is_import]):
            raise Clash(f"upstream has the patch's new lines, but has kept `{kept[0]}`, which they replace")
        is_whole = len(added) == len(ours.positions) and len(to_remove) == len(base.positions)
        same_gap = self._same_gap() if is_whole else None
        if same_gap:
            return MergedChange(same_gap.parent.text.path, [self._layout.verbatim(same_gap)], is_verbatim=True)
        place = self._place(added, to_remove)
        self._refuse_twins_out_of_order(added, place)
        code_edits = [self._code_edit(added, place)] if place else []
        comment_edits = [each for each in self._comment_edits() if not _is_inside(each, code_edits)]
        return MergedChange((place.parent if place else self._scope).text.path, code_edits + comment_edits)

    def _lacking(self) -> list[Statement]:
        """The added statements that theirs still lacks."""
        before = Counter(each.key for each in self._change.scope.beneath())
        now = Counter(each.key for each in self._scope.beneath())
        gained = [each for each in self._new if now[each.key] > before[each.key]]
        lacking = []
        for statement in self._change.ours.statements:
            if statement in self._twins:
                continue
            if not statement.is_import:
                refuse_rivals(statement, self._change, self._counterparts, gained)
            elif not lacking_imports(bindings_of([statement]), self._change.base.parent, self._parent or self._scope):
                continue
            lacking.append(statement)
        return lacking

    def _wrapped_body(self) -> Gap | None:
        """If ours only puts all of a function's code into a block, that takes whatever the function has now."""
        base, ours = self._change
        body, inner = _body_of(self._scope), [each for statement in ours.statements for each in statement.beneath()]
        if not base.parent.is_function or not base.positions or base != _body_of(base.parent) or not body.positions:
            return None
        keys = [each.whole_key for each in base.statements]
        if keys == [each.whole_key for each in body.statements]:
            return None
        for first in inner:
            assert first.parent
            run = first.parent.children[first.position : first.position + len(keys)]
            has_own_lines = not first.parent.has_inline_block and not self._scope.has_inline_block
            if has_own_lines and [each.whole_key for each in run] == keys:
                self._layout.substitute(run, body.statements)
                return body
        return None

    def _same_gap(self) -> Gap | None:
        """The change's place in theirs, if upstream has at most indented its lines."""
        base, ours = self._change
        gap = self._counterparts.gap_for(base)
        if not gap and base.above and base.below:
            above, below = self._counterparts.in_same_scope(base.above), self._counterparts.in_same_scope(base.below)
            if above and below and above.parent and above.parent is below.parent and above.position < below.position:
                gap = Gap(above.parent, range(above.position + 1, below.position))
        if not gap or any(each.parent.has_inline_block for each in (base, ours, gap)):
            return None
        if [each.whole_key for each in gap.statements] != [each.whole_key for each in base.statements]:
            return None
        old, new = (each.parent.text.stripped[each.lines.start : each.lines.stop] for each in (base, gap))
        return gap if old == new and (not ours.positions or self._is_reachable(gap)) else None

    def _is_reachable(self, gap: Gap) -> bool:
        """Upstream may have made an exit of the statement above, or a clause of the one below."""
        base = self._change.base
        has_same_kind_above = not gap.above or not base.above or type(gap.above.node) is type(base.above.node)
        is_before_clause = [bool(each.below and each.below.is_clause) for each in (gap, base)]
        return has_same_kind_above and is_before_clause[0] == is_before_clause[1]

    def _place(self, added: Sequence[Statement], to_remove: dict[Statement, Statement]) -> Gap | None:
        """What the added statements take the place of."""
        if not to_remove:
            slot: Slot | None = find_slot(self._change, added, self._counterparts) if added else None
            return Gap(slot.parent, range(slot.position, slot.position)) if slot else None
        first, last = next(iter(to_remove.values())), list(to_remove.values())[-1]
        assert first.parent
        for (statement, one), (following, other) in itertools.pairwise([*to_remove.items(), (None, None)]):
            assert statement and one
            if other and (other.parent is not one.parent or other.position < one.position):
                raise Lost(f"upstream has moved `{other}`, which the patch removes")
            between = first.parent.children[one.position + 1 : other.position] if other else []
            if one.whole_key != statement.whole_key or between:
                self._keep_upstreams(statement, [one, *between], following if between else None, added)
        place = Gap(first.parent, range(first.position, last.position + 1))
        self._refuse_unclear_extent(added, place)
        return place

    def _keep_upstreams(
        self, removed: Statement, theirs: list[Statement], following: Statement | None, added: Sequence[Statement]
    ) -> None:
        """Where ours has only moved a statement, as into a new block, upstream's version of it goes there."""
        moved = [each for statement in added for each in statement.and_beneath() if each.whole_key == removed.whole_key]
        next_moved = moved[0].sibling(1) if moved else None
        if following and not (next_moved and next_moved.whole_key == following.whole_key):
            raise Overlap(f"upstream has put something after `{removed}`, in what the patch removes")
        is_unique = sum(each.whole_key == removed.whole_key for each in self._change.old_and_new[0]) == len(moved) == 1
        if not is_unique or any(each.parent and each.parent.has_inline_block for each in (moved[0], theirs[0])):
            raise Overlap(f"upstream has changed `{removed}`, which the patch removes")
        self._layout.substitute(moved, theirs)

    def _refuse_unclear_extent(self, added: Sequence[Statement], place: Gap) -> None:
        """Ours wraps some statements, and upstream has added one right beside them."""
        removed = {each.whole_key for each in self._change.base.statements}
        is_wrap = any(each.whole_key in removed for statement in added for each in statement.beneath())
        for neighbour in filter(None, (place.above, place.below)):
            is_new = is_wrap and all(each in self._new for each in neighbour.and_beneath())
            if is_new and why_order_matters([each.node for each in added], [neighbour.node]):
                raise Clash(f"upstream has added `{neighbour}`, which may belong into the patch's new block too")

    def _refuse_twins_out_of_order(self, added: Sequence[Statement], place: Gap | None) -> None:
        """Upstream has a part of the new lines. The rest goes to one place, so it must not belong on both sides."""
        for (statement, one), (_, other) in itertools.pairwise(self._twins.items()):
            is_swapped = other.position < one.position and not has_no_order(self._change, [statement])
            if is_swapped and why_order_matters([one.node], [other.node]):
                raise Clash(f"upstream has the patch's lines, but `{other}` comes before `{one}`")
        for statement, twin in self._twins.items():
            if not place or not added or has_no_order(self._change, [statement]) or has_no_order(self._change, added):
                continue
            is_above = twin.position < place.positions.start
            misplaced = [each.node for each in added if (statement.position < each.position) != is_above]
            if why_order_matters(misplaced, [twin.node]):
                raise Clash(f"upstream has `{twin}`, but not the lines that the patch has around it")

    def _code_edit(self, added: Sequence[Statement], place: Gap) -> Edit:
        if place.parent.has_inline_block:
            return self._layout.unfolded(added, place)
        return self._layout.replacement(added, place) if place.positions else self._layout.insertion(added, place)

    def _comment_edits(self) -> list[Edit]:
        """For the comments that don't come or go with a statement."""
        comments, (base, ours) = self._comments, self._change
        if not comments:
            return []
        below = self._counterparts.in_same_scope(base.below) if base.below else None
        gap = Gap(below.parent, range(below.position, below.position)) if below and below.parent else None
        if not gap and (loose := self._loose_gap) and (base.positions or not base.below):
            position = min(loose.positions.start + len(base.positions), loose.positions.stop)
            gap = Gap(loose.parent, range(position, position)) if base.below else loose
        gap = gap or self._gap_with_old_comment()
        if not gap:
            if any(comments.is_added(ours.parent.text.stripped[number]) for number in ours.last_lead):
                raise Lost("upstream has rewritten the code that the patch's comment is about")
            return []
        text, our_text = gap.parent.text, ours.parent.text
        whole = self._counterparts.gap_for(base) or gap
        comments.refuse_second_wording(base.comments, whole.comments)
        indent = gap.below.indent if gap.below else ""
        edits = comments.removals(text, whole.leads, ours.comments)
        edits += comments.additions(our_text, ours.last_lead, text, gap.last_lead, indent)
        for statement, twin in self._twins.items():
            edits += comments.additions(our_text, statement.lead, text, twin.lead, twin.indent)
        return edits

    def _gap_with_old_comment(self) -> Gap | None:
        """A comment that ours rewords shows its own place, whatever has become of the code beneath it."""
        if not self._loose_gap:
            return None
        parent, positions = self._loose_gap
        gaps = [Gap(parent, range(position, position)) for position in range(positions.start, positions.stop + 1)]
        return next((gap for gap in gaps if any(map(self._comments.is_removed, gap.comments))), None)


def _body_of(function: Statement) -> Gap:
    has_docstring = any(is_docstring(each.node) for each in function.children[:1])
    return Gap(function, range(int(has_docstring), len(function.children)))


def _is_inside(edit: Edit, others: Sequence[Edit]) -> bool:
    return any(other.start < edit.end and edit.start < other.end for other in others)
