"""Trees whose every entry is known in advance: a wheel, a git commit, or files in memory."""

import os
import posixpath
import stat
from collections.abc import Callable, Iterator, Mapping

from imagepatch.core.trees.file import File
from imagepatch.core.trees.tree import Tree

_LONGEST_PATH = 4096


class ListedTree(Tree):
    """`modes` has each file and link; `content` reads one, up to a limit, and `chunks` a large one."""

    def __init__(
        self,
        modes: Mapping[str, int],
        content: Callable[[str, int], bytes],
        chunks: Callable[[str], Iterator[bytes]] | None = None,
    ) -> None:
        super().__init__()
        self._modes, self._reader, self._streamer = dict(modes), content, chunks
        self._children: dict[str, set[str]] = {"/": set()}
        for path in modes:
            while path != "/":
                path, name = posixpath.split(path)
                if path in self._children:  # and so are the folders above it
                    self._children[path].add(name)
                    break
                self._children[path] = {name}

    @classmethod
    def of(cls, files: Mapping[str, File]) -> "ListedTree":
        """A tree of these files, whose names start at its top."""
        existing = {f"/{name}": file for name, file in files.items() if file.data is not None}
        modes = {path: stat.S_IFREG | file.mode for path, file in existing.items()}
        return cls(modes, lambda path, _limit: existing[path].data or b"")

    def shown(self, path: str) -> str:
        return path.lstrip("/") or "."

    def _lstat(self, path: str) -> int:
        if path in self._children:
            return stat.S_IFDIR | 0o755
        return self._modes.get(path, 0)

    def _readlink(self, path: str) -> str:
        return os.fsdecode(self._reader(path, _LONGEST_PATH))

    def _read(self, path: str, limit: int) -> bytes:
        return self._reader(path, limit)

    def _chunks(self, path: str) -> Iterator[bytes]:
        return self._streamer(path) if self._streamer else super()._chunks(path)

    def _list(self, path: str) -> list[str]:
        return list(self._children[path])
