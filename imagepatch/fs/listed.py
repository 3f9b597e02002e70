"""Trees whose every entry is known in advance: a wheel, a git commit, or files in memory."""

import posixpath
import stat
from collections.abc import Callable, Mapping

from imagepatch.fs.file import File
from imagepatch.fs.tree import Tree


class ListedTree(Tree):
    """`modes` has each file and link; `content` reads one, up to a limit."""

    def __init__(self, modes: Mapping[str, int], content: Callable[[str, int], bytes]) -> None:
        super().__init__()
        self._modes, self._content = dict(modes), content
        self._children: dict[str, set[str]] = {"/": set()}
        for path in modes:
            while path != "/":
                path, name = posixpath.split(path)
                self._children.setdefault(path, set()).add(name)

    @classmethod
    def of(cls, files: Mapping[str, File]) -> "ListedTree":
        there = {f"/{name}": file for name, file in files.items() if file.data is not None}
        return cls(
            {path: stat.S_IFREG | file.mode for path, file in there.items()}, lambda path, _: there[path].data or b""
        )

    def shown(self, path: str) -> str:
        return path.lstrip("/") or "."

    def _lstat(self, path: str) -> int:
        return stat.S_IFDIR | 0o755 if path in self._children else self._modes.get(path, 0)

    def _readlink(self, path: str) -> str:
        return self._content(path, 4096).decode(errors="surrogateescape")

    def _read(self, path: str, limit: int) -> bytes:
        return self._content(path, limit)

    def _list(self, path: str) -> list[str]:
        return list(self._children[path])
