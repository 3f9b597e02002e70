"""From a step's `module` or `file` to the files that it might mean, in one Python environment."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.code.environments.modules import Modules
from imagepatch.code.environments.patched_wheels import relocated
from imagepatch.code.environments.patterns import fixed_folder, is_glob
from imagepatch.core.drift import Drift
from imagepatch.core.trees.tree import Tree, folders_above
from imagepatch.plan.locate.file_glob import matching_files
from imagepatch.plan.locate.not_found import missing_file, missing_module
from imagepatch.spec.location import Location
from imagepatch.spec.model import Patch

_PROJECT_FOLDERS = ("src", "python", "lib")  # where a repository keeps its package


class Candidate(NamedTuple):
    path: str
    module: str


class Locator(NamedTuple):
    """It answers when it is asked, since one patch may add the file that the next one edits."""

    modules: Modules

    def on(self, tree: Tree) -> "Locator":
        """For the same environment, in a tree that has some edits."""
        return Locator(Modules(tree, self.modules.environment))

    def files_for(self, location: Location) -> Iterator[list[Candidate]]:
        """For each entry of the location, its files: one, or many for a wildcard. A `file` need not exist."""
        modules = self.modules
        for name in location.module:
            found = modules.named(name)
            group = [Candidate(modules.canonical(module.source), module.name) for module in found if module.source]
            for candidate in group:
                modules.tree.refuse_locked(candidate.path)  # it may be a link into a closed folder
            yield group
        for file in location.file:
            readings = [_path_of(modules, name, location) for name in location.readings or [file]]
            paths = [min(readings, key=lambda path: _missing_parts(modules.tree, path))]
            if is_glob(file) and not location.is_literal and not modules.tree.exists(paths[0]):
                paths = matching_files(modules, file) or paths
            yield [Candidate(path, modules.name_of(path)) for path in paths]

    def existing_files(self, location: Location) -> Iterator[Candidate]:
        for group in self.files_for(location):
            yield from (candidate for candidate in group if self.modules.tree.is_file(candidate.path))

    def not_found(self, location: Location) -> Drift:
        """Why none of a location's files exists."""
        if not location.file:
            return missing_module(self.modules, location)
        for (candidate,) in self.files_for(location):
            self.modules.tree.mode(candidate.path)  # this raises for a loop of links, which is no drift
        return missing_file(self.modules, location)

    def has_package(self, location: Location) -> bool:
        if any(self.modules.is_installed(name.removesuffix(".**")) for name in location.module):
            return True
        return any(_has_folder_for(self.modules, file) for file in location.file)

    def has_package_of(self, patch: Patch) -> bool:
        """Whether a package is there that one of the patch's steps needs."""
        return any(self.has_package(_without_absolute(placed.location)) for placed in patch.packaged_steps)

    def has_any_place_for(self, patch: Patch) -> bool:
        """Like `has_package_of`, but a step that only adds a top-level file counts too."""
        return any(self.has_package(_without_absolute(placed.location)) for placed in patch.file_steps)

    def others_in_package(self, location: Location) -> Iterator[Candidate]:
        """The modules of its package that a location doesn't name. For another kind of file, those of the same name."""
        modules = self.modules
        named = {candidate.path for group in self.files_for(location) for candidate in group}
        names = {posixpath.basename(file) for file in location.file if not file.endswith(".py")}
        package = location.package
        if not package.isidentifier():
            return
        for module in modules.walk(package):
            paths = [posixpath.join(folder, name) for folder in module.folders for name in names]
            if not names and module.source:
                paths = [module.source]
            for path in map(modules.canonical, paths):
                if path not in named and modules.tree.is_file(path):
                    yield Candidate(path, module.name)

    def with_other_prefix(self, relative: str) -> str | None:
        """A file that has this path, but for some folders at its start."""
        parts = relative.strip("/").split("/")
        shortest = 3 if parts[-1] == "__init__.py" else 2  # a bare name is too likely by chance
        tails = ["/".join(parts[start:]) for start in range(1, len(parts) - shortest + 1)]
        longer = [f"{folder}/{relative}" for folder in _PROJECT_FOLDERS]
        for root in self.modules.roots:
            if root in self.modules.environment.standard_library:
                continue
            for path in [posixpath.join(root, other) for other in (*tails, *longer)]:
                if self.modules.tree.is_file(path):
                    return path
        return None


def _path_of(modules: Modules, file: str, location: Location) -> str:
    moved = relocated(modules.tree, modules.roots, file)
    path = modules.canonical(moved or posixpath.join(_start_of(modules, file, location), file))
    modules.tree.refuse_locked(path)
    return path


def _missing_parts(tree: Tree, path: str) -> int:
    """GNU patch takes the name that exists, or for a new file the one that needs the fewest new folders."""
    if tree.exists(path):
        return 0
    return 1 + sum(not tree.exists(folder) for folder in folders_above(path))


def _start_of(modules: Modules, file: str, location: Location) -> str:
    """The folder that a `file` starts from."""
    if file.startswith("/"):
        return "/"
    # A bare name such as setup.py says less about its import root than the files beside it do.
    clues = [file, *location.beside] if "/" in file else [*location.beside, file]
    return _compared_package(modules, clues, location) or modules.root_for(clues) or modules.environment.home


def _compared_package(modules: Modules, clues: list[str], location: Location) -> str | None:
    """The package that a diff was made from, unless that folder was the project of the same name."""
    for name in location.compared:
        package = modules.find(name) if name.isidentifier() else None
        if not package or not package.path or not package.folders:
            continue
        folder = package.folders[0]
        is_project = any(clue.startswith((f"{name}/", f"src/{name}/")) for clue in clues)
        if not is_project or modules.tree.is_dir(f"{folder}/{name}"):
            return folder
    return None


def _has_folder_for(modules: Modules, file: str) -> bool:
    if file.startswith("/"):
        modules.tree.refuse_locked(file)
        return modules.tree.is_dir(fixed_folder(file))
    if is_glob(file) and not fixed_folder(file) and matching_files(modules, file):
        return True
    return modules.root_for([file]) is not None or relocated(modules.tree, modules.roots, file) is not None


def _without_absolute(location: Location) -> Location:
    return Location(module=location.module, file=tuple(file for file in location.file if not file.startswith("/")))
