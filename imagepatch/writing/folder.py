"""The only writer of target files.

The record says what is about to happen, then the originals are stored, then every new file is written beside its
old one, and only then are they renamed. A run that dies on the way leaves a record from which `recover` finishes.
"""

import contextlib
import errno
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping

from imagepatch.core.errors import MachineError
from imagepatch.fs.file import LINK, File, read_file
from imagepatch.fs.folder import Folder
from imagepatch.planning.workspace import Workspace
from imagepatch.record.model import History, Record
from imagepatch.record.store import Store
from imagepatch.writing import files
from imagepatch.writing.state import StateWriter, locked

__all__ = ["commit", "locked", "needs_recovery", "recover", "replace_file"]


def commit(root: str, state: str, workspace: Workspace) -> None:
    """Write the workspace's edits under `root`. The caller holds the lock on `state`."""
    store, writer = workspace.store, StateWriter(state, workspace.store.base)
    if store.is_newer:
        raise MachineError(f"nothing was written: {store.problem}", "upgrade imagepatch, or name another --state")
    edits = {change.path: File(change.after, change.mode_after) for change in workspace.changes()}
    intent = {path: history for path, history in workspace.histories.items() if history != store.record.files.get(path)}
    intent.update({path: workspace.histories[path] for path in edits})
    tree = Folder(root)
    _refuse_obstacles(tree, workspace)
    missing = {
        folder for path, file in edits.items() if file.data is not None for folder in _missing_folders(tree, path)
    }
    journal = Record(store.record.files, sorted({*store.record.folders, *missing}), intent)
    if store.problem:
        writer.set_aside()
    try:
        writer.save(journal)
        writer.keep(journal, workspace.contents)
        _write(root, {**_wheel_records(tree, edits, intent), **edits})
    except OSError:
        with contextlib.suppress(OSError):  # the journal stays for the next run if this fails too
            recover(root, state, Store(Folder(), state, Folder(root), store.base))
        raise
    _run_commands(tree, workspace.commands, edits)
    final = {path: history for path, history in workspace.histories.items() if history.patches}
    writer.finish(Record(final, _remove_empty(Folder(root), journal.folders)))


def replace_file(path: str, data: bytes) -> None:
    """For one of the user's own files, such as a Dockerfile."""
    real = os.path.realpath(path)
    files.write(real, File(data, os.stat(real).st_mode), model=real)


def needs_recovery(state: str, store: Store) -> bool:
    return not store.problem and (bool(store.record.intent) or StateWriter(state, store.base).has_leftovers())


def recover(root: str, state: str, store: Store) -> None:
    """Clear up after a commit that was cut short. The store has already seen which of its files were written."""
    tree, intent = Folder(root), store.record.intent
    records = {
        path for history in intent.values() if history.root for path in tree.glob(f"{history.root}/*.dist-info/RECORD")
    }
    for path in [*intent, *records]:
        while path != "/":
            files.remove(files.temporary(tree.root + tree.entry(path)))
            path = posixpath.dirname(path)
    current = {path: read_file(tree, path) for path, history in intent.items() if history.root}
    _write(root, _wheel_records(tree, current, intent))
    _run_commands(tree, [], intent)
    StateWriter(state, store.base).finish(Record(store.record.files, _remove_empty(tree, store.record.folders)))


def _run_commands(tree: Folder, commands: list[tuple[str, ...]], written: Iterable[str]) -> None:
    if any(path.startswith(tree.entry("/etc/ld.so.conf")) for path in written):
        commands = [("ldconfig",), *commands]
    for command in dict.fromkeys(commands):
        from imagepatch.writing.commands import run_command

        run_command(tree.root, command)


def _refuse_obstacles(tree: Folder, workspace: Workspace) -> None:
    """Find what would stop the commit halfway, before it starts."""
    changes = workspace.changes()
    files.refuse_mounts([tree.root + tree.entry(change.path) for change in changes])
    for change in changes:
        if LINK not in (change.mode_before, change.mode_after) and read_file(tree, change.path).data != change.before:
            raise MachineError(f"nothing was written: {tree.shown(change.path)} changed during the run", "run it again")


def _missing_folders(tree: Folder, path: str) -> list[str]:
    folder = posixpath.dirname(path)
    if tree.exists(folder) and not tree.is_dir(folder):
        raise NotADirectoryError(errno.ENOTDIR, "Not a folder", tree.shown(folder))
    return [] if tree.is_dir(folder) else [*_missing_folders(tree, folder), folder]


def _wheel_records(tree: Folder, edits: Mapping[str, File], histories: Mapping[str, History]) -> dict[str, File]:
    from imagepatch.writing.wheel_record import updated_records

    by_root: dict[str, dict[str, bytes | None]] = defaultdict(dict)
    for path, file in edits.items():
        if histories[path].root:
            by_root[histories[path].root][path] = file.data
    updated = {
        path: file for root, contents in by_root.items() for path, file in updated_records(tree, root, contents).items()
    }
    return {path: file for path, file in updated.items() if path not in edits}


def _write(root: str, edits: Mapping[str, File]) -> None:
    for folder in sorted({posixpath.dirname(path) for path in edits}):
        _make_private(root, folder)
    tree = Folder(root)
    places = {path: tree.root + tree.entry(path) for path in edits}
    for path, file in edits.items():
        if file.data is not None:
            files.make_folder(os.path.dirname(places[path]))
            files.stage(places[path], file, tree.on_disk(path))
    for place in places.values():
        files.drop_bytecode(place)
    for path, file in edits.items():
        if file.data is not None:
            files.publish(places[path])
    for path, file in edits.items():  # last, so that a renamed file is never in neither place
        if file.data is None and os.path.lexists(places[path]):
            os.unlink(places[path])


def _make_private(root: str, folder: str) -> None:
    """Planning resolves every link in a path but those that lead out of an import root, to something shared."""
    tree = Folder(root)
    if tree.real(folder) != folder:
        _make_private(root, posixpath.dirname(folder))
        tree = Folder(root)
        if tree.link(folder) is not None and tree.is_dir(folder):
            files.make_private(tree.root + folder, tree.on_disk(folder), tree.real(folder))


def _remove_empty(tree: Folder, folders: list[str]) -> list[str]:
    """Returns the folders that are still in use."""
    for folder in sorted(folders, reverse=True):
        for path in (f"{folder}/__pycache__", folder):
            with contextlib.suppress(OSError):
                os.rmdir(tree.root + tree.entry(path))
    return [folder for folder in folders if os.path.isdir(tree.root + tree.entry(folder))]
