"""Lays an environment's Python files out in a temporary folder, since ty reads only folders."""

import os
import posixpath
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from imagepatch.code.environments.modules import Modules
from imagepatch.code.syntax.imports import FROM_IMPORT
from imagepatch.code.syntax.text import decoded_source, with_plain_newlines
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.plan.gate.ty.program import Diagnostic, run_ty
from imagepatch.plan.gate.ty.rules import RULES

_IMPORT = re.compile(rb"import[ \t]+([\w., \t]+)")
_NAME = re.compile(rb"[\w.]+")
_SUPPRESSION = re.compile(r"(?<=\bty:)(\s*)ignore")


class Workspace:
    """Each import root has a numbered folder.

    This machine's own files are linked. From any other tree, the modules that imports lead to are copied. Either way,
    ty sees all that the checked files can reach.
    """

    def __init__(self, folder: Path, modules: Modules) -> None:
        self._folder, self._tree = folder, modules.tree
        environment = modules.environment
        # ty has its own stubs of the standard library.
        self._roots = [root for root in modules.roots if root not in environment.standard_library]
        base, edits = _without_edits(self._tree)
        self._is_linked = isinstance(base, Folder) and base.live
        self._placed: dict[str, bytes | None] = {}
        self._sought: set[str] = set()
        for number, root in enumerate(self._roots):
            (folder / str(number)).mkdir()
            if self._is_linked:
                self._link_entries(root, folder / str(number), filter(_may_be_imported, self._tree.names(root)))
        for edit in edits:
            if edit.path.endswith(".py"):
                self._place(edit.path, edit.after.data)

    def check(
        self,
        files: Mapping[str, bytes | None],
        wanted: Sequence[str],
        version: tuple[int, int],
        meanwhile: Callable[[], object] = list,
    ) -> list[Diagnostic]:
        """What ty says of the wanted files, once `files` have this content. The paths are those of the tree."""
        for path, data in files.items():
            if path not in self._placed or self._placed[path] != data:
                self._place(path, data)
        for path in wanted:
            if path not in self._placed:
                self._place(path, self._tree.read(path))
        present = [path for path in wanted if self._placed[path] is not None]
        if not self._is_linked:
            self._copy_imports(present)
        by_copy = {self._copies_of(path)[0]: path for path in present}
        roots = [str(number) for number in range(len(self._roots))]
        found = run_ty(self._folder, list(by_copy), roots=roots, version=version, rules=RULES, meanwhile=meanwhile)
        return [each._replace(path=by_copy[each.path]) for each in found if each.path in by_copy]

    def _copies_of(self, path: str) -> list[str]:
        """One for each root that holds it, the innermost first."""
        name = path if path.endswith((".py", ".pyi")) else f"{path}-script.py"
        holding = sorted((root for root in self._roots if is_inside(path, root)), key=len, reverse=True)
        copies = [f"{self._roots.index(root)}/{posixpath.relpath(name, root)}" for root in holding]
        return copies or [f"standard{name}"]

    def _place(self, path: str, data: bytes | None) -> None:
        """A stub beside it goes, since it would hide the edits from the file's users."""
        self._placed[path] = data
        self._placed[f"{path}i"] = None
        for copy in self._copies_of(path):
            self._make_folder(Path(copy).parent)
            for stale in (copy, f"{copy}i"):
                (self._folder / stale).unlink(missing_ok=True)
            if data is not None:
                (self._folder / copy).write_bytes(_for_ty(data))

    def _make_folder(self, relative: Path) -> None:
        """A link on the way becomes a folder of links, so that nothing is written through it."""
        folder = self._folder
        for name in relative.parts:
            folder /= name
            if folder.is_symlink():
                linked = os.readlink(folder)
                folder.unlink()
                folder.mkdir()
                self._link_entries(linked, folder, self._tree.names(linked))
            elif not folder.is_dir():
                folder.mkdir()

    def _link_entries(self, source: str, folder: Path, names: Iterable[str]) -> None:
        for name in names:
            if name.removesuffix(".pyi").removesuffix(".py").isidentifier():
                os.symlink(posixpath.join(source, name), f"{folder}/{name}")

    def _copy_imports(self, paths: Sequence[str]) -> None:
        """Level by level, so that a tree that must fetch files can fetch many at once."""
        self._copy_packages_of(paths)
        contents = {path: self._placed[path] or b"" for path in paths}
        seen: set[tuple[bytes, str]] = set()  # a large package imports each name many times
        while contents:
            imports = {each for path, data in contents.items() for each in self._imports_of(path, data)} - seen
            seen |= imports
            stems = {stem for name, importer in imports for stem in self._stems_of(name.decode(), importer)}
            files = [path for stem in sorted(stems - self._sought) for path in self._files_for(stem)]
            self._sought |= stems
            self._tree.prepare([path for path in files if path not in self._placed])
            contents = {path: self._copy(path) for path in files}

    def _copy_packages_of(self, paths: Sequence[str]) -> None:
        """ty needs these to name a file. What they import matters only if the file imports them in turn."""
        stems: set[str] = set()
        for path in paths:
            root = max((root for root in self._roots if is_inside(path, root)), key=len, default="/")
            package = posixpath.relpath(posixpath.dirname(path), root).strip(".").replace("/", ".")
            stems.update(self._stems_of(package, path))
        files = [path for stem in sorted(stems - self._sought) for path in self._files_for(stem)]
        self._tree.prepare([path for path in files if path not in self._placed])
        for path in files:
            self._copy(path)

    def _copy(self, path: str) -> bytes:
        if path in self._placed:
            return self._placed[path] or b""
        try:
            data = self._tree.read(path)
        except PermissionError:  # the job couldn't read it either
            return b""
        for copy in self._copies_of(path):
            whole_path = f"{self._folder}/{copy}"
            if not os.path.isdir(os.path.dirname(whole_path)):
                os.makedirs(os.path.dirname(whole_path))
            with open(whole_path, "wb") as file:
                file.write(data)
        return data

    def _imports_of(self, path: str, data: bytes) -> set[tuple[bytes, str]]:
        """Names, each with the path if it is relative. There may be too many, as from a string, but never too few."""
        names = {
            name for listed in _IMPORT.findall(data) for name in _NAME.findall(listed) if not name.startswith(b".")
        }
        for module, listed in FROM_IMPORT.findall(data):
            names.add(module)
            start = module if module.endswith(b".") else module + b"."
            names.update(start + name for name in _NAME.findall(listed))
        return {(name, path if name.startswith(b".") else "") for name in names}

    def _stems_of(self, name: str, importer: str) -> Iterator[str]:
        """Paths without a suffix: the module's, and those of its packages, as far as they exist."""
        parts = [part for part in name.split(".") if part]
        level = len(name) - len(name.lstrip("."))
        if level:
            folders = [posixpath.normpath(posixpath.join(importer, *[".."] * level))]
            yield folders[0]
        else:
            folders = self._roots if parts and _may_be_imported(parts[0]) else []
        for folder in folders:
            for part in parts:
                entries = self._tree.names(folder)
                folder = f"{folder.rstrip('/')}/{part}"
                is_new = f"{folder}.py" in self._placed or f"{folder}/__init__.py" in self._placed
                if not is_new and entries.isdisjoint((part, f"{part}.py", f"{part}.pyi")):
                    break
                yield folder

    def _files_for(self, stem: str) -> Iterator[str]:
        if self._tree.is_dir(stem):  # it may be a namespace package
            for copy in self._copies_of(f"{stem}/__init__.py"):
                (self._folder / copy).parent.mkdir(parents=True, exist_ok=True)
        for path in (f"{stem}.py", f"{stem}.pyi", f"{stem}/__init__.py", f"{stem}/__init__.pyi"):
            folder, name = posixpath.split(path)
            if path in self._placed or (name in self._tree.names(folder) and self._tree.is_file(path)):
                yield path


def _without_edits(tree: Tree) -> tuple[Tree, list[FileChange]]:
    if not isinstance(tree, Overlay):
        return tree, []
    base, earlier = _without_edits(tree.base)
    return base, [*earlier, *tree.changes()]


def _may_be_imported(entry: str) -> bool:
    """An old backport in site-packages doesn't hide the standard library's module."""
    return entry.partition(".")[0] not in sys.stdlib_module_names


def _for_ty(data: bytes) -> bytes:
    """In UTF-8, and with no comment that would silence it. Every position stays."""
    if data.isascii() and b"ty:" not in data and b"\r" not in data:
        return data
    try:
        text = decoded_source(data).text
    except Drift:
        return data
    return _SUPPRESSION.sub(r"\1spoken", with_plain_newlines(text)).encode(errors="replace")
