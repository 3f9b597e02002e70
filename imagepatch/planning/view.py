"""What a run looks at."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from functools import cached_property

from imagepatch.core.errors import UsageError
from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import Tree, is_inside
from imagepatch.pyenv.environment import Environment
from imagepatch.pyenv.interpreter import default_environment, environment_of, which

DEFAULT_STATE = "/var/lib/imagepatch"


class View:
    """A tree, and the Python environments in it. Made anew for each plan, since trees cache."""

    def __init__(
        self,
        tree: Tree,
        *,
        name: str = "",
        pythons: Sequence[str] = (),
        paths: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
        pristine: bool = False,
    ) -> None:
        self.tree = tree
        self.name = name
        self.paths = tuple(tree.real(path) for path in paths)
        self.variables = variables  # the environment of its processes, if that is known
        self.pristine = pristine  # upstream's own code, which nobody has patched
        self._pythons = pythons

    @property
    def files_only(self) -> bool:
        return bool(self.paths)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.paths or self._pythons)

    def covers(self, root: str, path: str) -> bool:
        """Whether a recorded file, from the import root `root`, is among what this view was asked to look at."""
        if not root:
            return True
        folders = [folder for env in self.environments for folder in (*env.roots, *env.mapped.values())]
        return any(root == folder or is_inside(path, folder) for folder in folders)

    @cached_property
    def environments(self) -> tuple[Environment, ...]:
        if self.paths:
            return (Environment(self.name or ", ".join(map(self.tree.shown, self.paths)), self.paths, self.paths[0]),)
        variables = self.variables or {}
        if not self._pythons:
            return (default_environment(self.tree, variables),)
        named = (python if "/" in python else which(self.tree, python, variables) or python for python in self._pythons)
        found = [environment_of(self.tree, python, variables) for python in named]
        return tuple({environment.roots: environment for environment in found}.values())


def folder_view(root: str, pythons: Sequence[str], paths: Sequence[str]) -> View:
    if not os.path.isdir(root):
        raise UsageError(f"--root {root} is not a folder")
    if pythons and paths:
        raise UsageError("--path and --python can't be used together", "with --path, nothing else is searched")
    tree = Folder(root)
    inner_paths = [path_in(tree, path) for path in paths]
    for given, path in zip(paths, inner_paths, strict=True):
        if not tree.is_dir(path):
            raise UsageError(f"--path {given} is not a folder", "give the folder that holds the package")
    inner_pythons = [path_in(tree, python) if "/" in python or os.path.isdir(python) else python for python in pythons]
    return View(tree, pythons=inner_pythons, paths=inner_paths, variables=os.environ if tree.live else None)


def path_in(tree: Folder, path: str) -> str:
    """Under --root, a path may be given as the image sees it, or as this machine does."""
    folder, name = os.path.split(os.path.abspath(path))
    on_disk = os.path.join(os.path.realpath(folder), name)
    if tree.live:
        return os.path.abspath(path)
    return on_disk[len(tree.root) :] or "/" if is_inside(on_disk, tree.root) else posixpath.join("/", path)
