"""A read-only file tree whose links resolve inside it."""

import errno
import os
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from imagepatch.core.text import decode_leniently

if TYPE_CHECKING:
    from imagepatch.core.trees.blob import Content

CHUNK_BYTES = 1 << 18
_MAX_LINKS = 40
_MAX_TEXT_BYTES = 1 << 24

Parsed = TypeVar("Parsed")


class Details(NamedTuple):
    """What an entry has besides its mode and content."""

    uid: int = 0
    gid: int = 0
    mtime: int = 0
    xattrs: Mapping[str, bytes] = {}


class Tree:
    """Paths are absolute, as a process inside the tree would write them.

    A subclass supplies four primitives, which are given paths whose folders hold no links.
    Links, modes and listings are cached, so make a new tree after writing.
    """

    def __init__(self) -> None:
        self._real_paths: dict[str, str] = {"/": "/"}
        self._entry_modes: dict[str, int] = {}
        self._listings: dict[str, frozenset[str]] = {}
        self._blobs: dict[str, Content] = {}

    def _lstat(self, path: str) -> int:
        """The entry's type and permissions, or 0 if there is none."""
        raise NotImplementedError

    def _readlink(self, path: str) -> str:
        raise NotImplementedError

    def _read(self, path: str, limit: int) -> bytes:
        """At most `limit` bytes; all of them if it is negative."""
        raise NotImplementedError

    def _list(self, path: str) -> list[str]:
        raise NotImplementedError

    def _chunks(self, path: str) -> Iterator[bytes]:
        """A tree that may hold large files gives them in parts."""
        yield self._read(path, -1)

    def _content(self, path: str) -> "Content":
        from imagepatch.core.trees.blob import Blob  # which a node need not compile at each start

        if path not in self._blobs:
            self._blobs[path] = Blob(self.shown(path), lambda: self._chunks(path))
        return self._blobs[path]

    def _details(self, path: str) -> Details:
        """Only the tree of an image needs more than this."""
        return Details()

    def _parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        """A tree that can do without reading the whole file gives the parser a value that slices like bytes."""
        return parser(self._read(path, -1))

    def prepare(self, paths: Iterable[str]) -> None:
        """Say that these regular files will be read. A tree that downloads them can then fetch them together."""

    def shown(self, path: str) -> str:
        """The path as the user knows it."""
        return path

    def real(self, path: str) -> str:
        """Follow every link. `..` and absolute links stop at the tree's top."""
        if path not in self._real_paths:
            folder, _, name = path.rpartition("/")
            if folder not in self._real_paths:
                self._real_paths[folder] = self._follow("/", folder)
            self._real_paths[path] = self._follow(self._real_paths[folder], name)
        return self._real_paths[path]

    def _follow(self, reached: str, rest: str) -> str:
        todo = rest.split("/")[::-1]
        links = 0
        while todo:
            part = todo.pop()
            if part in ("", "."):
                continue
            if part == "..":
                reached = posixpath.dirname(reached)
                continue
            path = posixpath.join(reached, part)
            if not stat.S_ISLNK(self._cached_lstat(path)):
                reached = path
                continue
            links += 1
            if links > _MAX_LINKS:
                raise OSError(errno.ELOOP, "Its symbolic links form a loop", self.shown(path))
            destination = self._readlink(path)
            todo += destination.split("/")[::-1]
            if destination.startswith("/"):
                reached = "/"
        return reached

    def _cached_lstat(self, path: str) -> int:
        if path not in self._entry_modes:
            self._entry_modes[path] = self._lstat(path)
        return self._entry_modes[path]

    def entry(self, path: str) -> str:
        """The path with its folders resolved, but not its last part."""
        folder, name = posixpath.split(path)
        return posixpath.join(self.real(folder), name)

    def entry_mode(self, path: str) -> int:
        """Like `mode`, but a link is not followed."""
        return self._cached_lstat(self.entry(path))

    def link(self, path: str) -> str | None:
        """What the entry points to, if it is a link."""
        if stat.S_ISLNK(self.entry_mode(path)):
            return self._readlink(self.entry(path))
        return None

    def mode(self, path: str) -> int:
        """Type and permissions after following links, or 0 if nothing is there."""
        return self._cached_lstat(self.real(path))

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._reachable_mode(path))

    def is_dir(self, path: str) -> bool:
        return stat.S_ISDIR(self._reachable_mode(path))

    def exists(self, path: str) -> bool:
        return bool(self._reachable_mode(path))

    def _reachable_mode(self, path: str) -> int:
        try:
            return self.mode(path)
        except OSError:
            return 0

    def details(self, path: str) -> Details:
        """Of the entry itself: a link is not followed."""
        return self._details(self.entry(path))

    def read(self, path: str, limit: int = -1) -> bytes:
        return self._read(self._regular_file(path), limit)

    def content(self, path: str) -> "Content":
        """Nothing is read yet, and a file is hashed only once."""
        return self._content(self._regular_file(path))

    def parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        """For large files of which the parser looks at little."""
        return self._parse(self._regular_file(path), parser)

    def _regular_file(self, path: str) -> str:
        if not stat.S_ISREG(self.mode(path)):  # opening a pipe or a device could block for ever
            raise FileNotFoundError(errno.ENOENT, "No such regular file", self.shown(path))
        return self.real(path)

    def text(self, path: str) -> str:
        """A small configuration file, or nothing if it can't be read."""
        try:
            return decode_leniently(self.read(path, _MAX_TEXT_BYTES))
        except OSError:
            return ""

    def is_locked(self, path: str) -> bool:
        """Whether a folder on the way is closed to us, so that we can't tell if the path exists."""
        try:
            self.mode(path)
        except OSError as error:
            return isinstance(error, PermissionError)
        return False

    def refuse_locked(self, path: str) -> None:
        """For callers to whom "can't tell" must not look like "not there"."""
        if self.is_locked(path):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), self.shown(path))

    def listing(self, folder: str) -> frozenset[str]:
        """What the folder holds, or nothing if it is no folder. Raises PermissionError if we may not look."""
        if folder not in self._listings:
            self.refuse_locked(folder)
            listed = self._list(self.real(folder)) if self.is_dir(folder) else []
            self._listings[folder] = frozenset(listed)
        return self._listings[folder]

    def names(self, folder: str) -> frozenset[str]:
        """Like `listing`, but a folder that we may not read is passed over, as the loader and Python do."""
        try:
            return self.listing(folder)
        except PermissionError:
            return frozenset()

    def glob(self, pattern: str) -> list[str]:
        """Existing paths that match, sorted. As in a shell, `*` skips names that start with a dot."""
        found = ["/"]
        for part in filter(None, pattern.split("/")):
            found = [posixpath.join(folder, name) for folder in found for name in self._matching(folder, part)]
        return [path for path in found if self.exists(path)]

    def _matching(self, folder: str, pattern: str) -> list[str]:
        if not any(mark in pattern for mark in "*?["):
            return [pattern]
        import fnmatch

        names = sorted(fnmatch.filter(self.names(folder), pattern))
        if pattern.startswith("."):
            return names
        return [name for name in names if not name.startswith(".")]


def is_inside(path: str, folder: str) -> bool:
    """A folder is inside itself."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def folders_above(path: str) -> list[str]:
    """From the path's own folder up to `/`."""
    folders = []
    while path != "/":
        path = posixpath.dirname(path)
        folders.append(path)
    return folders
