"""Runs every check on the result of some changes."""

from collections.abc import Iterator, Sequence

from imagepatch.fs.file import FileChange
from imagepatch.planning.checks.data_files import broken_data
from imagepatch.planning.checks.finding import Finding
from imagepatch.planning.checks.syntax import is_python_edit
from imagepatch.planning.view import View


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
    from imagepatch.planning.checks.calls import broken_calls
    from imagepatch.planning.checks.captures import captures
    from imagepatch.planning.checks.dead_code import dead_code
    from imagepatch.planning.checks.imports import missing_at_run_time
    from imagepatch.planning.checks.overwrites import overwrites
    from imagepatch.planning.checks.repeats import repeats
    from imagepatch.planning.checks.scene import scenes_of
    from imagepatch.planning.checks.ty.new_errors import new_errors
    from imagepatch.planning.checks.users import changed_names, users_of

    for scene in scenes_of(view, changes, edited):
        names = changed_names(scene)
        users = users_of(scene, names)
        for revision in scene.parsed:
            assert revision.new
            yield from overwrites(revision, revision.new)
            yield from captures(revision, revision.new)
            yield from repeats(revision, revision.new)
            yield from dead_code(revision, revision.new, scene.after)
        yield from missing_at_run_time(scene, users, names)
        yield from broken_calls(scene, users)
        yield from new_errors(scene, users)
