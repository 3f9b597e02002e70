"""A folder on this machine as a tree."""

import errno
import os

from imagepatch.fs.tree import Tree

_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG)


class Folder(Tree):
    """A folder on this machine, seen as `/`."""

    def __init__(self, root: str = "/") -> None:
        super().__init__()
        self.root = os.path.realpath(root).rstrip("/")

    @property
    def live(self) -> bool:
        return not self.root

    def shown(self, path: str) -> str:
        return self.root + path

    def on_disk(self, path: str) -> str:
        """Where to open the file. Never outside the root, whatever its links say."""
        return self.root + self.real(path)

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
        with open(self.root + path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            # read(n) reserves n bytes first. Files in /proc report no size.
            return file.read(-1 if 0 < size <= limit else limit)

    def _list(self, path: str) -> list[str]:
        try:
            return os.listdir(self.root + path)
        except PermissionError:
            return []
