"""Another tree as it would be after some edits, which are kept in memory."""

import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from imagepatch.core.trees.blob import Blob, Content
from imagepatch.core.trees.file import LINK, File, FileChange, read_file, stream_entry, stream_file
from imagepatch.core.trees.temporary import TEMPORARY
from imagepatch.core.trees.tree import Parsed, Tree, folders_above


class Overlay(Tree):
    """An edit changes its own path and no other.

    So a link to a folder, once something beneath it is edited, is a folder of links to what that folder holds.
    """

    def __init__(self, base: Tree, edits: Iterable[FileChange] = ()) -> None:
        super().__init__()
        self.base = base
        self._edits: list[FileChange] = []
        self._files: dict[str, File] = {}
        self._names_on_the_way: dict[str, set[str]] = {}  # for each folder above an edit
        self.pruned: set[str] = set()  # folders that go once they hold nothing but bytecode
        for edit in edits:
            self._add(edit)

    def put(self, path: str, file: File, *, replaces_link: bool = False) -> None:
        """A link at the path counts as the file that it leads to, unless `file` is a link or `replaces_link` is set."""
        if replaces_link or file.mode == LINK:
            before = stream_entry(self, path)
        elif isinstance(file.content, bytes):
            before = read_file(self, path)
        else:
            before = stream_file(self, path)
        edit = FileChange(path, before, file)
        if LINK in (file.mode, edit.before.mode) or self.real(path) != path:
            self._forget_everything()
        for touched in (path, *folders_above(path)):
            self._entry_modes.pop(touched, None)
        if edit.before.content is None or file.content is None:
            self._listings.clear()
        self._add(edit)

    def put_all(self, changes: Iterable[FileChange]) -> None:
        """For many changes, each of which knows what is at its path now."""
        for change in changes:
            self._add(change)
        self._forget_everything()

    def prune(self, folders: Iterable[str]) -> None:
        """Otherwise a folder stays when its last file is deleted, and Python would import it."""
        self.pruned.update(folders)
        self._forget_everything()

    def _add(self, edit: FileChange) -> None:
        self._edits.append(edit)
        self._files[edit.path] = edit.after
        path = edit.path
        while path != "/":
            path, name = posixpath.split(path)
            self._names_on_the_way.setdefault(path, set()).add(name)

    def _forget_everything(self) -> None:
        self._real_paths = {"/": "/"}
        self._entry_modes.clear()
        self._listings.clear()

    def mark(self) -> int:
        """This moment, for `changes` and `roll_back`."""
        return len(self._edits)

    def roll_back(self, mark: int) -> None:
        """Drop the edits that were made since the mark."""
        if mark == self.mark():
            return
        kept = self._edits[:mark]
        self._edits, self._files, self._names_on_the_way = [], {}, {}
        self._forget_everything()
        for edit in kept:
            self._add(edit)

    def changes(self, since: int = 0) -> list[FileChange]:
        """One change for each file that differs from what it was at the mark, in the order of their paths."""
        before: dict[str, File] = {}
        for edit in self._edits[since:]:
            before.setdefault(edit.path, edit.before)
        changes = [FileChange(path, before[path], self._files[path]) for path in sorted(before)]
        return [change for change in changes if change.before != change.after]

    def copy(self) -> "Overlay":
        other = Overlay(self.base, self._edits)
        other.pruned = set(self.pruned)
        return other

    def prepare(self, paths: Iterable[str]) -> None:
        self.base.prepare([path for path in paths if path not in self._files])

    def shown(self, path: str) -> str:
        return self.base.shown(path)

    def _lstat(self, path: str) -> int:
        if path in self._files:
            return _mode_of(self._files[path])
        if path in self._names_on_the_way:
            if path in self.pruned and all(map(_is_litter, self._names(path))):
                return 0
            if self.base.is_dir(path):
                return self.base.mode(path)
            if any(self._names(path)):
                return stat.S_IFDIR | 0o755
        mode = self.base.entry_mode(path)
        if mode and self._is_beneath_link(path):
            return LINK | 0o777
        return mode

    def _is_beneath_link(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        return self.base.real(folder) != folder

    def _readlink(self, path: str) -> str:
        if path in self._files:
            return self._files[path].destination
        if self._is_beneath_link(path):
            return self.base.entry(path)
        return self.base.link(path) or ""

    def _read(self, path: str, limit: int) -> bytes:
        if path not in self._files:
            return self.base.read(path, limit)
        content = self._content(path)
        if isinstance(content, Blob):
            return content.load() if limit < 0 else content.start(limit)
        return content if limit < 0 else content[:limit]

    def _content(self, path: str) -> Content:
        if path not in self._files:
            return self.base.content(path)
        return self._files[path].content or b""

    def _parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        if path not in self._files:
            return self.base.parse(path, parser)
        content = self._content(path)
        return content.parse(parser) if isinstance(content, Blob) else parser(content)

    def _list(self, path: str) -> list[str]:
        return list(self._names(path))

    def _names(self, folder: str) -> Iterator[str]:
        edited = self._names_on_the_way.get(folder, set())
        yield from self.base.listing(folder) - edited
        yield from (name for name in edited if self._lstat(posixpath.join(folder, name)))


def _is_litter(name: str) -> bool:
    return name == "__pycache__" or name.endswith(TEMPORARY)


def _mode_of(file: File) -> int:
    if file.content is None:
        return 0
    if file.mode == LINK:
        return LINK | 0o777
    return stat.S_IFREG | file.mode
