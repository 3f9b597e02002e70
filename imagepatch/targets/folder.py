"""A folder on this machine: the live system, an unpacked image, or checkouts."""

import os

from imagepatch.changes.config import ImageConfig
from imagepatch.core.errors import UsageError
from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import is_inside
from imagepatch.planning.view import View
from imagepatch.record.store import CHECKOUT_STATE, SYSTEM_STATE, StateFolder, read_store
from imagepatch.targets.reference import Reference


def folder_view(reference: Reference) -> View:
    tree = _root_folder(reference.name)
    return View(
        tree=tree,
        pythons=tuple(_interpreter(tree, python) for python in reference.pythons),
        paths=_import_roots(tree, reference),
        config=ImageConfig(variables=os.environ if tree.live else None),
        store=read_store(state_folder(reference), tree),
    )


def _root_folder(root: str) -> Folder:
    if not os.path.isdir(root):
        raise UsageError(f"--root {root} is not a folder")
    return Folder(root)


def state_folder(reference: Reference) -> StateFolder:
    """Where on this machine the record is. One that lies in the first checkout moves with it."""
    tree = _root_folder(reference.name)
    roots = _import_roots(tree, reference)
    if reference.state:
        path = os.path.realpath(reference.state)
    else:
        path = tree.on_disk(f"{roots[0]}/{CHECKOUT_STATE}" if roots else SYSTEM_STATE)
    moves_with_checkout = bool(roots) and is_inside(path, tree.shown(roots[0]))
    return StateFolder(Folder(), path, base=roots[0] if moves_with_checkout else "")


def _import_roots(tree: Folder, reference: Reference) -> tuple[str, ...]:
    if reference.pythons and reference.paths:
        raise UsageError("--path and --python can't be used together", "with --path, nothing else is searched")
    roots = []
    for given in reference.paths:
        path = tree.inner_path(given)
        if not tree.is_dir(path):
            raise UsageError(f"--path {given} is not a folder", "give the folder that holds the package")
        roots.append(tree.real(path))
    return tuple(roots)


def _interpreter(tree: Folder, python: str) -> str:
    """A bare name, such as python3.12, is looked up on PATH later."""
    is_path = "/" in python or os.path.isdir(python)
    return tree.inner_path(python) if is_path else python
