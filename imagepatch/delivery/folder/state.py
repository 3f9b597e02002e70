"""Writes and locks a state folder on this machine."""

import contextlib
import errno
import os
from collections.abc import Iterator

from imagepatch.core.errors import MachineError
from imagepatch.core.record import Record
from imagepatch.core.trees.file import File
from imagepatch.core.trees.tree import is_inside
from imagepatch.delivery.folder import atomic_files
from imagepatch.delivery.folder.locks import locked_state
from imagepatch.plan.changeset import RecordChange
from imagepatch.targets.record.format import dump_record
from imagepatch.targets.record.store import DAMAGED_RECORD, HASH_LENGTH, IGNORE, ORIGINALS, RECORD, StateFolder

_UNWRITABLE = (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)


class StateWriter:
    def __init__(self, state: StateFolder) -> None:
        self.folder, self._base = state.path, state.base
        self._originals = self._path(ORIGINALS)

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def exists(self) -> bool:
        return os.path.isdir(self.folder)

    def is_empty(self) -> bool:
        return not os.listdir(self.folder)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Runs that share a record take turns."""
        with self._explained_errors(), locked_state(self.folder):
            yield

    def begin(self, change: RecordChange) -> None:
        """Store what is about to happen, and the originals."""
        if change.replaces_damaged:  # it may be all that names the originals
            os.replace(self._path(RECORD), self._free_name(DAMAGED_RECORD))
        self._save(change.during)
        for digest, data in change.originals.items():
            atomic_files.write(os.path.join(self._originals, digest), File(data, 0o600))  # an original may be a secret

    def finish(self, record: Record) -> None:
        """Store the final record, and remove all that it doesn't need."""
        atomic_files.clear_temporaries(self.folder)
        atomic_files.clear_temporaries(self._originals)
        if os.path.exists(self._path(DAMAGED_RECORD)):
            self._save(record)
            return
        self._remove_originals(keep=record.needed_originals)
        if record.files or record.intent:
            self._save(record)
        else:
            self._remove_folder()

    def _free_name(self, name: str) -> str:
        path, number = self._path(name), 1
        while os.path.lexists(path):
            number += 1
            path = self._path(f"{name}.{number}")
        return path

    def _save(self, record: Record) -> None:
        if self._base and not os.path.exists(self._path(IGNORE)):
            atomic_files.write(self._path(IGNORE), File(b"*\n"))
        atomic_files.write(self._path(RECORD), File(dump_record(record, self._base)))

    def _remove_originals(self, keep: set[str]) -> None:
        if not os.path.isdir(self._originals):
            return
        for name in os.listdir(self._originals):
            if len(name) == HASH_LENGTH and name not in keep:
                atomic_files.remove(os.path.join(self._originals, name))

    def _remove_folder(self) -> None:
        """The user may keep other things here, and then the folder stays."""
        with contextlib.suppress(OSError):
            os.rmdir(self._originals)
        if self._base:
            atomic_files.remove(self._path(IGNORE))
        atomic_files.remove(self._path(RECORD))
        with contextlib.suppress(OSError):
            os.rmdir(self.folder)

    @contextlib.contextmanager
    def _explained_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            path = os.fsdecode(error.filename or "")
            is_ours = bool(path) and (is_inside(path, self.folder) or is_inside(self.folder, path))
            if is_ours and error.errno in _UNWRITABLE:
                message = f"can't keep the record in {self.folder}: {error.strerror}"
                raise MachineError(message, "run as root, or name a folder that you can write with --state") from error
            raise
