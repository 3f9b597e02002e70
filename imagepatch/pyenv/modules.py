"""Finds modules and files the way an environment's interpreter would."""

import posixpath
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.fs.tree import Tree, is_inside
from imagepatch.pyenv.environment import Environment


class Module(NamedTuple):
    name: str
    path: str | None  # None for a namespace package
    folders: tuple[str, ...] = ()  # a package's __path__

    @property
    def package(self) -> str:
        return self.name if self.folders else self.name.rpartition(".")[0]

    @property
    def source(self) -> str | None:
        return self.path if self.path and self.path.endswith(".py") else None


class Modules:
    def __init__(self, tree: Tree, environment: Environment) -> None:
        self.tree, self.environment = tree, environment
        major, minor = environment.version or sys.version_info[:2]
        compiled = [f".cpython-{major}{minor}-{machine}-linux-gnu.so" for machine in ("x86_64", "aarch64")]
        self._suffixes = (*compiled, ".abi3.so", ".so", ".py", ".pyc")  # in the interpreter's order
        # A finder's packages have a folder above them too: the checkout.
        above = (_root_of(name, path) for name, path in environment.mapped.items())
        self.roots = tuple(dict.fromkeys([*environment.roots, *map(tree.real, above)]))

    def find(self, name: str) -> Module | None:
        return next(self.copies(name), None)

    def copies(self, name: str) -> Iterator[Module]:
        """The module that an import gets, and then any that it hides in the same parent package."""
        parent_name, _, last = name.rpartition(".")
        parent = self.find(parent_name) if parent_name else None
        portions, found = [], False
        for folder in parent.folders if parent else () if parent_name else self.environment.roots:
            if module := self._in_folder(folder, last, name):
                found = True
                yield module
            elif last in self.tree.names(folder) and self.tree.is_dir(f"{folder.rstrip('/')}/{last}"):
                portions.append(posixpath.join(folder, last))
        mapped = self.environment.mapped
        from_finder = self._in_folder(*posixpath.split(self.tree.real(mapped[name])), name) if name in mapped else None
        if not found and not from_finder:
            portions += [self.tree.real(mapped[name])] if name in mapped and self.tree.is_dir(mapped[name]) else []
            if portions or any(other.startswith(f"{name}.") for other in mapped):
                yield Module(name, None, tuple(portions))
        elif not found and portions:  # a bare folder on sys.path wins over a finder
            yield Module(name, None, tuple(portions))
        if from_finder:
            yield from_finder

    def _in_folder(self, folder: str, stem: str, name: str) -> Module | None:
        names, base = self.tree.names(folder), posixpath.join(folder, stem)
        if stem in names:
            inner = self.tree.names(base)
            if suffix := next((suffix for suffix in self._suffixes if f"__init__{suffix}" in inner), None):
                path = f"{base}/__init__{suffix}"
                return Module(name, path, (base, *self._other_portions(name, path)))
        suffix = next((suffix for suffix in self._suffixes if stem + suffix in names), None)
        return Module(name, base + suffix) if suffix else None

    def _other_portions(self, name: str, init: str) -> list[str]:
        """The rest of an old-style namespace package."""
        others = [posixpath.join(root, *name.split(".")) for root in self.environment.roots]
        others = [folder for folder in others if folder != posixpath.dirname(init) and self.tree.is_dir(folder)]
        text = self.tree.text(init) if others else ""
        return others if "extend_path" in text or "declare_namespace" in text else []

    def named(self, name: str) -> list[Module]:
        """What a spec's `pkg.mod` or `pkg.**` stands for."""
        return list(self.walk(name[:-3]) if name.endswith(".**") else filter(None, [self.find(name)]))

    def walk(self, name: str) -> Iterator[Module]:
        """A package and every module in it, in name order."""
        top = self.find(name)
        todo, seen = [top] if top else [], set()
        while todo:
            module = todo.pop()
            yield module
            children: dict[str, Module] = {}
            for folder in module.folders:
                if self.tree.real(folder) in seen:  # a link back up
                    continue
                seen.add(self.tree.real(folder))
                for stem in {entry.removesuffix(".py") for entry in self.tree.names(folder)} - {
                    "__init__",
                    "__pycache__",
                }:
                    if stem.replace("-", "_").isidentifier() and stem not in children:
                        full = f"{module.name}.{stem}"
                        if child := self._in_folder(folder, stem, full) or self.find(full):
                            children[stem] = child
            inside = [other for other in self.environment.mapped if other.rpartition(".")[0] == module.name]
            children.update({other.rpartition(".")[2]: child for other in inside if (child := self.find(other))})
            todo += [children[stem] for stem in sorted(children, reverse=True)]

    def hidden_copies(self, name: str, path: str) -> list[str]:
        """Other files that the name would mean if they came first."""
        stems = [posixpath.join(root, *name.split(".")) for root in self.roots]
        others = [
            other for stem in stems for other in (f"{stem}.py", f"{stem}/__init__.py") if self.tree.is_file(other)
        ]
        return [other for other in others if self.tree.entry(other) != self.tree.entry(path)]

    def is_installed(self, name: str) -> bool:
        """Whether the package that would hold a module is there. A namespace alone doesn't count."""
        parts = name.split(".")
        for length in range(1, len(parts) + 1):
            module = self.find(".".join(parts[:length]))
            if not module:  # only modules lie directly in a namespace that is really a package without __init__.py
                parent = self.find(".".join(parts[: length - 1])) if length > 1 else None
                return bool(parent and any(n.endswith(".py") for f in parent.folders for n in self.tree.names(f)))
            if module.path:
                return True
        return True

    def root_for(self, relative_paths: Sequence[str]) -> str | None:
        """The import root that such paths start from: the one with their package, or else their first part."""
        for relative in relative_paths:
            top, _, rest = relative.partition("/")
            module = self.find(top) if rest and "." not in top else None
            above = [posixpath.dirname(f) for f in module.folders if posixpath.basename(f) == top] if module else []
            holding = [root for root in above or self.roots if self.tree.exists(posixpath.join(root, relative))]
            if roots := holding or above or [root for root in self.roots if top in self.tree.names(root)]:
                return roots[0]
        return None

    def root_of(self, path: str) -> str:
        """The innermost import root that holds the path, or nothing."""
        return max((root for root in self.roots if is_inside(path, root)), key=len, default="")

    def name_of(self, path: str) -> str:
        root = self.root_of(path) or posixpath.dirname(path)
        return posixpath.relpath(path, root).removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    def canonical(self, path: str) -> str:
        """One spelling for each file. Links that lead out of the import root stay: a commit makes them private."""
        root, real = self.root_of(path), self.tree.entry(path)
        return path if root and not self.root_of(real) else real


def _root_of(name: str, path: str) -> str:
    for _ in name.split("."):
        path = posixpath.dirname(path)
    return path
