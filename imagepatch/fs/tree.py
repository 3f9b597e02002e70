"""A read-only file tree whose links resolve inside it. Standard library only: it runs on nodes too."""

import errno
import posixpath
import stat

from imagepatch.core.text import decode_leniently

_MAX_LINKS = 40
_MAX_TEXT_BYTES = 1 << 24


class Tree:
    """Paths are absolute, as a process inside the tree would write them.

    A subclass supplies four primitives, which are given paths whose folders hold no links.
    Links, modes and listings are cached, so make a new tree after writing.
    """

    def __init__(self) -> None:
        self._real_paths: dict[str, str] = {"/": "/"}
        self._real_modes: dict[str, int] = {}
        self._listings: dict[str, frozenset[str]] = {}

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

    def _follow(self, done: str, rest: str) -> str:
        todo, links = rest.split("/")[::-1], 0
        while todo:
            part = todo.pop()
            if part == "..":
                done = posixpath.dirname(done)
            elif part not in ("", "."):
                path = posixpath.join(done, part)
                if not stat.S_ISLNK(self._lstat(path)):
                    done = path
                    continue
                links += 1
                if links > _MAX_LINKS:
                    raise OSError(errno.ELOOP, "Its symbolic links form a loop", self.shown(path))
                destination = self._readlink(path)
                todo += destination.split("/")[::-1]
                if destination.startswith("/"):
                    done = "/"
        return done

    def entry(self, path: str) -> str:
        """The path with its folders resolved, but not its last part."""
        folder, name = posixpath.split(path)
        return posixpath.join(self.real(folder), name)

    def link(self, path: str) -> str | None:
        """What the entry points to, if it is a link."""
        entry = self.entry(path)
        return self._readlink(entry) if stat.S_ISLNK(self._lstat(entry)) else None

    def mode(self, path: str) -> int:
        """Type and permissions after following links, or 0 if nothing is there."""
        if path not in self._real_modes:
            self._real_modes[path] = self._lstat(self.real(path))
        return self._real_modes[path]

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

    def read(self, path: str, limit: int = -1) -> bytes:
        real = self.real(path)
        if not stat.S_ISREG(self.mode(path)):  # opening a pipe or a device could block for ever
            raise FileNotFoundError(errno.ENOENT, "No such regular file", self.shown(path))
        return self._read(real, limit)

    def text(self, path: str) -> str:
        """A small configuration file, or nothing if it can't be read."""
        try:
            return decode_leniently(self.read(path, _MAX_TEXT_BYTES))
        except OSError:
            return ""

    def names(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            self._listings[folder] = frozenset(self._list(self.real(folder)) if self.is_dir(folder) else ())
        return self._listings[folder]

    def glob(self, pattern: str) -> list[str]:
        """Existing paths that match, sorted. As in a shell, `*` skips names that start with a dot."""
        found = ["/"]
        for part in filter(None, pattern.split("/")):
            if not any(mark in part for mark in "*?["):
                found = [posixpath.join(folder, part) for folder in found]
                continue
            import fnmatch

            found = [
                posixpath.join(folder, name)
                for folder in found
                for name in sorted(fnmatch.filter(self.names(folder), part))
                if part.startswith(".") or not name.startswith(".")
            ]
        return [path for path in found if self.exists(path)]


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
