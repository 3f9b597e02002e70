"""Writes a change set into a folder on this machine.

The record says what is about to happen, then the originals are stored, then every new file is written beside its old
one, and only then are they renamed. After an error or a signal, the old files are put back. A run that is killed on the
way leaves a record from which the next plan finishes the job.
"""

import contextlib
import os
import posixpath
from collections.abc import Iterable, Mapping

from imagepatch.core.record import History
from imagepatch.core.trees.blob import Blob
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import folders_above
from imagepatch.delivery.destination import Destination
from imagepatch.delivery.folder import atomic_files, locks
from imagepatch.delivery.folder.obstacles import refuse_obstacles
from imagepatch.delivery.folder.state import StateWriter
from imagepatch.plan.changeset import ChangeSet, RecordChange


class FolderDestination(Destination):
    """The caller holds the lock on the state folder. A folder has no config, so that change is left to others."""

    def __init__(self, root: str, state: StateWriter) -> None:
        self._root, self._state = root, state

    def write(self, changes: ChangeSet) -> None:
        record = changes.record
        if not record:
            return
        # Runs with different state folders may share a tree.
        with locks.locked_folders(self._folders_of(changes.files), already_held=self._state.folder):
            refuse_obstacles(Folder(self._root), changes)
            self._clear_leftovers(record.before.intent)
            self._write_files(changes, record)
        if changes.actions:
            from imagepatch.delivery.folder.actions import carry_out

            carry_out(changes.actions, Folder(self._root))
        self._remove_if_empty(changes.emptied_folders)
        self._state.finish(record.after)

    def _folders_of(self, changes: Iterable[FileChange]) -> set[str]:
        tree = Folder(self._root)
        return {tree.on_disk(tree.existing_folder(change.path)) for change in changes}

    def _clear_leftovers(self, unfinished: Mapping[str, History]) -> None:
        tree = Folder(self._root)
        folders = {folder for path in unfinished for folder in folders_above(path)}
        for root in {history.root for history in unfinished.values() if history.root}:
            folders.update(f"{root}/{name}" for name in tree.names(root) if name.endswith(".dist-info"))
        for folder in folders:
            atomic_files.clear_temporaries(tree.on_disk(folder))

    def _write_files(self, changes: ChangeSet, record: RecordChange) -> None:
        batch, undoing = atomic_files.Batch(), atomic_files.Batch()
        try:
            self._state.begin(record)
            for folder in changes.private_folders:
                self._make_private(folder)
            tree = Folder(self._root)
            for change in changes.files:
                place = tree.entry_on_disk(change.path)
                batch.stage(place, change.after, model=tree.on_disk(change.path))
                if isinstance(change.before.content, Blob):  # it can't be read once it has been replaced
                    undoing.keep(place, change.before)
            for path in changes.stale_bytecode:
                atomic_files.remove(tree.entry_on_disk(path))
            batch.publish()
        except BaseException:
            with contextlib.suppress(OSError):  # if this fails too, the record still says what was under way
                self._roll_back(batch, undoing, changes, record)
            raise
        finally:
            undoing.discard()

    def _make_private(self, folder: str) -> None:
        tree = Folder(self._root)  # each of these changes where the next one's links lead
        if tree.link(folder) is not None:
            atomic_files.make_private(tree.entry_on_disk(folder), tree.on_disk(folder), seen_as=tree.real(folder))

    def _roll_back(
        self, batch: atomic_files.Batch, undoing: atomic_files.Batch, changes: ChangeSet, record: RecordChange
    ) -> None:
        published = batch.published()
        batch.discard()
        tree = Folder(self._root)
        try:
            for change in changes.files:
                place = tree.entry_on_disk(change.path)
                if place not in published:
                    undoing.drop(place)
                elif not isinstance(change.before.content, Blob):
                    undoing.stage(place, change.before, model=tree.on_disk(change.path))
            undoing.publish()
        finally:
            undoing.discard()
        new_folders = set(record.during.folders) - set(record.before.folders)
        self._remove_if_empty(sorted(new_folders, reverse=True))
        self._state.finish(record.before)

    def _remove_if_empty(self, folders: Iterable[str]) -> None:
        tree = Folder(self._root)
        for folder in folders:
            for path in (posixpath.join(folder, "__pycache__"), folder):
                with contextlib.suppress(OSError):
                    os.rmdir(tree.entry_on_disk(path))
