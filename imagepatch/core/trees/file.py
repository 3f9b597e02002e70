"""The content of one path, as steps see it and as destinations write it."""

import os
import stat
from typing import NamedTuple

from imagepatch.core import limits
from imagepatch.core.trees.blob import Blob, Content, digest_of
from imagepatch.core.trees.tree import Tree

LINK = stat.S_IFLNK


class File(NamedTuple):
    """`content` is None where nothing exists. With the mode `LINK`, it is a link's destination."""

    content: Content | None
    mode: int = 0o644

    @classmethod
    def link_to(cls, destination: str) -> "File":
        return cls(os.fsencode(destination), LINK)

    @property
    def data(self) -> bytes | None:
        """The content in memory. Raises OSError if it `is_large`."""
        return self.content.load() if isinstance(self.content, Blob) else self.content

    @property
    def is_large(self) -> bool:
        """Whether it can only be copied, compared and removed."""
        return isinstance(self.content, Blob) and self.content.digest.size > limits.FILE_BYTES

    @property
    def sha256(self) -> str | None:
        return None if self.content is None else digest_of(self.content).sha256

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

    def loaded(self) -> "File":
        """For use after its tree has been closed or written to. A large file stays as it is."""
        return self if self.is_large else File(self.data, self.mode)

    def __hash__(self) -> int:
        return hash((self.sha256, self.mode))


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
    data = tree.read(path, limits.SOURCE_BYTES + 1)
    return stream_file(tree, path) if len(data) > limits.SOURCE_BYTES else File(data, stat.S_IMODE(mode))


def stream_file(tree: Tree, path: str) -> File:
    """Like `read_file`, but nothing is kept in memory. For many files, of which mostly the hashes matter."""
    mode = tree.mode(path)
    if not mode:
        return MISSING
    return File(tree.content(path), stat.S_IMODE(mode))


def read_entry(tree: Tree, path: str) -> File:
    """Like `read_file`, but a link is returned as a link."""
    destination = tree.link(path)
    return read_file(tree, path) if destination is None else File.link_to(destination)


def stream_entry(tree: Tree, path: str) -> File:
    """Like `stream_file`, but a link is returned as a link."""
    destination = tree.link(path)
    return stream_file(tree, path) if destination is None else File.link_to(destination)
