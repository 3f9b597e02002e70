"""The folder in which layers' indexes are kept.

It needs no lock. A file appears by one rename and never changes, and a run that has opened one can do without its name.
"""

import contextlib
import os
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from imagepatch.core.cache import cache_folder
from imagepatch.core.errors import MachineError, UsageError, is_out_of_files
from imagepatch.core.limits import MIB

LIMIT_VARIABLE = "IMAGEPATCH_CACHE_MIB"
_DEFAULT_MIB = 4096
_UNFINISHED = ".unfinished"
_ABANDONED_SECONDS = 6 * 3600
_SEAL_BYTES = 4


class LayerCache:
    def __init__(self) -> None:
        self.folder = Path(cache_folder("layers"))
        given = os.environ.get(LIMIT_VARIABLE) or str(_DEFAULT_MIB)
        if not given.isdecimal():
            raise UsageError(f"{LIMIT_VARIABLE} is {given!r}", "set it to a whole number of MiB")
        self.limit = int(given) * MIB

    def find(self, name: str) -> Path | None:
        """None if it is not there, or has been damaged."""
        path = self.folder / name
        try:
            if not _is_sealed(path):
                return None
        except OSError:
            return None
        with contextlib.suppress(OSError):  # a cache may be shared read-only
            os.utime(path)
        return path

    @contextlib.contextmanager
    def new_file(self) -> Iterator[Path]:
        """An empty file, which goes away unless it is given to `add`."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds files of private images
            handle, name = tempfile.mkstemp(_UNFINISHED, dir=self.folder)
        except OSError as error:
            if is_out_of_files(error):
                raise
            raise self.unwritable(error.strerror) from None
        os.close(handle)
        try:
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)

    def unwritable(self, cause: object) -> MachineError:
        hint = "free some space, or set XDG_CACHE_HOME to a folder that you can write"
        return MachineError(f"can't write the cache in {self.folder}: {cause}", hint)

    def add(self, path: Path, name: str) -> None:
        """The file gets a checksum at its end, which its reader must pass over."""
        with open(path, "r+b") as file:
            file.write(_checksum(file, path.stat().st_size))
        os.replace(path, self.folder / name)

    def size(self) -> int:
        return sum(status.st_size for _, status in self._files())

    def trim(self, limit: int) -> None:
        """Remove the files that were used longest ago, until the rest fit."""
        total = 0
        for path, status in sorted(self._files(), key=lambda file: -file[1].st_mtime):
            if path.suffix == _UNFINISHED:
                is_unwanted = status.st_mtime < time.time() - _ABANDONED_SECONDS
            else:
                total += status.st_size
                is_unwanted = total > limit
            if is_unwanted:
                path.unlink(missing_ok=True)

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        for path in self.folder.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                yield path, path.stat()


def _is_sealed(path: Path) -> bool:
    with open(path, "rb") as file:
        return _checksum(file, os.fstat(file.fileno()).st_size - _SEAL_BYTES) == file.read()


def _checksum(file: IO[bytes], size: int) -> bytes:
    checksum = 0
    while chunk := file.read(min(MIB, max(size - file.tell(), 0))):
        checksum = zlib.crc32(chunk, checksum)
    return checksum.to_bytes(_SEAL_BYTES, "big")
