"""Finds the function that holds the edited statements of one that is gone.

A backport often needs this: a later version has moved them into a helper, or renamed and reworked their function.
"""

import ast
from collections import Counter
from collections.abc import Sequence

from imagepatch.code.align.outline import Statement, is_distinctive
from imagepatch.code.align.syntax_keys import Key, head_nodes
from imagepatch.code.merge.changes import Change, Rewrite
from imagepatch.code.merge.missing_names import spells
from imagepatch.code.merge.package_versions import Release
from imagepatch.code.syntax.walk import last_name

_FEWEST_SHARED = 3  # statements, since one or two may be alike by chance


def host_of(function: Statement, scope: Statement, changes: Sequence[Change], old: Release) -> Statement | None:
    """`scope` is the new version of the function's own. The evidence is statements that are the same, not alike."""
    changes = [change for change in changes if function in change.scope.and_parents()]
    if not function.is_function or not changes or any(function in change.old_and_new[0] for change in changes):
        return None
    own = _keys_only_in(function)
    shared = [each for each in scope.text.top.and_beneath() if each.key in own]
    hosts = {
        next((owner for owner in each.and_parents() if owner.scope is scope and owner.name), None) for each in shared
    }
    keys = {each.key for each in shared}
    if len(hosts) != 1 or len(keys) < _FEWEST_SHARED:
        return None
    host = hosts.pop()
    if not host or not host.is_function or not all(keys & _keys_at_site(change) for change in changes):
        return None
    is_renamed = host.name not in function.scope.definitions
    return host if is_renamed or _can_be_inlined(function, changes, old) else None


def _keys_only_in(function: Statement) -> set[Key]:
    """Those of its statements that nothing else in its file has."""
    inside = Counter(each.key for each in function.beneath() if is_distinctive(each))
    in_file = Counter(each.key for each in function.text.top.and_beneath())
    return {key for key, count in inside.items() if in_file[key] == count}


def _keys_at_site(change: Change) -> set[Key]:
    if isinstance(change, Rewrite):
        return {change.base.key}
    gap = change.base
    statements = gap.statements or [each for each in (gap.above, gap.below) if each]
    return {each.key for statement in statements for each in statement.and_beneath()}


def _can_be_inlined(function: Statement, changes: Sequence[Change], old: Release) -> bool:
    """A `return` means something else in the caller, and a second caller would have a copy of its own to mend."""
    edited = [each for change in changes for statements in change.old_and_new for each in statements]
    if any(
        isinstance(node, ast.Return | ast.Yield | ast.YieldFrom) for each in edited for node in head_nodes(each.node)
    ):
        return False
    text, name = function.text, function.name
    others = [] if name.startswith("_") else [path for path in old.near(text.path) if path != text.path]
    uses = [
        node
        for node in ast.walk(text.source.tree)
        if isinstance(node, ast.Name | ast.Attribute) and last_name(node) == name
    ]
    return len(uses) == 1 and not any(spells(old.data(path), name) for path in others)
