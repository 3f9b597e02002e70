"""A folder on this machine as a tree."""

import contextlib
import errno
import mmap
import os
import posixpath
from collections.abc import Callable, Iterator
from typing import Any

from imagepatch.core.trees.tree import CHUNK_BYTES, Parsed, Tree, folders_above, is_inside

_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


class Folder(Tree):
    """A folder on this machine, seen as `/`."""

    def __init__(self, root: str = "/") -> None:
        super().__init__()
        self.root = os.path.realpath(root).rstrip("/")

    @property
    def live(self) -> bool:
        """Whether it is this machine's own root."""
        return not self.root

    def shown(self, path: str) -> str:
        return self.root + path

    def on_disk(self, path: str) -> str:
        """Where to open the file. Never outside the root, whatever its links say."""
        return self.root + self.real(path)

    def entry_on_disk(self, path: str) -> str:
        """Where to replace the file. Unlike `on_disk`, it names a link itself."""
        return self.root + self.entry(path)

    def existing_folder(self, path: str) -> str:
        """The nearest entry above the path that exists."""
        return next(folder for folder in folders_above(path) if self.exists(folder))

    def inner_path(self, given: str) -> str:
        """Under --root, a user may give a path as the image sees it, or as this machine does."""
        if self.live:
            return os.path.abspath(given)
        folder, name = os.path.split(os.path.abspath(given))
        on_disk = os.path.join(os.path.realpath(folder), name)
        if is_inside(on_disk, self.root):
            return on_disk.removeprefix(self.root) or "/"
        return posixpath.join("/", given)

    def _lstat(self, path: str) -> int:
        try:
            return os.lstat(self.root + path).st_mode
        except ValueError:  # a NUL in the name
            return 0
        except OSError as error:
            if error.errno in _NOT_THERE:
                return 0
            raise

    def _readlink(self, path: str) -> str:
        return os.readlink(self.root + path)

    def _read(self, path: str, limit: int) -> bytes:
        with errors_name(self.shown(path)), open(self.root + path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            # read(n) reserves n bytes first. Files in /proc report no size.
            fits = 0 < size <= limit
            return file.read(-1 if fits else limit)

    def _chunks(self, path: str) -> Iterator[bytes]:
        return chunks_of_file(self.root + path)

    def _parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        return parse_mapped(self.root + path, parser)

    def _list(self, path: str) -> list[str]:
        with errors_name(self.shown(path)):
            return os.listdir(f"{self.root}{path}/.")  # the dot fails in a folder that we can list, but not enter


def chunks_of_file(path: str) -> Iterator[bytes]:
    with errors_name(path), open(path, "rb", buffering=0) as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def parse_mapped(path: str, parser: Callable[[Any], Parsed]) -> Parsed:
    """Only the pages that the parser touches are read."""
    with open(path, "rb") as file:
        try:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (ValueError, OSError):  # it is empty, or on a file system that can't map
            return parser(file.read())
        with mapped:
            return parser(mapped)


@contextlib.contextmanager
def errors_name(path: str) -> Iterator[None]:
    """The system names a temporary file in its errors, or for a read or a write, no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error
