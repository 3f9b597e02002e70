"""A run of bytes in the image's file, and the errors for bytes that are missing or wrong.

No error here is an OSError or a UsageError: callers take those to mean that a file, or Python, is not in the image.
"""

import contextlib
import os
import stat
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from imagepatch.core.errors import MachineError, UsageError

_GET_AGAIN = "copy or import the image again"


@dataclass(frozen=True)
class Region:
    name: str
    file: BinaryIO
    start: int
    size: int

    def read(self, offset: int, size: int) -> bytes:
        if offset < 0 or size < 0 or offset + size > self.size:
            raise self.damaged("it refers to bytes past its end")
        try:
            data = os.pread(self.file.fileno(), size, self.start + offset)
        except OSError as error:
            raise MachineError(f"{self.name} can't be read: {error.strerror}", "check its disk or mount") from error
        if len(data) < size:
            raise MachineError(f"{self.name} shrank while it was read", "run it again when the file is complete")
        return data

    def unpack(self, layout: struct.Struct, offset: int) -> tuple[Any, ...]:
        return layout.unpack(self.read(offset, layout.size))

    def has(self, magic: bytes, offset: int = 0) -> bool:
        return offset + len(magic) <= self.size and self.read(offset, len(magic)) == magic

    def part(self, offset: int, size: int) -> "Region":
        """Some of these bytes, which a header says are there."""
        if offset < 0 or size < 0:
            raise self.damaged("a header gives a negative size")
        if offset + size > self.size:
            found, wanted = self.start + self.size, self.start + offset + size
            raise MachineError(f"{self.name} is cut short: it ends at byte {found:,} of {wanted:,}", _GET_AGAIN)
        return Region(self.name, self.file, self.start + offset, size)

    def damaged(self, cause: str) -> MachineError:
        return MachineError(f"{self.name} is damaged: {cause}", _GET_AGAIN)


@contextlib.contextmanager
def open_region(path: str) -> Iterator[Region]:
    """The whole file."""
    with _open_regular_file(path) as file:
        yield Region(path, file, 0, os.fstat(file.fileno()).st_size)


def _open_regular_file(path: str) -> BinaryIO:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe could block for ever
            raise UsageError(f"{path} is not a regular file", "name a .sqsh or .sif file, or give a folder to --root")
        return open(path, "rb", buffering=0)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UsageError(f"{path} does not exist", "give the path of a .sqsh or .sif file") from None
    except OSError as error:
        raise MachineError(f"{path}: {error.strerror}", "make sure that you can read the file") from error
