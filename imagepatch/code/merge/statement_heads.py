"""Merges a change to one statement's head."""

from imagepatch.code.align.outline import Statement, is_distinctive
from imagepatch.code.merge.changes import Rewrite
from imagepatch.code.merge.comments import CommentChange, head_edits, header_edits
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.imports import import_with_its_names, merge_import
from imagepatch.code.merge.package_versions import count_in
from imagepatch.code.merge.statement_merge import merge_head
from imagepatch.code.merge.verdicts import Clash, Lost, MergedChange
from imagepatch.code.syntax.text import Edit


def merge_rewrite(change: Rewrite, counterparts: Counterparts, scope: Statement) -> MergedChange:
    """`scope` is that of the change in the new version. Raises Conflict."""
    base, ours = change
    theirs = import_with_its_names(base, counterparts) or counterparts.of(base)
    theirs = theirs or counterparts.reordered(base) or counterparts.statement_with_calls(change)
    if base.is_import and base.key != ours.key and (merged := merge_import(change, theirs, counterparts)):
        return merged
    comments = CommentChange(change)
    if not theirs and base.key == ours.key and not comments.added:
        return MergedChange(scope.text.path, [])
    if not theirs:
        raise Lost(f"upstream has removed or rewritten `{base}`")
    if base.key != ours.key:
        _refuse_second_site(change, theirs, counterparts)
    path = theirs.text.path
    if _head_lines(theirs) == _head_lines(base) and (_ends_its_line(theirs) or not _ends_its_line(ours)):
        code = ours.text.span(ours.start, ours.head_end, theirs.indent if theirs.parent else "")
        return MergedChange(path, [Edit(theirs.start, theirs.head_end, code)], is_verbatim=True)
    if not base.parent:
        return MergedChange(path, header_edits(change, theirs))
    edits = merge_head(base, ours, theirs)
    return MergedChange(path, [*edits, *head_edits(change, theirs, edits)])


def _refuse_second_site(change: Rewrite, theirs: Statement, counterparts: Counterparts) -> None:
    base, ours = change
    scope = counterparts.of(base.scope)
    if not scope:
        return
    if base.name:
        if base.name in scope.definitions and theirs not in scope.definitions[base.name] and theirs.key != ours.key:
            raise Clash(f"the code of {base.name} is in {theirs.qualified_name} now, so both may need the change")
        return
    if not is_distinctive(base):
        return
    new = {each.key for each in counterparts.new_in(base.scope)}
    unpatched = count_in(scope, base) - int(theirs.key == base.key)
    if base.key in new and unpatched > count_in(ours.scope, base):
        raise Lost(f"upstream has a new copy of `{base}`, which may need the change too")
    if theirs.key != ours.key and ours.key in new and count_in(scope, ours) >= count_in(ours.scope, ours):
        raise Lost(f"upstream has `{ours}` at another place")


def _head_lines(statement: Statement) -> list[str]:
    return statement.text.span(statement.start, statement.head_end, "").splitlines()


def _ends_its_line(statement: Statement) -> bool:
    return not statement.parent or statement.head_end == statement.text.source.line_end(statement.code_end)
