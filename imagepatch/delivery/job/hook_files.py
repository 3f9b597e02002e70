"""The folder that a job has on its PYTHONPATH: the hook, the patched files, and the plan that ties them to a package.

The plan is in marshal's format, which Python reads without an import. It has:

- `files`: for a real path, its package, the hash that the file has on disk, and the hash that it gets.
- `file_names`: their last parts, for a quick look.
- `packages`: for each top-level name that the spec concerns, what `_copy` says of it in each environment.
- `planner`: the command that makes a plan for another copy.
"""

import hashlib
import marshal
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from imagepatch.code.environments.distributions import find_dist_info
from imagepatch.code.environments.modules import Module, Modules
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.core.trees.file import File, FileChange, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.spec.model import Patch
from imagepatch.targets.view import View

_HOOK = Path(__file__).with_name("hook")
_PORTABLE_MARSHAL = 2  # later versions note which objects are shared, so the same plan could give other bytes


def changes_of(result: Result) -> list[FileChange]:
    """The edits alone, without the record or a wheel's RECORD. The target's paths must be those that it shows."""
    return [
        FileChange(change.path, File(change.before, change.mode_before), File(change.after, change.mode_after))
        for change in result.changes
        if change.before != change.after and not change.path.endswith(".pyi")
    ]


def refuse_other_files(changes: Iterable[FileChange]) -> None:
    for change in changes:
        if not change.path.endswith(".py"):
            message = f"a patch changes {change.path}, and an import hook can deliver only Python modules"
            raise UsageError(message, "use `imagepatch wheel`, `mounts` or `apply` for that patch")


def hook_files(
    view: View, patches: Sequence[Patch], changes: Sequence[FileChange], holders: Iterable[str], planner: list[str]
) -> dict[str, bytes]:
    """By their paths in the hook's folder. `holders` are the files that hold a patch's code, changed or not."""
    tree, after = view.tree, Overlay(view.tree, changes)
    paths = sorted({*holders, *(change.path for change in changes)})
    requirements = sorted({requirement.name for patch in patches for requirement in patch.requires})
    environments = [(Modules(tree, each), Modules(after, each)) for each in view.environments]
    packages: dict[str, list[dict[str, Any]]] = {}
    owners: dict[str, str] = {}
    for name in _package_names(patches, paths, [modules for modules, _ in environments]):
        packages[name] = []
        for old, new in environments:
            own = _files_of(tree, paths, old.find(name), new.find(name))
            owners.update(dict.fromkeys(own, name))
            packages[name].append(_copy(name, old, new, own, requirements))
    written = [change for change in changes if change.after.data is not None]
    plan = {
        "files": {tree.real(path): (owners.get(path, ""), _hash(old), _hash(new)) for path, old, new in written},
        "file_names": sorted(
            {posixpath.basename(name) for each in written for name in (each.path, tree.real(each.path))}
        ),
        "packages": packages,
        "planner": planner,
    }
    return {
        "__init__.py": (_HOOK / "startup.py").read_bytes(),
        "patches.py": (_HOOK / "patches.py").read_bytes(),
        "plan": marshal.dumps(plan, _PORTABLE_MARSHAL),
        **{f"files/{_hash(change.after)}": change.after.data or b"" for change in written},
    }


def _package_names(patches: Sequence[Patch], paths: Sequence[str], environments: Sequence[Modules]) -> list[str]:
    """Those of skipped patches too, which may apply to another copy."""
    names: set[str] = set()
    for patch in patches:
        for placed in patch.file_steps:
            names.update(path.partition("/")[0].removesuffix(".py") for path in placed.location.relative_paths)
    for modules in environments:
        names.update(modules.name_of(path).partition(".")[0] for path in paths if modules.root_of(path))
    return sorted(name for name in names if name.isidentifier())


def _places(tree: Tree, module: Module | None) -> list[str]:
    """Only the folders above are resolved: environments that link to one package are still two."""
    if module is None:
        return []
    return [tree.entry(path) for path in module.folders or filter(None, [module.path])]


def _files_of(tree: Tree, paths: Sequence[str], *versions: Module | None) -> dict[str, str]:
    """Those in the package, each with its module's name."""
    own = {}
    for module in filter(None, versions):
        for place in _places(tree, module):
            for path in paths:
                for top in (place, tree.real(place)):
                    if is_inside(path, top):
                        inner = path.removeprefix(top).removesuffix(".py").removesuffix("/__init__")
                        own[path] = module.name + inner.replace("/", ".")
    return own


def _copy(name: str, old: Modules, new: Modules, own: Mapping[str, str], requirements: Sequence[str]) -> dict[str, Any]:
    """Where the package is, the files that must be as we saw them, and the modules that come or go."""
    tree, places = old.tree, _places(old.tree, old.find(name))
    distributions = filter(None, (find_dist_info(old, each) for each in (name, *requirements)))
    witnesses = [*own, *(f"{each.path}/METADATA" for each in distributions)]
    added: dict[str, str] = {}
    removed = {}
    for path, module in own.items():
        if tree.is_file(path) and not new.tree.is_file(path):
            removed[module] = tree.entry(path)
        elif not tree.is_file(path) and new.tree.is_file(path):
            added.update({**_new_folders(tree, path, module), **added, module: tree.entry(path)})
    return {
        "places": places,
        "home": old.root_of(next(iter(added.values()))) if added else old.environment.home,
        "is_new": bool(added) and not places,
        "witnesses": {path: _hash(read_file(tree, path)) for path in witnesses},
        "added": added,
        "removed": removed,
    }


def _new_folders(tree: Tree, path: str, module: str) -> dict[str, str]:
    """By their names as packages. They are not on disk, so no finder would find them."""
    folders = {}
    place = path.removesuffix(".py").removesuffix("/__init__")
    while "." in module:
        module, place = module.rpartition(".")[0], posixpath.dirname(place)
        if not tree.is_dir(place):
            folders[module] = tree.entry(place)
    return folders


def _hash(file: File) -> str:
    return "" if file.data is None else hashlib.sha256(file.data).hexdigest()
