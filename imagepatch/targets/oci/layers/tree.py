"""A stack of layers as one tree. A folder is merged only when it is looked at.

See "Applying Changesets" and "Whiteouts" in the image spec's layer.md.
"""

import dataclasses
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from imagepatch.core.errors import MachineError
from imagepatch.core.trees.tree import Details, Parsed, Tree
from imagepatch.targets.oci.layers.layer import IN_LOWER_LAYER, OPAQUE, WHITEOUT, Entry, Layer


@dataclasses.dataclass(slots=True)
class _Found:
    entry: Entry
    depths: list[int]  # of the layers that have it, the topmost first; only a folder has several


class LayerTree(Tree):
    def __init__(self, layers: Sequence[Layer]) -> None:
        """The lowest layer comes first."""
        super().__init__()
        self.layers = tuple(layers)
        self._top = _Found(Entry(stat.S_IFDIR | 0o755), list(reversed(range(len(layers)))))
        self._folders: dict[str, dict[str, _Found]] = {}

    def prepare(self, paths: Iterable[str]) -> None:
        """Each layer is downloaded once at most."""
        wanted: dict[Layer, list[Entry]] = {}
        for path in paths:
            layer, entry = self._file(self.real(path))
            wanted.setdefault(layer, []).append(entry)
        for layer, entries in wanted.items():
            layer.prepare(entries)

    def size(self, path: str) -> int:
        """Of a regular file."""
        return self._file(self.real(path))[1].size

    def _find(self, path: str) -> _Found | None:
        if path == "/":
            return self._top
        folder, name = posixpath.split(path)
        return self._folder(folder).get(name)

    def _folder(self, path: str) -> dict[str, _Found]:
        if path not in self._folders:
            found = self._find(path)
            is_folder = found and stat.S_ISDIR(found.entry.mode)
            self._folders[path] = self._merged(path, found.depths) if found and is_folder else {}
        return self._folders[path]

    def _merged(self, folder: str, depths: list[int]) -> dict[str, _Found]:
        merged: dict[str, _Found] = {}
        settled: set[str] = set()  # names on which lower layers have no say
        for depth in depths:
            entries = self.layers[depth].entries(folder)
            deleted = []
            for name, entry in entries.items():
                if name.startswith(WHITEOUT):
                    deleted.append(name.removeprefix(WHITEOUT))
                elif name in settled:
                    continue
                elif not stat.S_ISDIR(entry.mode):
                    merged.setdefault(name, _Found(entry, [depth]))
                    settled.add(name)
                else:
                    found = merged.setdefault(name, _Found(entry, []))
                    found.depths.append(depth)
                    if found.entry.is_implied:
                        found.entry = entry
            if OPAQUE in entries:
                break
            settled.update(deleted)
        return merged

    def _entry(self, path: str) -> Entry:
        found = self._find(path)
        return found.entry if found else Entry(0)

    def _file(self, path: str) -> tuple[Layer, Entry]:
        found = self._find(path)
        assert found
        depth = found.depths[0]
        if found.entry.content != IN_LOWER_LAYER:
            return self.layers[depth], found.entry
        lower = LayerTree(self.layers[:depth])
        if not lower.is_file(found.entry.link):
            message = f"{path} in the image is a hard link to {found.entry.link}, which is not there"
            raise MachineError(message, "build the image again")
        return lower._file(lower.real(found.entry.link))

    def _lstat(self, path: str) -> int:
        return self._entry(path).mode

    def _readlink(self, path: str) -> str:
        return self._entry(path).link

    def _details(self, path: str) -> Details:
        return self._entry(path).details

    def _list(self, path: str) -> list[str]:
        return list(self._folder(path))

    def _read(self, path: str, limit: int) -> bytes:
        layer, entry = self._file(path)
        length = entry.size if limit < 0 else min(limit, entry.size)
        if length <= len(entry.head):
            return entry.head[:length]
        return layer.read(entry, length)

    def _chunks(self, path: str) -> Iterator[bytes]:
        layer, entry = self._file(path)
        if entry.size <= len(entry.head):
            yield entry.head[: entry.size]
        else:
            yield from layer.chunks(entry)

    def _parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        layer, entry = self._file(path)
        return layer.parse(entry, parser)
