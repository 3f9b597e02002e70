"""Checks that a patch leaves Python that compiles, and tells a broken file from one for a newer Python."""

import contextlib
import re
import sys
from typing import NamedTuple

from imagepatch.code.syntax.compiling import check_compiles
from imagepatch.code.syntax.file_type import is_python
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import LINK, FileChange
from imagepatch.core.trees.tree import is_inside
from imagepatch.targets.view import View


class _Feature(NamedTuple):
    version: tuple[int, int]  # the first Python that has it
    line: int
    words: str


def is_python_edit(change: FileChange) -> bool:
    """A script that never compiled may be for Python 2, or be a template. Then we can't judge it."""
    if change.before.is_large or change.after.is_large:
        return False
    before, after = change.before.data, change.after.data
    if before == after or change.after.mode == LINK or not is_python(change.path, after or before):
        return False
    if change.path.endswith(".py"):
        return True
    try:
        check_compiles(None, before or b"")
    except Drift:
        return False
    return True


def check_syntax(view: View, change: FileChange) -> None:
    """Raises Drift. Syntax that the target's Python has, and ours lacks, is left to ty."""
    if change.after.content is None or not is_python_edit(change):
        return
    before, after = change.before.data, change.after.data or b""
    try:
        check_compiles(before, after)
    except Drift as drift:
        drift.path = change.path
        if drift.code == "unparsable" and _newest_feature(before or b""):
            return
        feature = _newest_feature(after) if drift.code == "syntax-error" else None
        if not feature:
            raise
        if feature.version > _oldest_python(view, change.path):
            raise _too_new(feature, change.path) from None


def with_its_cause(drift: Drift, data: bytes) -> Drift:
    """For a file that our Python can't parse."""
    feature = _newest_feature(data)
    return _too_new(feature, drift.path) if feature else drift


def _oldest_python(view: View, path: str) -> tuple[int, int]:
    importing = [env for env in view.environments if any(is_inside(path, root) for root in env.roots)]
    return min(env.version or sys.version_info[:2] for env in importing or view.environments)


def _too_new(feature: _Feature, path: str | None) -> Drift:
    needed = "Python {}.{}".format(*feature.version)
    return Drift(
        "code that Python {}.{}, which runs imagepatch, can parse".format(*sys.version_info),
        f"newer syntax, which needs {needed}: {feature.words}",
        path=path,
        line=feature.line,
        fix=f"run imagepatch on {needed} or newer",
        code="newer-python",
    )


def _newest_feature(data: bytes) -> _Feature | None:
    """None unless newer syntax is all that keeps our Python from parsing the code."""
    from pathlib import Path  # a run with nothing to do needs it nowhere else

    from imagepatch.plan.gate.ty.program import CheckerFailed, run_ty, scratch_folder

    errors = []
    with scratch_folder() as folder, contextlib.suppress(CheckerFailed):
        Path(folder, "code.py").write_bytes(data)
        errors = run_ty(Path(folder), ["code.py"], [], sys.version_info[:2], [])
    features = []
    for error in errors:
        added = re.search(r" on Python [\d.]+ \(syntax was added in Python 3\.(\d+)\)", error.message)
        if not added:
            return None
        features.append(_Feature((3, int(added[1])), error.line, error.message[: added.start()]))
    return max(features, default=None)
