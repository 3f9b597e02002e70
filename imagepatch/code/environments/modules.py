"""Finds modules and files the way an environment's interpreter would."""

import errno
import os
import posixpath
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.environments.environment import Environment
from imagepatch.core.trees.tree import Tree, is_inside


class Module(NamedTuple):
    name: str
    path: str | None  # None for a namespace package
    folders: tuple[str, ...] = ()  # a package's __path__

    @property
    def package(self) -> str:
        """What its relative imports start from."""
        return self.name if self.folders else self.name.rpartition(".")[0]

    @property
    def source(self) -> str | None:
        """Its path, if that is Python source."""
        return self.path if self.path and self.path.endswith(".py") else None


class Modules:
    """A folder that we may not read raises PermissionError wherever it could change the answer."""

    def __init__(self, tree: Tree, environment: Environment) -> None:
        self.tree = tree
        self.environment = environment
        major, minor = environment.version or sys.version_info[:2]
        abi = f"{major}{minor}t" if environment.is_free_threaded else f"{major}{minor}"
        compiled = [f".cpython-{abi}-{machine}-linux-gnu.so" for machine in ("x86_64", "aarch64")]
        self._suffixes = (*compiled, ".abi3.so", ".abi3t.so", ".so", ".py", ".pyc")  # in the interpreter's order
        # A finder's packages have a folder above them too: the checkout.
        above = dict.fromkeys(_root_above(name, path) for name, path in environment.mapped.items())
        checkouts = [tree.real(folder) for folder in above if folder and not tree.is_locked(folder)]
        self.roots = tuple(dict.fromkeys([*environment.roots, *checkouts]))

    def find(self, name: str) -> Module | None:
        module = next(self.copies(name), None)
        if not module and "." not in name:
            self.refuse_locked_roots()
        return module

    def source_bytes(self, module: Module | None) -> bytes:
        """Empty if there is no such module, or it has no source file."""
        if module and module.source and self.tree.is_file(module.source):
            return self.tree.read(module.source)
        return b""

    def refuse_locked_roots(self) -> None:
        """Before something counts as not installed, we must have seen every place where it could be."""
        if locked := self.environment.locked:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), self.tree.shown(locked[0]))
        for root in self.environment.roots:
            self.tree.listing(root)

    def _names(self, folder: str) -> frozenset[str]:
        """An import root that we may not read is passed over, since another may have the module."""
        if folder in self.environment.roots:
            return self.tree.names(folder)
        return self.tree.listing(folder)

    def copies(self, name: str) -> Iterator[Module]:
        """The module that an import gets, and then any that it hides in the same parent package."""
        stem = name.rpartition(".")[2]
        from_finder = self._from_finder(name)
        if from_finder and name in self.environment.ahead_of_roots:
            yield from_finder
            return
        is_found = False
        portions = []  # bare folders, which together make a namespace package
        for folder in self._folders_to_search(name):
            if module := self._in_folder(folder, stem, name):
                is_found = True
                yield module
            elif stem in self._names(folder) and self.tree.is_dir(posixpath.join(folder, stem)):
                portions.append(posixpath.join(folder, stem))
        if from_finder:
            if portions and not is_found:  # a bare folder on sys.path wins over a finder
                yield Module(name, None, tuple(portions))
            yield from_finder
        elif not is_found:
            mapped = self.environment.mapped
            if name in mapped and self.tree.is_dir(mapped[name]):
                portions.append(self.tree.real(mapped[name]))
            if portions or any(other.startswith(f"{name}.") for other in mapped):
                yield Module(name, None, tuple(portions))

    def _folders_to_search(self, name: str) -> tuple[str, ...]:
        parent_name = name.rpartition(".")[0]
        if not parent_name:
            return self.environment.roots
        if parent_name in self.environment.closed:
            return ()
        parent = self.find(parent_name)
        return parent.folders if parent else ()

    def _from_finder(self, name: str) -> Module | None:
        """The module that an editable install maps this name to."""
        if name not in self.environment.mapped:
            return None
        folder, stem = posixpath.split(self.tree.real(self.environment.mapped[name]))
        return self._in_folder(folder, stem, name)

    def _in_folder(self, folder: str, stem: str, name: str) -> Module | None:
        """The package with an __init__, or else the plain module, that `stem` stands for there."""
        if stem in self._names(folder):
            package = posixpath.join(folder, stem)
            if init := self._module_file(package, "__init__"):
                return Module(name, init, (package, *self._other_portions(name, init)))
        path = self._module_file(folder, stem)
        return Module(name, path) if path else None

    def _module_file(self, folder: str, stem: str) -> str | None:
        names = self._names(folder)
        for suffix in self._suffixes:
            if stem + suffix in names:
                return posixpath.join(folder, stem + suffix)
        return None

    def _other_portions(self, name: str, init: str) -> list[str]:
        """The rest of an old-style namespace package."""
        folders = [posixpath.join(root, *name.split(".")) for root in self.environment.roots]
        others = [folder for folder in folders if folder != posixpath.dirname(init) and self.tree.is_dir(folder)]
        if not others:
            return []
        text = self.tree.text(init)
        return others if "extend_path" in text or "declare_namespace" in text else []

    def named(self, name: str) -> list[Module]:
        """What a spec's `pkg.mod` or `pkg.**` stands for."""
        if name.endswith(".**"):
            return list(self.walk(name.removesuffix(".**")))
        module = self.find(name)
        return [module] if module else []

    def top_level_names(self) -> list[str]:
        """The names that may be imported without a dot."""
        names = {stem for root in self.environment.roots for stem in self._stems_in(root)}
        return sorted(names | {name.partition(".")[0] for name in self.environment.mapped})

    def walk(self, name: str) -> Iterator[Module]:
        """A package and every module in it, in name order."""
        top = self.find(name)
        todo = [top] if top else []
        seen_folders: set[str] = set()
        while todo:
            module = todo.pop()
            yield module
            todo += reversed(self._children(module, seen_folders))

    def _children(self, package: Module, seen_folders: set[str]) -> list[Module]:
        """In name order. It adds to `seen_folders`, and passes over those, since a link may lead back up."""
        children: dict[str, Module] = {}
        open_folders = () if package.name in self.environment.closed else package.folders
        for folder in open_folders:
            real = self.tree.real(folder)
            if real in seen_folders:
                continue
            seen_folders.add(real)
            for stem in self._stems_in(folder):
                name = f"{package.name}.{stem}"
                if name in children:
                    continue
                child = self._in_folder(folder, stem, name) or self.find(name)
                if child:
                    children[name] = child
        for name in self.environment.mapped:
            if name.rpartition(".")[0] == package.name:
                child = self.find(name)
                if child:
                    children[name] = child
        return [children[name] for name in sorted(children)]

    def _stems_in(self, folder: str) -> list[str]:
        """The names there that could be modules. One with a hyphen can be imported too, through importlib."""
        stems = {entry.removesuffix(".py") for entry in self._names(folder)}
        stems -= {"__init__", "__pycache__"}
        return [stem for stem in stems if stem.replace("-", "_").isidentifier()]

    def hidden_copies(self, name: str, path: str) -> list[str]:
        """Other files that the name would mean if they came first."""
        others = []
        for root in self.roots:
            stem = posixpath.join(root, *name.split("."))
            for other in (f"{stem}.py", f"{stem}/__init__.py"):
                if self.tree.is_file(other) and self.tree.entry(other) != self.tree.entry(path):
                    others.append(other)
        return others

    def is_left_out(self, name: str) -> bool:
        """Whether an editable install keeps a module of its package from being imported, even if its file exists."""
        return any(name.startswith(f"{package}.") for package in self.environment.closed) and not self.find(name)

    def is_installed(self, name: str) -> bool:
        """Whether the package that would hold a module is there. A namespace alone doesn't count."""
        parts = name.split(".")
        namespace = None
        for length in range(1, len(parts) + 1):
            module = self.find(".".join(parts[:length]))
            if not module:
                return namespace is not None and self._holds_source(namespace)
            if module.path:
                return True
            namespace = module
        return True

    def _holds_source(self, namespace: Module) -> bool:
        """If modules lie directly in a namespace, it is really a package without __init__.py."""
        return any(entry.endswith(".py") for folder in namespace.folders for entry in self._names(folder))

    def root_for(self, relative_paths: Sequence[str]) -> str | None:
        """The import root that such paths start from: the one with their package, or else their first part."""
        for relative in relative_paths:
            top, _, rest = relative.partition("/")
            may_be_package = rest and "." not in top
            package_roots = self._roots_of_package(top) if may_be_package else []
            for root in package_roots or self.roots:
                if self.tree.exists(posixpath.join(root, relative)):
                    return root
            if package_roots:
                return package_roots[0]
            for root in self.roots:
                if top in self.tree.names(root):
                    return root
        self.refuse_locked_roots()
        return None

    def _roots_of_package(self, name: str) -> list[str]:
        package = self.find(name)
        if not package:
            return []
        return [posixpath.dirname(folder) for folder in package.folders if posixpath.basename(folder) == name]

    def root_of(self, path: str) -> str:
        """The innermost import root that holds the path, or nothing."""
        holding = [root for root in self.roots if is_inside(path, root)]
        return max(holding, key=len, default="")

    def name_of(self, path: str) -> str:
        """The dotted name by which a source file is imported."""
        root = self.root_of(path) or posixpath.dirname(path)
        stem = posixpath.relpath(path, root).removesuffix(".py").removesuffix("/__init__")
        return stem.replace("/", ".")

    def canonical(self, path: str) -> str:
        """One spelling for each file. Links that lead out of the import root stay: they become private."""
        resolved = self.tree.entry(path)
        leads_out = self.root_of(path) and not self.root_of(resolved)
        return path if leads_out else resolved


def _root_above(name: str, path: str) -> str:
    """The folder from which a dotted name leads to this path. Only the top package's folder may have another name."""
    _, *inner = name.split(".")
    for part in reversed(inner):
        path, last = posixpath.split(path)
        if last != part:
            return ""
    return posixpath.dirname(path)
