"""The layer that is being made.

See "Representing Changes" and "Whiteouts" in the image spec's layer.md.
"""

import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from imagepatch.core.errors import UsageError
from imagepatch.core.limits import FILE_BYTES
from imagepatch.core.trees.blob import Blob, chunks_of
from imagepatch.core.trees.folder import chunks_of_file, parse_mapped
from imagepatch.core.trees.tree import Details, Parsed, is_inside
from imagepatch.targets.oci.layers.layer import OPAQUE, WHITEOUT, Entry, Layer
from imagepatch.targets.oci.layers.tree import LayerTree

Content = bytes | Blob | Path  # a path is that of a file on this machine
_MARKER = Entry(stat.S_IFREG)


class Draft(Layer):
    """It lies on `base`. Paths are absolute, and their folders hold no links."""

    def __init__(self, base: LayerTree, date: int, now: int) -> None:
        """New entries get `date`, so that the same changes give the same layer. Only sources to compile get `now`."""
        self.base, self._date, self._now = base, date, now
        self._folders: dict[str, dict[str, Entry]] = {"/": {}}
        self._contents: list[Content] = [b""]

    def changes_base(self) -> bool:
        """Whether anything but dates would differ. An overlay may bring just what the base has."""
        files = {}
        for path, entry in self.walk():
            if not self._is_in_base(path) or self.base.entry_mode(path) != entry.mode:
                return True
            if self.base.details(path)._replace(mtime=0) != entry.details._replace(mtime=0):
                return True
            if stat.S_ISLNK(entry.mode) and self.base.link(path) != entry.link:
                return True
            if stat.S_ISREG(entry.mode):
                if self.base.size(path) != entry.size:
                    return True
                files[path] = entry
        self.base.prepare(files)
        return any(
            entry.size > FILE_BYTES or self.base.read(path) != self.read(entry, entry.size)
            for path, entry in files.items()
        )

    def tree(self) -> LayerTree:
        """The image as it is now. Trees cache, so ask again after a change."""
        return LayerTree([*self.base.layers, self])

    def current(self, path: str) -> Entry | None:
        """The mode and details that the path has now, here or in the base."""
        if path == "/":
            return Entry(stat.S_IFDIR | 0o755)
        folder, name = posixpath.split(path)
        if name in self.entries(folder):
            return self._folders[folder][name]
        if self._shows_through(path):
            return Entry(self.base.entry_mode(path), self.base.details(path))
        return None

    def _shows_through(self, path: str) -> bool:
        """Whether the base has the path, and no marker of ours hides it."""
        if not self._is_in_base(path):
            return False
        while path != "/":
            path, name = posixpath.split(path)
            if WHITEOUT + name in self.entries(path) or OPAQUE in self.entries(path):
                return False
        return True

    def _is_in_base(self, path: str) -> bool:
        return self.base.entry(path) == path and bool(self.base.entry_mode(path))

    def put_file(self, path: str, content: Content, permissions: int, details: Details, *, is_source: bool) -> None:
        """A JIT cache goes by dates, and would keep an old kernel if a source looked older than the cache."""
        self._contents.append(content)
        details = details._replace(mtime=self._now) if is_source else self._dated(path, details)
        entry = Entry(stat.S_IFREG | permissions, details, size=_size(content))
        self._put(path, entry._replace(content=len(self._contents) - 1))

    def put_link(self, path: str, destination: str, details: Details) -> None:
        self._put(path, Entry(stat.S_IFLNK | 0o777, self._dated(path, details), link=destination))

    def put_folder(self, path: str, details: Details) -> None:
        self._put(path, Entry(stat.S_IFDIR | 0o755, self._dated(path, details)))

    def make_folders(self, folder: str, owner: Details | None = None) -> Details:
        """Each missing one belongs to `owner`, or else to the owner of its own folder. Returns the last one's."""
        if entry := self.current(folder):
            return entry.details
        above = self.make_folders(posixpath.dirname(folder), owner)
        details = owner or Details(above.uid, above.gid)
        self.put_folder(folder, details)
        return details

    def _dated(self, path: str, details: Details) -> Details:
        """Later than what it replaces: Python trusts bytecode if the source's size and date are the old ones."""
        replaced = self.current(path)
        old_date = max(details.mtime, replaced.details.mtime if replaced else 0)
        return details._replace(mtime=max(self._date, old_date + 1))

    def remove(self, path: str) -> None:
        """With all that is beneath it."""
        if not self.current(path):
            return
        folder, name = posixpath.split(path)
        self._drop(path)
        if self._shows_through(path):
            self._repeat(folder)[WHITEOUT + name] = _MARKER

    def _put(self, path: str, entry: Entry) -> None:
        """Its folder must exist."""
        folder, name = posixpath.split(path)
        if name.startswith(WHITEOUT):
            raise UsageError(
                f"an image can't hold {path}: such a name means a deleted file", "rename it, or leave it out"
            )
        siblings = self._repeat(folder)
        was_removed = siblings.pop(WHITEOUT + name, None)
        if not stat.S_ISDIR(entry.mode):
            self._drop(path)
        elif was_removed:
            self._folders[path] = {OPAQUE: _MARKER}
        else:
            self._folders.setdefault(path, {})
        siblings[name] = entry

    def _drop(self, path: str) -> None:
        folder, name = posixpath.split(path)
        self._folders.get(folder, {}).pop(name, None)
        if path in self._folders:
            for inner in [other for other in self._folders if is_inside(other, path)]:
                del self._folders[inner]

    def _repeat(self, folder: str) -> dict[str, Entry]:
        """A layer must state each folder on the way with its owner and mode, or they would be lost."""
        if folder not in self._folders:
            entry = self.current(folder)
            if not entry or not stat.S_ISDIR(entry.mode):
                raise UsageError(f"{folder} is not a folder in the image", "name another place")
            self._put(folder, entry)
        return self._folders[folder]

    def walk(self, folder: str = "/") -> Iterator[tuple[str, Entry]]:
        """Each folder comes before what it holds, and its markers come first in it."""
        entries = self.entries(folder)
        for name in sorted(entries, key=lambda name: (not name.startswith(WHITEOUT), name)):
            path = posixpath.join(folder, name)
            yield path, entries[name]
            yield from self.walk(path)

    def content(self, entry: Entry) -> Content:
        return self._contents[entry.content]

    def entries(self, folder: str) -> Mapping[str, Entry]:
        return self._folders.get(folder, {})

    def read(self, entry: Entry, limit: int) -> bytes:
        content = self.content(entry)
        return (
            content.start(limit) if isinstance(content, Blob) else self.parse(entry, lambda data: bytes(data[:limit]))
        )

    def chunks(self, entry: Entry) -> Iterable[bytes]:
        content = self.content(entry)
        return chunks_of_file(str(content)) if isinstance(content, Path) else chunks_of(content)

    def parse(self, entry: Entry, parser: Callable[[Any], Parsed]) -> Parsed:
        content = self.content(entry)
        if isinstance(content, Blob):
            return content.parse(parser)
        return parser(content) if isinstance(content, bytes) else parse_mapped(str(content), parser)


def _size(content: Content) -> int:
    if isinstance(content, Blob):
        return content.digest.size
    return len(content) if isinstance(content, bytes) else content.stat().st_size
