"""Turns a change set into mounts. A mount can replace a file's content, but can't delete a file or be a link."""

import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from imagepatch.code.environments.bytecode import compiled_copies
from imagepatch.core.errors import UsageError
from imagepatch.core.limits import MIB
from imagepatch.core.trees.file import LINK, File, FileChange, read_entry, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree, folders_above
from imagepatch.delivery.mounts.content import Content, Size, copy_of_folder, fits
from imagepatch.delivery.mounts.sharing import ImportRoots, other_names
from imagepatch.delivery.offline_actions import files_of_actions
from imagepatch.node import layout
from imagepatch.node.loader.cache import CACHE
from imagepatch.plan.changeset import ChangeSet

_SMALL = Size(bytes=32 * MIB, entries=2_000)
_LARGEST = Size(bytes=256 * MIB, entries=50_000)
# A launcher mounts the node's own files into these, and a copy of the folder would hide them.
_LAUNCHERS_FOLDERS = ("/", "/etc", "/opt", "/usr", "/run", "/var", "/tmp")


class Mounts(NamedTuple):
    targets: list[str]  # paths in the image, none inside another
    content: Content
    tree: Tree  # the image, as it is with them
    originals: list[str]  # of patched files, where no mount hides them
    notes: list[str]


def choose_mounts(tree: Tree, changes: ChangeSet, roots: ImportRoots) -> Mounts:
    notes: list[str] = []
    wanted = {change.path: change.after for change in changes.files} | files_of_actions(tree, changes)
    wanted = _with_command_as_copy(tree, wanted)
    private = _to_keep_private(tree, wanted, roots)
    files = _at_real_paths(tree, {path: file for path, file in wanted.items() if path not in private}, notes)
    edits = files | {path: wanted[path] for path in private}
    after = Overlay(tree, [FileChange(path, read_entry(tree, path), file) for path, file in edits.items()])
    _refuse_ruled_out(after, wanted, roots)
    targets = {_target(tree, after, path, file, roots) for path, file in files.items()}
    targets |= {_folder_of_link(tree, after, path, sharer) for path, sharer in private.items()}
    # Python passes over empty bytecode, and reads the source. The copy of a folder has no bytecode.
    sources = {*wanted, *files} - private.keys()
    hidden = {tree.real(compiled) for path in sources for compiled in compiled_copies(tree, path)}
    outermost = _outermost(targets | set(filter(tree.is_file, hidden)))
    content: Content = {}
    for target in outermost:
        if target in hidden:
            content[target] = File(b"")
        elif after.is_dir(target):
            content.update(copy_of_folder(after, target))
        else:
            content[target] = files[target]
    if new := [target for target in outermost if not tree.exists(target)]:
        notes.append(f"the image lacks {', '.join(new)}, so the launcher must be able to make a mount point")
    if tree.entry(CACHE) in outermost:
        notes.append(
            f"a mounted {CACHE} can't take the driver's libraries from NVIDIA's container hook; prefer `build`"
        )
    originals = [tree.real(path) for path in private]
    return Mounts(targets=outermost, content=content, tree=after, originals=originals, notes=notes)


def _with_command_as_copy(tree: Tree, wanted: dict[str, File]) -> dict[str, File]:
    """A link can't be mounted without its whole folder, and the node runtime runs from anywhere."""
    files = dict(wanted)
    for path in map(tree.entry, layout.COMMANDS):
        if path in files:
            files[path] = files.get(tree.entry(layout.RUNTIME)) or read_file(tree, layout.RUNTIME)
    return files


def _to_keep_private(tree: Tree, wanted: dict[str, File], roots: ImportRoots) -> dict[str, str]:
    """The linked paths to patch in place of their links, each with a path that following links would change.

    They are all or none, as in a build, since a private folder would miss a file that is added to the shared one.
    """
    linked = [path for path in wanted if roots.is_patched_path(path) and _real_path(tree, path, wanted[path]) != path]
    for path in linked:
        if sharer := _sharer(tree, path, wanted, {*roots.patched, *roots.ruled_out, *roots.others}):
            return dict.fromkeys(linked, sharer)
    return {}


def _refuse_ruled_out(after: Tree, wanted: dict[str, File], roots: ImportRoots) -> None:
    for path in wanted:
        if sharer := _sharer(after, path, wanted, roots.ruled_out):
            message = f"{sharer} leads to {path}, so a mount would patch an environment that the spec rules out"
            raise UsageError(message, "give that environment a copy of its own, or remove its `!` entry in `pythons`")


def _sharer(tree: Tree, path: str, wanted: dict[str, File], roots: Collection[str]) -> str | None:
    """Another name of the file, which should not get the same change."""
    return next((name for name in other_names(tree, path, roots) if wanted.get(name) != wanted[path]), None)


def _folder_of_link(before: Tree, after: Tree, path: str, sharer: str) -> str:
    """Only a copy of the folder that holds a link can put something else in the link's place."""
    folder = next(folder for folder in folders_above(path) if before.real(folder) == folder and before.is_dir(folder))
    if not _can_be_copied(after, folder):
        message = f"to patch {path} and not {sharer}, all of {folder} would have to be mounted, which is too much"
        raise UsageError(message, "use `imagepatch build`")
    return folder


def _can_be_copied(tree: Tree, folder: str) -> bool:
    return folder not in _LAUNCHERS_FOLDERS and fits(tree, folder, _LARGEST)


def _real_path(tree: Tree, path: str, file: File) -> str:
    return tree.real(path) if _is_content(file) and tree.is_file(path) else tree.entry(path)


def _at_real_paths(tree: Tree, wanted: dict[str, File], notes: list[str]) -> dict[str, File]:
    """A mount follows links, so it changes the file for all that link to it."""
    files: dict[str, File] = {}
    for path, file in wanted.items():
        real = _real_path(tree, path, file)
        if files.setdefault(real, file) != file:
            message = f"{path} and another file are both {real}, and are patched differently; one mount can't do that"
            raise UsageError(message, "use `imagepatch build`")
        if real != path:
            notes.append(f"{path} leads to {real}, so all that links there gets the change too")
    return files


def _target(before: Tree, after: Tree, path: str, file: File, roots: ImportRoots) -> str:
    """What must be mounted for one change."""
    if _is_content(file) and before.is_file(path):
        return path
    if path == layout.APPTAINER_HOOK:  # its folder would hide the one that Apptainer adds to a Docker image
        return path
    mountable = [entry for entry in (path, *folders_above(path)) if entry not in _LAUNCHERS_FOLDERS]
    new = [entry for entry in mountable if not before.entry_mode(entry)]
    outermost = new[-1] if new else path
    folder = posixpath.dirname(outermost)
    can_be_mounted_alone = bool(new) and (_is_content(file) or outermost != path)
    if can_be_mounted_alone:
        return folder if roots.is_in_package(folder) and fits(after, folder, _SMALL) else outermost
    if not _can_be_copied(after, folder):
        message = f"to delete {path} or make it a link, all of {folder} would have to be mounted, which is too much"
        raise UsageError(message, "use `imagepatch build`")
    return folder


def _is_content(file: File) -> bool:
    """Neither a deletion nor a link."""
    return file.content is not None and file.mode != LINK


def _outermost(paths: Iterable[str]) -> list[str]:
    all_paths = set(paths)
    return sorted(path for path in all_paths if all_paths.isdisjoint(folders_above(path)))
