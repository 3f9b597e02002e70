"""The content of one path, as steps see it and as destinations write it."""

import errno
import os
import stat
from typing import NamedTuple

from imagepatch.core import limits
from imagepatch.core.trees.tree import Tree

LINK = stat.S_IFLNK


class File(NamedTuple):
    """`data` is None where nothing exists. With the mode `LINK`, it is a link's destination."""

    data: bytes | None
    mode: int = 0o644

    @classmethod
    def link_to(cls, destination: str) -> "File":
        return cls(os.fsencode(destination), LINK)

    @property
    def is_executable(self) -> bool:
        return bool(self.mode & stat.S_IXUSR)

    @property
    def destination(self) -> str:
        """Where a link points."""
        return os.fsdecode(self.data or b"")

    def holding(self, data: bytes) -> "File":
        """The same file with other content."""
        return File(data, self.mode)


MISSING = File(None)


class FileChange(NamedTuple):
    path: str
    before: File
    after: File


def read_file(tree: Tree, path: str) -> File:
    """What a program that opens the path would get."""
    mode = tree.mode(path)
    if not mode:
        return MISSING
    data = tree.read(path, limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise OSError(errno.EFBIG, f"Larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB", tree.shown(path))
    return File(data, stat.S_IMODE(mode))


def read_entry(tree: Tree, path: str) -> File:
    """Like `read_file`, but a link is returned as a link."""
    destination = tree.link(path)
    return read_file(tree, path) if destination is None else File.link_to(destination)
