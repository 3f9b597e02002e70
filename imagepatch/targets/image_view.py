"""Makes a view of an image's files and config, wherever they are read from."""

import posixpath
from collections.abc import Sequence

from imagepatch.core.errors import UsageError
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.spec.image_config import ImageConfig
from imagepatch.targets.record.store import CHECKOUT_STATE, SYSTEM_STATE, StateFolder, read_store
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View


def image_view(
    tree: Tree, config: ImageConfig, reference: Reference, notes: Sequence[str] = (), *, architecture: str = ""
) -> View:
    for path in reference.paths:
        if not tree.is_dir(posixpath.join("/", path)):
            message = f"--path {path} is not a folder in {reference.name}"
            raise UsageError(message, "give the folder in the image that holds the package")
    store = read_store(_state_folder(tree, reference, config), tree)
    notes = list(notes)
    if reference.state and not store.record.files and not store.problem:
        notes.append(f"--state: {reference.name} has no record in {store.folder}; states come from the code alone")
    return View(
        tree=tree,
        name=reference.name,
        pythons=reference.pythons,
        paths=tuple(tree.real(path) for path in reference.paths),
        architecture=architecture,
        config=config,
        store=store,
        notes=tuple(notes),
    )


def _state_folder(tree: Tree, reference: Reference, config: ImageConfig) -> StateFolder:
    """Where `apply`, with the same flags, keeps the record inside the image."""
    checkout = tree.real(reference.paths[0]) if reference.paths else ""
    path = reference.state or (config.variables or {}).get("IMAGEPATCH_STATE")
    if not path:
        is_in_checkout = checkout and tree.is_dir(f"{checkout}/{CHECKOUT_STATE}")
        path = f"{checkout}/{CHECKOUT_STATE}" if is_in_checkout else SYSTEM_STATE
    path = tree.real(posixpath.join("/", path))
    return StateFolder(tree, path, base=checkout if checkout and is_inside(path, checkout) else "")
