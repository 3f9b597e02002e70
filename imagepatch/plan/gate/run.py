"""Runs every check on the result of some changes."""

from collections.abc import Iterator, Sequence

from imagepatch.core.trees.file import FileChange
from imagepatch.plan.gate.data_files import broken_data
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.syntax import is_python_edit
from imagepatch.targets.view import View


def findings(view: View, changes: Sequence[FileChange]) -> list[Finding]:
    """What would newly go wrong if the view's tree had all these changes. Of one code on one line, only the first."""
    edited = []
    found: list[Finding] = []
    for change in changes:
        if is_python_edit(change):
            edited.append(change)
        else:
            found += broken_data(change)
    if edited:
        found += _in_python(view, changes, edited)
    distinct: dict[object, Finding] = {}
    for finding in found:
        distinct.setdefault((finding.code, finding.path, finding.line), finding)
    return list(distinct.values())


def _in_python(view: View, changes: Sequence[FileChange], edited: Sequence[FileChange]) -> Iterator[Finding]:
    from imagepatch.plan.gate.environment_change import scenes_of
    from imagepatch.plan.gate.python import findings_in

    for scene in scenes_of(view, changes, edited):
        yield from findings_in(scene)
