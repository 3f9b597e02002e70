"""Where a repository's files are once they are installed."""

import fnmatch
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from imagepatch.authoring.backport.change import Change
from imagepatch.code.environments.modules import Modules
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.git import SOURCE_FOLDERS
from imagepatch.targets.view import View

_TESTS_OR_DOCS = re.compile(
    r"(?i)(unit_?|e2e_)?test(s|ing|suite)?|docs?|examples?|bench(marks?)?|release_?notes|change(s|logs?)|news|\..*"
)
_BUILD_SCRIPTS = ("setup.py", "conftest.py", "noxfile.py", "versioneer.py")


class Layout:
    """`paths` are all of the repository's, before and after the change. An installed path starts at an import root."""

    def __init__(self, paths: Set[str], modules: Modules) -> None:
        self._paths, self._modules = paths, modules
        self.target = modules.tree
        self._tops = {name for root in modules.roots for name in modules.tree.names(root)}
        # From a folder or a module of the repository, to its installed path.
        self.places: dict[str, str] = {place: posixpath.basename(place) for place in self._packages()}

    def installed(self, path: str) -> str:
        """Empty for a file that is in none of the target's packages."""
        place = path
        while place and place not in self.places:
            place = posixpath.dirname(place)
        return place and self.places[place] + path.removeprefix(place)

    @property
    def origins(self) -> dict[str, str]:
        """The repository's path for each installed one."""
        return {installed: path for path in sorted(self._paths) if (installed := self.installed(path))}

    def root_of(self, installed: str) -> str:
        return self._modules.root_for([installed]) or self._modules.environment.home

    def in_target(self, installed: str) -> str:
        return posixpath.join(self.root_of(installed), installed)

    def is_aside(self, path: str) -> bool:
        """Whether it lies among the repository's tests, docs or examples, outside of the packages."""
        return not self.installed(path) and any(map(_TESTS_OR_DOCS.fullmatch, path.split("/")[:-1]))

    def is_in_missing_portion(self, path: str, before: Tree) -> bool:
        """Whether it is for another distribution that shares a namespace with the target's, as `google.*` do."""
        folders = self.installed(path).split("/")[:-1]
        prefix = path.removesuffix(self.installed(path))
        for length in range(1, len(folders) + 1):
            package = "/".join(folders[:length])
            if f"{prefix}{package}/__init__.py" in self._paths:
                return before.is_dir(f"/{prefix}{package}") and not self.target.is_dir(self.in_target(package))
        return False

    def files_of(self, package: str) -> list[str]:
        """The installed paths of what the target has in one of its top-level packages."""
        return self._target_files.get(package, [])

    @cached_property
    def _target_files(self) -> dict[str, list[str]]:
        packages = {installed.partition("/")[0] for installed in self.places.values()}
        return {name: list(_walk(self.target, self.root_of(f"{name}/__init__.py"), name)) for name in packages}

    def follow_copied_folder(self, path: str) -> None:
        """A build may copy a folder into a package, such as `csrc` to `pkg/data/csrc`."""
        folder = posixpath.dirname(path)
        inside = [each for each in self._paths if each.startswith(f"{folder}/")]
        endings = tuple(f"/{each}" for each in inside)
        copies = {
            installed[: installed.rindex(f"/{folder}/")]
            for files in self._target_files.values()
            for installed in files
            if installed.endswith(endings)
        }
        if len(copies) == 1:
            self.places[folder] = f"{copies.pop()}/{folder}"

    def _packages(self) -> Iterator[str]:
        """Of several folders that could be one package of the target, the one with more of its files."""
        shared = self._shared_modules()
        taken: set[str] = set()
        for place in sorted(shared, key=lambda place: (-len(shared[place]), not _is_usual(place), len(place), place)):
            own = {path for path in shared[place] if posixpath.basename(path) != "__init__.py"}
            is_outer = posixpath.basename(place) in SOURCE_FOLDERS and f"{place}/__init__.py" not in self._paths
            if (own or _is_usual(place)) and taken.isdisjoint(own) and not (is_outer and self._is_root(place)):
                taken |= own
                yield place

    def _is_root(self, folder: str) -> bool:
        """A checkout has `src` both as a folder and as an import root."""
        return self.in_target(folder) in self._modules.roots

    def _shared_modules(self) -> dict[str, set[str]]:
        """For each folder or module that has the name of one of the target's, the Python files that both have."""
        shared = defaultdict(set)
        for path in fnmatch.filter(self._paths, "*.py"):
            parts = path.split("/")
            for start in self._starts(parts):
                installed = "/".join(parts[start:])
                if any(self.target.is_file(f"{root.rstrip('/')}/{installed}") for root in self._modules.roots):
                    shared["/".join(parts[: start + 1])].add(installed)
        return shared

    def _starts(self, parts: Sequence[str]) -> Iterator[int]:
        """Where an installed path could start. That is not inside a package, whose `utils` is not the target's."""
        for index, name in enumerate(parts):
            folder = "/".join(parts[: index + 1])
            if _TESTS_OR_DOCS.fullmatch(name) or name in _BUILD_SCRIPTS:
                return
            is_importable = name.isidentifier() or (name.endswith(".py") and _is_usual(folder))
            if is_importable and name in self._tops:
                yield index
            if f"{folder}/__init__.py" in self._paths and name not in SOURCE_FOLDERS:
                return


def layout_of(change: Change, target: View) -> Layout:
    """In the environment that has the most of the changed files."""
    layouts = [Layout(change.paths, Modules(target.tree, environment)) for environment in target.environments]
    return max(layouts, key=lambda layout: sum(bool(layout.installed(file.path)) for file in change.files))


def _is_usual(place: str) -> bool:
    """Whether it lies where projects keep their packages."""
    return posixpath.basename(posixpath.dirname(place)) in ("", *SOURCE_FOLDERS)


def _walk(tree: Tree, root: str, folder: str) -> Iterator[str]:
    for name in tree.names(posixpath.join(root, folder)) - {"__pycache__"}:
        path = f"{folder}/{name}"
        if tree.is_dir(posixpath.join(root, path)) and tree.link(posixpath.join(root, path)) is None:
            yield from _walk(tree, root, path)
        else:
            yield path
