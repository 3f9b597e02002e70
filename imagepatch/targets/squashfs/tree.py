"""A squashfs file system as a tree."""

import functools
import posixpath
import stat
from collections.abc import Callable, Iterator
from typing import Any

from imagepatch.core.trees.tree import CHUNK_BYTES, Details, Parsed, Tree
from imagepatch.targets.squashfs.inodes import Address, Inode
from imagepatch.targets.squashfs.volume import Volume

_CACHED_FOLDERS = 1024


class SquashTree(Tree):
    """Only the folders on the way to a path are read, so the size of the image doesn't matter."""

    def __init__(self, volume: Volume) -> None:
        super().__init__()
        self._volume = volume
        self._root = Inode(volume, Address.of_root(volume))
        if not stat.S_ISDIR(self._root.mode):
            raise volume.damaged("its top is not a folder")
        self._entries = functools.lru_cache(_CACHED_FOLDERS)(Inode.entries)
        self._inode_at = functools.lru_cache(4 * _CACHED_FOLDERS)(functools.partial(Inode, volume))

    def _find(self, path: str) -> Inode | None:
        inode = self._root
        above = {inode.number}
        for name in filter(None, posixpath.normpath(path).split("/")):
            address = self._entries(inode).get(name) if stat.S_ISDIR(inode.mode) else None
            if address is None:
                return None
            inode = self._inode_at(address)
            if inode.number in above:  # a walk would never end
                raise self._volume.damaged(f"the folder {path} holds itself")
            above.add(inode.number)
        return inode

    def _existing(self, path: str) -> Inode:
        inode = self._find(path)
        assert inode, "a tree looks at a path's mode first"
        return inode

    def _lstat(self, path: str) -> int:
        inode = self._find(path)
        return inode.mode if inode else 0

    def _readlink(self, path: str) -> str:
        return self._existing(path).destination()

    def _details(self, path: str) -> Details:
        """Without the owner, which the launchers replace."""
        return Details(mtime=self._existing(path).mtime)

    def _read(self, path: str, limit: int) -> bytes:
        content = self._existing(path).content()
        return content[:] if limit < 0 else content[:limit]

    def _chunks(self, path: str) -> Iterator[bytes]:
        content = self._existing(path).content()
        for start in range(0, len(content), CHUNK_BYTES):
            yield content[start : start + CHUNK_BYTES]

    def _parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        return parser(self._existing(path).content())

    def _list(self, path: str) -> list[str]:
        return list(self._entries(self._existing(path)))
