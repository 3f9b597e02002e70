"""Writes and locks the state folder."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator, Mapping

from imagepatch.fs.file import File
from imagepatch.record.model import Record
from imagepatch.record.store import ORIGINALS, RECORD
from imagepatch.writing import files

_DAMAGED = f"{RECORD}.damaged"
_IGNORE = ".gitignore"


@contextlib.contextmanager
def locked(folder: str) -> Iterator[None]:
    """Hold the folder against other runs. Locking one that exists writes nothing."""
    while True:
        files.make_folder(folder)
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except FileNotFoundError:
            if os.path.lexists(folder):
                raise
            continue
        try:
            with contextlib.suppress(OSError):  # some network file systems can't lock
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            # A revert may have removed the folder while we waited.
            if os.path.isdir(folder) and os.path.samestat(os.fstat(descriptor), os.stat(folder)):
                yield
                return
        finally:
            os.close(descriptor)


class StateWriter:
    def __init__(self, folder: str, base: str) -> None:
        self._folder, self._base = folder, base
        self._originals = os.path.join(folder, ORIGINALS)

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def has_leftovers(self) -> bool:
        return any(name.endswith(files.TEMPORARY) for name in os.listdir(self._folder))

    def set_aside(self) -> None:
        """Keep a record that can't be read; it may be all that names the originals."""
        os.replace(self._path(RECORD), self._path(_DAMAGED))

    def save(self, record: Record) -> None:
        if self._base and not os.path.exists(self._path(_IGNORE)):
            files.write(self._path(_IGNORE), File(b"*\n"))
        files.write(self._path(RECORD), File(json.dumps(record.to_json(self._base), indent=1).encode() + b"\n"))

    def keep(self, record: Record, contents: Mapping[str | None, bytes | None]) -> None:
        for digest in _needed(record):
            if (data := contents.get(digest)) is not None:
                files.make_folder(self._originals)
                files.write(os.path.join(self._originals, digest), File(data, 0o600))  # an original may be a secret

    def finish(self, record: Record) -> None:
        """Store the final record, and remove all that it doesn't need."""
        damaged = os.path.exists(self._path(_DAMAGED))
        for name in set(os.listdir(self._originals) if os.path.isdir(self._originals) else ()) - _needed(record):
            if name.endswith(files.TEMPORARY) or (len(name) == 64 and not damaged):
                files.remove(os.path.join(self._originals, name))
        for name in (RECORD, _IGNORE):
            files.remove(files.temporary(self._path(name)))
        if record.files or damaged:
            self.save(record)
            return
        with contextlib.suppress(OSError):  # the user may keep other things here
            os.rmdir(self._originals)
        for name in [_IGNORE] * bool(self._base) + [RECORD]:
            files.remove(self._path(name))
        with contextlib.suppress(OSError):
            os.rmdir(self._folder)


def _needed(record: Record) -> set[str]:
    """Every version but the latest, which is the file itself."""
    histories = [*record.files.values(), *record.intent.values()]
    return {version.sha256 for history in histories for version in history.versions[:-1] if version.sha256}
