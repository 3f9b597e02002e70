"""Finds the statements of the new version that a splice has to take out."""

import re
from collections.abc import Collection, Mapping

from imagepatch.code.align.outline import Statement, is_distinctive
from imagepatch.code.align.sequences import ALIKE
from imagepatch.code.align.syntax_keys import is_docstring, words_of
from imagepatch.code.merge.changes import Splice
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.package_versions import count_in
from imagepatch.code.merge.verdicts import Lost


class Removals:
    """`twins` are the added statements that upstream has too, and `strangers` its other new ones."""

    def __init__(
        self,
        change: Splice,
        counterparts: Counterparts,
        twins: Mapping[Statement, Statement],
        strangers: Collection[Statement],
    ) -> None:
        self._change, self._counterparts, self._twins = change, counterparts, twins
        self._gap = counterparts.gap_for(change.base, is_loose=True)
        is_replaced_as_in_ours = bool(twins) and len(twins) == len(change.ours.positions)
        self._strangers = () if is_replaced_as_in_ours else strangers

    def to_remove(self) -> dict[Statement, Statement]:
        """Those of theirs, by those of the base. Raises Lost."""
        to_remove = {}
        for statement in self._change.base.statements:
            theirs = self._counterparts.of(statement)
            if theirs and not is_in_twin(theirs, self._twins) and not self._has_moved_as_in_ours(theirs):
                to_remove[statement] = theirs
            elif not theirs and not self._is_gone(statement):
                raise Lost(f"upstream has moved or rewritten `{statement}`, which the patch removes")
        return to_remove

    def _has_moved_as_in_ours(self, theirs: Statement) -> bool:
        """Whether it has left this place, and ours still has it at another. The laws see to the rest of the move."""
        ours = self._change.ours
        if not self._gap or any(each in self._gap.statements for each in theirs.and_parents()):
            return False
        elsewhere = count_in(ours.parent.own_scope, theirs) - sum(count_in(each, theirs) for each in ours.statements)
        return count_in(theirs.scope, theirs) <= elsewhere

    def _is_gone(self, statement: Statement) -> bool:
        """Only if nothing like it has come to its scope, and no file has it more often than it has with the patch."""
        gap = self._gap
        if not gap or any(each in self._strangers and _may_stand_for(each, statement) for each in gap.statements):
            return False
        if not is_distinctive(statement):
            return True
        names = _names(statement) - {"self"}
        if not statement.is_import and any(len(names & _names(each)) > ALIKE * len(names) for each in self._strangers):
            return False
        is_in_file = count_in(gap.parent.text.top, statement) > count_in(self._change.ours.parent.text.top, statement)
        return not is_in_file and not self._counterparts.has_left(statement)


def is_in_twin(statement: Statement, twins: Mapping[Statement, Statement]) -> bool:
    return any(each in twins.values() for each in statement.and_parents())


def _may_stand_for(new: Statement, old: Statement) -> bool:
    """Upstream may have put the same thing in other words, or behind a call."""
    if is_docstring(old.node) or is_docstring(new.node):
        return is_docstring(old.node) and is_docstring(new.node)
    if old.is_import or new.is_import:
        return not _names(old).isdisjoint(_names(new))
    return bool(old.name) == bool(new.name)


def _names(statement: Statement) -> set[str]:
    """Also the parts of dotted names, and the words in strings."""
    return set(re.findall(r"\w+", " ".join(word for word in words_of(statement.whole_key) if isinstance(word, str))))
