"""Finds the edited files, before and after: in a checkout or a diff."""

import contextlib
import dataclasses
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from imagepatch.core import limits
from imagepatch.core.credentials import may_hold_credentials
from imagepatch.core.errors import UsageError
from imagepatch.core.fields import Attachment, Invalid
from imagepatch.core.results import Origin, PatchResult
from imagepatch.core.trees.file import File, FileChange, read_file
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import is_inside
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.spec.files import read_limited
from imagepatch.spec.model import Patch, Spec
from imagepatch.spec.patch import place_parts
from imagepatch.spec.steps.files.diff import Diff
from imagepatch.targets.git import git, import_roots, open_commit
from imagepatch.targets.record.store import Store
from imagepatch.targets.view import View

_MOST_NAMED = 10
_BACKUPS = ("~", ".bak", ".orig", ".rej", ".swp")


class Edited(NamedTuple):
    root: str  # the import root
    path: str  # from there
    old: File
    new: File

    @property
    def whole_path(self) -> str:
        return posixpath.join(self.root, self.path)


class Edits(NamedTuple):
    """`original` has all the code as it was, and no record."""

    original: View
    files: list[Edited]
    left_out: tuple[str, ...] = ()  # notes for the user


def edits_of(original: View, changes: Iterable[FileChange], roots: Iterable[str]) -> Edits:
    """Each file goes by the innermost of the import roots that holds it."""
    roots = list(roots)
    files = []
    for path, old, new in sorted(changes):
        root = max((root for root in roots if is_inside(path, root)), key=len, default=posixpath.dirname(path))
        files.append(Edited(root, posixpath.relpath(path, root), old, new))
    return Edits(dataclasses.replace(original, store=Store()), files)


@contextlib.contextmanager
def from_checkout(folder: str, base: str) -> Iterator[Edits]:
    """The work tree against a commit, with files that git doesn't track yet."""
    if not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder", "name a git checkout, or use --package or --diff")
    try:
        top = os.fsdecode(git(folder, "rev-parse", "--show-toplevel")).rstrip("\n")
    except UsageError as error:
        raise UsageError(
            f"{folder} is not a git checkout ({error.message})", "for installed code, use --package"
        ) from None
    listed = git(top, "diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", "--end-of-options", base)
    untracked = _paths(git(top, "ls-files", "--others", "--exclude-standard", "-z"))
    now, changes, left_out = Folder(top), [], []
    with open_commit(top, base) as then:
        for path in sorted({*_paths(listed), *untracked}):
            if now.link(path) is not None or now.is_dir(path):
                left_out.append(f"{path[1:]}: left out, since it is a link or a repository of its own")
                continue
            change = FileChange(path, read_file(then, path), read_file(now, path))
            if path in untracked and may_hold_credentials(path, change.after.data or b""):
                left_out.append(f"{path[1:]}: left out, since it may hold credentials; `git add` it to capture it")
            elif path in untracked and path.endswith(_BACKUPS):
                left_out.append(f"{path[1:]}: left out, since it is a backup")
            else:
                changes.append(change)
        roots = import_roots(then)
        edits = edits_of(View(tree=then, name=top, paths=tuple(roots)), changes, roots)
        yield edits._replace(left_out=(*left_out, *_ignored(top)))


def _paths(listed: bytes) -> set[str]:
    paths = {f"/{os.fsdecode(name)}" for name in listed.split(b"\0") if name}
    return {path for path in paths if "/__pycache__/" not in path}


def _ignored(top: str) -> list[str]:
    paths = sorted(_paths(git(top, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")))
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return (
        [f"left out, since git ignores them: {', '.join(path[1:] for path in paths[:_MOST_NAMED])}{more}"]
        if paths
        else []
    )


def from_diff(view: View, path: str, strip: int | None, accept: tuple[str, ...]) -> Edits:
    """What the diff would do to the target, which is left as it is."""
    if not os.path.isfile(path):
        raise UsageError(f"--diff {path} is not a file")
    try:
        parts = Diff(path=[Attachment(path, read_limited(path, limits.FILE_BYTES))], strip=strip).parts()
    except Invalid as error:
        raise UsageError(f"--diff {error}", error.hint) from None
    except ValueError as error:
        raise UsageError(f"--diff {path}: {error}", "split it, or leave out its generated files") from None
    patch = Patch(id="diff", why="", accept=accept, file_steps=tuple(place_parts(parts, Origin(path, 0), {})))
    spec = Spec(patches=(patch,), goals=(), sources=(), params={}, files=())
    result, changes, _ = plan_run(spec, dataclasses.replace(view, store=Store()), Policy())
    if not changes.record:
        raise UsageError(
            f"{path} doesn't apply: {result.patches[0].message or 'it is applied already'}",
            _hint(result.patches[0]),
        )
    histories = changes.record.after.files  # a wheel's RECORD changes too, and has none
    edited = [change for change in changes.files if change.path in histories]
    roots = [root for change in edited for root in import_roots(view.tree, histories[change.path].root)]
    if view.files_only:  # it may be the top of a checkout that keeps its packages in a folder
        view = dataclasses.replace(view, paths=tuple(dict.fromkeys([*view.paths, *roots])))
    return edits_of(view, edited, roots)


def _hint(result: PatchResult) -> str:
    if strip := re.fullmatch(r"set `strip: (\d+)`", result.hint):
        return f"give --strip {strip[1]}"
    if result.accept:
        return f"mend the diff; if it is right, add --accept {result.code}"
    return "name the original code with --path or --python; --strip drops leading folders from the diff's paths"
