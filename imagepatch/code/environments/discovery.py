"""Looks for the Python environments of an image, within limits, since an image may hold millions of files."""

import contextlib
import posixpath
import stat
from collections import deque
from collections.abc import Mapping, Sequence

from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.interpreter import environment_of
from imagepatch.code.environments.patterns import is_environment
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import Tree

_DEEPEST = 6
_MOST_ENTRIES = 10_000
_LARGEST_FOLDER = 500  # a larger one holds data
_SYSTEM_PREFIXES = ("/usr", "/usr/local")
_PASSED_OVER_AT_TOP = frozenset("boot dev etc media mnt nix proc run snap sys tmp".split())
_PASSED_OVER = frozenset("bin sbin lib lib32 lib64 libexec include share cache node_modules __pycache__".split())
_HIDDEN_HOMES = (".venv", ".env", ".virtualenvs", ".pyenv", ".conda", ".pixi")


def find_environments(tree: Tree, variables: Mapping[str, str], known: Sequence[Environment]) -> list[Environment]:
    """Those beside the known ones, and unless the tree is somebody's own machine, those in the rest of it."""
    paths = []
    for environment in known:
        if environment.venv:
            parent = posixpath.dirname(environment.venv)
            paths += [posixpath.join(parent, name) for name in sorted(tree.names(parent))[:_LARGEST_FOLDER]]
    if not _is_workstation(tree):
        paths += [path for prefix in _SYSTEM_PREFIXES for path in tree.glob(f"{prefix}/bin/python3*")]
        paths += _prefixes(tree)
    by_roots: dict[tuple[str, ...], Environment] = {}
    for path in dict.fromkeys(paths):
        with contextlib.suppress(UsageError, OSError):  # it only looks like one, or is closed to us
            if is_environment(tree, path) and not _is_script(tree, path):
                environment = environment_of(tree, path, variables)
                by_roots.setdefault(environment.roots, environment)
    for environment in known:
        by_roots.pop(environment.roots, None)
    return list(by_roots.values())


def _is_live(tree: Tree) -> bool:
    return isinstance(tree, Folder) and tree.live


def _is_workstation(tree: Tree) -> bool:
    """Its other environments belong to other projects. No container that we patch runs systemd, or lacks /proc."""
    return _is_live(tree) and (tree.is_dir("/run/systemd/system") or not tree.is_dir("/proc"))


def _is_script(tree: Tree, path: str) -> bool:
    """A shim would have to be run. What it starts is found by itself."""
    return tree.is_file(path) and tree.read(path, 2) == b"#!"


def _prefixes(tree: Tree) -> list[str]:
    """Folders that hold an interpreter. The shallow ones come first, in case the search is cut short."""
    mounted = _mount_points(tree)
    found = []
    todo = deque(f"/{name}" for name in sorted(tree.names("/") - _PASSED_OVER_AT_TOP) if _may_lead_to_one(name))
    for _ in range(_MOST_ENTRIES):
        if not todo:
            break
        folder = todo.popleft()
        if folder in mounted or not _is_real_folder(tree, folder):
            continue
        names = tree.names(folder)
        may_be_one = folder not in _SYSTEM_PREFIXES and not names.isdisjoint(("pyvenv.cfg", "bin"))
        if may_be_one and is_environment(tree, folder):
            found.append(folder)
            names &= {"envs"}  # conda's
        if folder.count("/") < _DEEPEST and len(names) <= _LARGEST_FOLDER and "__init__.py" not in names:
            todo += [f"{folder}/{name}" for name in sorted(names) if _may_lead_to_one(name)]
    return found


def _is_real_folder(tree: Tree, path: str) -> bool:
    try:
        return stat.S_ISDIR(tree.entry_mode(path))
    except OSError:
        return False


def _may_lead_to_one(name: str) -> bool:
    if name.startswith("."):
        return name.startswith(_HIDDEN_HOMES)
    return name not in _PASSED_OVER


def _mount_points(tree: Tree) -> set[str]:
    """What is mounted into a container is no part of its image, and may be slow to answer."""
    if not _is_live(tree):
        return set()
    return {line.split()[1] for line in tree.text("/proc/self/mounts").splitlines()}
