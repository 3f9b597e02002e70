"""The target as it would be after the edits planned so far, with the history of each file."""

import posixpath
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from imagepatch.core.drift import Drift
from imagepatch.core.results import Change
from imagepatch.fs.file import LINK, File, read_entry, read_file
from imagepatch.fs.tree import Tree
from imagepatch.record.model import History, Layer, Version
from imagepatch.record.store import Store


class Workspace(Tree):
    def __init__(self, base: Tree, store: Store) -> None:
        super().__init__()
        self.base, self.store = base, store
        self.files: dict[str, File] = {}
        self.commands: list[tuple[str, ...]] = []
        self.histories = dict(store.record.files)
        self.contents: dict[str | None, bytes | None] = {}  # earlier versions that the store may not have yet
        self._entries: dict[str, set[str]] = {}  # folder -> the names in it that lead to an edit
        self._before: dict[str, File] = {}
        self._draft: dict[str, File] = {}  # what the current patch found at the paths that it wrote

    def shown(self, path: str) -> str:
        return self.base.shown(path)

    def real(self, path: str) -> str:
        return path if path in self.files else self.base.real(path)

    def link(self, path: str) -> str | None:
        if file := self._edited(path):
            return file.data.decode() if file.data and file.mode == LINK else None
        return self.base.link(path)

    def _edited(self, path: str) -> File | None:
        if not self.files or path in self.files:
            return self.files.get(path)
        return self.files.get(self.base.entry(path)) or self.files.get(self.base.real(path))

    def mode(self, path: str) -> int:
        if not (file := self._edited(path)):
            return self.base.mode(path) or (stat.S_IFDIR if self.names(path) else 0)
        if destination := self.link(path):
            return self.mode(posixpath.normpath(posixpath.join(posixpath.dirname(path), destination)))
        return 0 if file.data is None else stat.S_IFREG | file.mode

    def read(self, path: str, limit: int = -1) -> bytes:
        file = self._edited(path)
        if file and file.data is None:
            raise FileNotFoundError(2, "No such file", self.shown(path))
        return file.data or b"" if file else self.base.read(path, limit)

    def names(self, folder: str) -> frozenset[str]:
        names = self.base.names(folder)
        for name in self._entries.get(folder, ()):
            path = posixpath.join(folder, name)
            there = self.files[path].data is not None if path in self.files else name in names or self.names(path)
            if bool(there) != (name in names):
                names ^= {name}
        return names

    def put(self, path: str, file: File) -> None:
        if path not in self._before:
            self._before[path] = self._current(self.base, path, file)
        self._draft.setdefault(path, self._current(self, path, file))
        self.files[path] = file
        while path != "/":
            path, name = posixpath.split(path)
            self._entries.setdefault(path, set()).add(name)

    def _current(self, tree: Tree, path: str, new: File) -> File:
        history = self.histories.get(path)
        is_link = new.mode == LINK or (history and history.latest.mode == LINK)
        return read_entry(tree, path) if is_link else read_file(tree, path)

    @contextmanager
    def draft(self) -> Iterator[dict[str, File]]:
        """Edits that are dropped whole on an exception. Yields what each written path held before."""
        self._draft = {}
        found = self._draft
        try:
            yield found
        except BaseException:
            self.files.update(found)
            self.files = {path: file for path, file in self.files.items() if file != self._before[path]}
            raise
        finally:
            self._draft = {}

    def may_hold_earlier_version(self, path: str, file: File, patch: str, fingerprint: str) -> bool:
        """A file that we no longer know can't be rebuilt from its original."""
        history = self.histories.get(path)
        if not history or any(version.is_(file) for version in history.versions):
            return False
        return any(layer.patch == patch and layer.fingerprint != fingerprint for layer in history.layers)

    def add_layer(self, path: str, before: File, patch: str, fingerprint: str, root: str) -> None:
        history = self.histories.get(path)
        if not history or not history.latest.is_(before):
            history = History(Version.of(before), displaced=history.patches if history else ())
        self.contents[Version.of(before).sha256] = before.data
        layers = (*history.layers, Layer(patch, fingerprint, Version.of(self.files[path])))
        self.histories[path] = History(
            history.original, layers, root, tuple(p for p in history.displaced if p != patch)
        )

    def claim(self, path: str, patch: str, fingerprint: str) -> None:
        """Note that a patch needs a file that another wrote, so that it stays until both are reverted."""
        if self.is_as_recorded(path) and patch not in (history := self.histories[path]).patches:
            self.contents[history.latest.sha256] = history.latest.read(self, path).data
            self.histories[path] = history._replace(layers=(*history.layers, Layer(patch, fingerprint, history.latest)))

    def is_as_recorded(self, path: str) -> bool:
        history = self.histories.get(path)
        try:
            return history is not None and history.latest.is_(history.latest.read(self, path))
        except OSError:
            return False

    def take_out(self, path: str, patches: Collection[str]) -> None:
        """Rebuild a file that is as recorded from its original, without these patches."""
        history = self.histories[path]
        on_disk = history.latest.read(self, path)
        first = next(index for index, layer in enumerate(history.layers) if layer.patch in patches)
        states = [
            *(on_disk if v == history.latest else self._recorded(v) for v in history.versions[first:-1]),
            File(on_disk.data, history.latest.mode),
        ]
        file, layers = states[0], list(history.layers[:first])
        for layer, before, after in zip(history.layers[first:], states, states[1:], strict=False):
            if layer.patch not in patches:
                self.contents[Version.of(file).sha256] = file.data
                file = _carry_over(layer, file, before, after)
                layers.append(layer._replace(result=Version.of(file)))
        keeps_mode = file.mode == history.latest.mode and on_disk.data is not None  # someone may have run chmod
        self.put(path, file._replace(mode=on_disk.mode) if keeps_mode and file.data is not None else file)
        self.histories[path] = history._replace(layers=tuple(layers))

    def _recorded(self, version: Version) -> File:
        if version.sha256 in self.contents:
            return File(self.contents[version.sha256], version.mode)
        if file := self.store.file(version):
            return file
        fix = "reinstall the package, or restore the file from its source"
        raise Drift("the original in the state folder", "that it is missing, unreadable or damaged", fix=fix)

    def copy(self) -> "Workspace":
        """The same files, for a trial. It has no record, so only content counts."""
        other = Workspace(self.base, Store(self.base, None, self.base))
        other.files, other._before = dict(self.files), dict(self._before)
        other._entries = {folder: set(names) for folder, names in self._entries.items()}
        return other

    def changes(self) -> tuple[Change, ...]:
        pairs = ((path, self._before[path], file) for path, file in sorted(self.files.items()))
        return tuple(Change(path, old.data, new.data, old.mode, new.mode) for path, old, new in pairs if old != new)


def _carry_over(layer: Layer, file: File, before: File, after: File) -> File:
    from imagepatch.record.merge import merge

    mode = file.mode if before.mode == after.mode else after.mode
    if before == after:  # a claim
        return after
    if file.data == before.data:
        return File(after.data, mode)
    merged = (
        None
        if file.data is None or before.data is None or after.data is None
        else merge(before.data, file.data, after.data)
    )
    if merged is None:
        fix = f"revert {layer.patch} too, or name its spec in the same run"
        raise Drift("no other patch on the same code", f"{layer.patch}, which was applied on top", fix=fix)
    return File(merged, mode)
