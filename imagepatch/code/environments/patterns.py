"""From what a user calls an environment, which may be a glob, to the environments that it means."""

import fnmatch
import itertools
import posixpath
import re
from collections.abc import Mapping

from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.interpreter import STANDARD_PATH, environment_of, which
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.tree import Tree

_INTERPRETER = re.compile(r"python(3(\.\d+t?)?)?")


def is_glob(name: str) -> bool:
    return any(mark in name for mark in "*?[")


def fixed_folder(glob: str) -> str:
    """The folders before the first wildcard."""
    folders = itertools.takewhile(lambda name: not is_glob(name), glob.split("/")[:-1])
    return "/".join(folders) or ("/" if glob.startswith("/") else "")


def environments_named(tree: Tree, name: str, variables: Mapping[str, str]) -> list[Environment]:
    """`name` is a path or a program on PATH. Raises UsageError if it means none."""
    if not is_glob(name) or tree.exists(name):
        on_path = None if "/" in name else which(tree, name, variables)
        return [environment_of(tree, on_path or name, variables)]
    pythons = [path for path in _matches(tree, name, variables) if is_environment(tree, path)]
    if not pythons:
        shown = tree.shown(name) if "/" in name else name
        raise UsageError(f"no Python or virtual environment matches {shown}", "correct the glob")
    return [environment_of(tree, python, variables) for python in pythons]


def _matches(tree: Tree, pattern: str, variables: Mapping[str, str]) -> list[str]:
    """Broken links too: a venv's files tell enough where its interpreter is out of reach."""
    folder, name = posixpath.split(pattern)
    if folder:
        folders = tree.glob(folder)
    else:
        folders = [
            entry for entry in f"{variables.get('PATH', '')}:{STANDARD_PATH}".split(":") if entry.startswith("/")
        ]
    return [posixpath.join(each, found) for each in folders for found in sorted(fnmatch.filter(tree.names(each), name))]


def is_environment(tree: Tree, path: str) -> bool:
    """Whether it is an interpreter, or the folder of one. A glob also matches lock files and `python3-config`."""
    if not tree.is_dir(path):
        return bool(_INTERPRETER.fullmatch(posixpath.basename(path)))
    return tree.is_file(f"{path}/pyvenv.cfg") or any(
        tree.is_file(f"{path}/bin/{name}") for name in ("python3", "python")
    )
