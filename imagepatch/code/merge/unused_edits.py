"""Finds an edit that no longer does anything, since upstream has stopped using what it changes."""

import re

from imagepatch.code.align.outline import Text
from imagepatch.code.align.pairing import target_of
from imagepatch.code.merge.already_upstream import changes_code
from imagepatch.code.merge.changes import Rewrite, changes_in
from imagepatch.code.merge.package_versions import Release


def unused_now(base: Text, ours: Text, old: Release, result: Release) -> list[str]:
    """The edit's constants and private functions that the old package used, and that the new one only defines."""
    if not base.is_code or not ours.is_code:
        return []
    names = set()
    for change in filter(changes_code, changes_in(base.top, ours.top)):
        if change.scope.is_function and change.scope.name.startswith("_") and not change.scope.name.endswith("__"):
            names.add(change.scope.name)
        elif isinstance(change, Rewrite) and not change.scope.is_function:
            names.add(target_of(change.base.node))
    defined = sorted(name for name in names if name.isidentifier() and name.encode() in result.data(base.path))
    return [name for name in defined if not _is_used(name, result, base.path) and _is_used(name, old, base.path)]


def _is_used(name: str, release: Release, home: str) -> bool:
    """Whether the package spells it more than once. A comment or a string counts, since it may be looked up so."""
    word, count = re.compile(rb"\b%b\b" % re.escape(name.encode())), 0
    for path in dict.fromkeys([home, *release.near(home)]):
        if name.encode() in release.data(path):
            count += len(word.findall(release.data(path)))
        if count > 1:
            return True
    return False
