"""One Python environment before and after the edits: all that a check may look at."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.modules import Module, Modules
from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.gate.revision import Revision
from imagepatch.targets.view import View


class Scene:
    def __init__(
        self, view: View, environment: Environment, changes: Sequence[FileChange], edited: Sequence[FileChange]
    ) -> None:
        """`edited` are those of all the changes that are to this environment's Python files."""
        self.tree = view.tree
        self.environment = environment
        self.before = Index(Modules(view.tree, environment))
        self.after = Index(Modules(Overlay(view.tree, changes), environment))
        self.revisions = {change.path: Revision(change, self.after.modules.name_of(change.path)) for change in edited}
        self.patched_earlier = [path for path in view.store.record.files if path.endswith(".py")]
        self._packages: dict[str, dict[str, bytes]] = {}

    @cached_property
    def parsed(self) -> list[Revision]:
        """Those whose two sides our own Python can parse."""
        return [revision for revision in self.revisions.values() if revision.old and revision.new]

    def code_at(self, path: str) -> Code | None:
        """As the edits leave it."""
        if path in self.revisions:
            return self.revisions[path].new
        modules = self.after.modules
        code = self.after.parsed(Module(modules.name_of(path), path), modules.tree.read(path))
        return code if isinstance(code, Code) else None

    def package_files(self, package: str) -> dict[str, bytes]:
        """As the edits leave them, by their paths."""
        if package not in self._packages:
            self._packages[package] = {module.path or "": data for module, data in self.after.contents(package)}
        return self._packages[package]


def scenes_of(view: View, changes: Sequence[FileChange], edited: Sequence[FileChange]) -> Iterator[Scene]:
    """One for each environment that imports an edited file. A file that none imports is taken for a script."""
    environments = _environments(view)
    strays = list(edited)
    for environment in environments:
        modules = Modules(view.tree, environment)
        if own := [change for change in edited if modules.root_of(change.path)]:
            strays = [change for change in strays if not modules.root_of(change.path)]
            yield Scene(view, environment, changes, own)
    by_root: dict[str, list[FileChange]] = {}
    for change in strays:
        by_root.setdefault(_folder_above_package(view.tree, change.path), []).append(change)
    for root, own in by_root.items():
        first = environments[0]
        yield Scene(view, replace(first, roots=(root, *first.roots)), changes, own)


def _environments(view: View) -> Sequence[Environment]:
    try:
        return view.environments
    except UsageError:  # a script can be patched in an image whose Python we don't find
        return [Environment(name=view.name, roots=(), home="/")]


def _folder_above_package(tree: Tree, path: str) -> str:
    folder = posixpath.dirname(path)
    while folder != "/" and tree.is_file(f"{folder}/__init__.py"):
        folder = posixpath.dirname(folder)
    return folder
