"""Finds the edited files, before and after: in a checkout, an installed package, or a diff."""

import csv
import os
import posixpath
import re
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.core.fields import Attachment, Invalid
from imagepatch.core.results import Origin
from imagepatch.fs.file import MISSING, File, read_file
from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import Tree, is_inside
from imagepatch.planning.run import plan_run
from imagepatch.planning.verdict import Policy
from imagepatch.planning.view import View
from imagepatch.pyenv.distributions import installed_version, record_hash
from imagepatch.pyenv.modules import Modules
from imagepatch.record.store import Store
from imagepatch.spec.model import Location, Patch, PlacedStep, Spec
from imagepatch.steps.files.diff import Diff
from imagepatch.targets.git import git, import_roots, open_commit
from imagepatch.targets.wheel import open_release, open_wheel


class Edited(NamedTuple):
    path: str  # from the import root
    old: File
    new: File


def from_checkout(folder: str, base: str) -> list[Edited]:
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
    listed += git(top, "ls-files", "--others", "--exclude-standard", "-z")
    now, edits = Folder(top), []
    with open_commit(top, base) as then:
        for path in sorted({f"/{os.fsdecode(name)}" for name in listed.split(b"\0") if name}):
            if "/__pycache__/" not in path and now.link(path) is None and not now.is_dir(path):
                edits.append(Edited(_from_import_root(then, "/", path), read_file(then, path), read_file(now, path)))
    return edits


def _from_import_root(tree: Tree, top: str, path: str) -> str:
    return posixpath.relpath(path, max((root for root in import_roots(tree, top) if is_inside(path, root)), key=len))


def from_package(view: View, name: str, wheel: str | None) -> list[Edited]:
    """RECORD says which files belong to it. The originals come from its wheel."""
    modules, tree = Modules(view.tree, view.environments[0]), view.tree
    version = installed_version(modules, name)
    spelling = re.sub(r"[-_.]+", "[-_.]", re.escape(name).replace("\\", ""))
    records = [
        (root, e)
        for root in modules.roots
        for e in tree.names(root)
        if re.fullmatch(rf"(?i){spelling}-.*\.dist-info", e)
    ]
    if not version or not records:
        raise UsageError(
            f"{name} is not installed in {modules.environment.name}", "choose the environment with --python"
        )
    root, info = records[0]
    if '"editable": true' in tree.text(f"{root}/{info}/direct_url.json").replace('":t', '": t'):
        raise UsageError(f"{name} is an editable install", "capture its checkout instead")
    rows = [row for row in csv.reader(tree.text(f"{root}/{info}/RECORD").splitlines()) if len(row) > 1]
    hashes = {row[0]: row[1] for row in rows if row[1] and not row[0].startswith(("../", f"{info}/"))}
    owned = {
        line.partition(",")[0]
        for path in tree.glob(f"{root}/*.dist-info/RECORD")
        for line in tree.text(path).splitlines()
    }
    added = [
        relative
        for top in {path.partition("/")[0] for path in hashes if "/" in path}
        for module in modules.walk(top)
        if module.source
        and is_inside(module.source, root)
        and (relative := posixpath.relpath(module.source, root)) not in owned
    ]
    changed = [
        path
        for path, digest in hashes.items()
        if _digest(tree.read(f"{root}/{path}") if tree.is_file(f"{root}/{path}") else None) != digest
    ]
    if not changed and not added:
        return []
    with open_wheel(wheel) if wheel else open_release(f"{name}=={version}") as original:
        for path in (path for path in changed if _digest(read_file(original.tree, f"/{path}").data) != hashes[path]):
            raise UsageError(
                f"{path} in {original.name} is not the file that was installed",
                "give the wheel that was installed with --wheel, or `revert` first",
            )
        edits = [
            Edited(path, read_file(original.tree, f"/{path}"), read_file(tree, f"{root}/{path}"))
            for path in sorted(changed + added)
        ]
    return [edit._replace(old=edit.old._replace(mode=edit.new.mode)) if edit.old != MISSING else edit for edit in edits]


def _digest(data: bytes | None) -> str:
    return "" if data is None else record_hash(data)


def from_diff(view: View, path: str, strip: int | None) -> list[Edited]:
    """What the diff would do to the target, which is left as it is."""
    if not os.path.isfile(path):
        raise UsageError(f"--diff {path} is not a file")
    try:
        with open(path, "rb") as file:
            parts = Diff(path=Attachment(path, file.read()), strip=strip).parts()
    except Invalid as error:
        raise UsageError(f"--diff {error}", error.hint) from None
    beside, origin = tuple(p.path for p in parts), Origin(path, 0)
    steps = tuple(PlacedStep(p.kind, p.step, Location(file=(p.path,), beside=beside), origin, {}) for p in parts)
    spec = Spec((Patch(id="diff", why="", steps=steps),), (), (), {}, ())
    plan = plan_run(spec, view, Store(view.tree, None, view.tree), Policy())
    (result,) = plan.result.patches
    if result.state != "pending":
        raise UsageError(
            f"{path} doesn't apply: {result.message or 'it is applied already'}",
            "name the original code with --path or --python; --strip drops leading folders from the diff's paths",
        )
    return [
        Edited(
            _from_import_root(view.tree, plan.workspace.histories[c.path].root, c.path),
            File(c.before, c.mode_before),
            File(c.after, c.mode_after),
        )
        for c in plan.workspace.changes()
    ]
