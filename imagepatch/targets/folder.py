"""A folder on this machine: the live system, an unpacked image, or checkouts."""

import glob
import os
from collections.abc import Iterator, Sequence

from imagepatch.code.environments.accounts import home_of
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import is_inside
from imagepatch.spec.image_config import ImageConfig
from imagepatch.targets.record.store import CHECKOUT_STATE, RECORD, SYSTEM_STATE, StateFolder, read_store
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View


class _SteadyFolder(Folder):
    """Gives each file as it was when first read.

    Another run may write meanwhile. An edit must then still name the content that it was made from, so that the
    destination sees that it is outdated.
    """

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._contents: dict[str, bytes] = {}

    def _read(self, path: str, limit: int) -> bytes:
        if path not in self._contents:
            data = super()._read(path, limit)
            if len(data) == limit:  # there may be more
                return data
            self._contents[path] = data
        return self._contents[path] if limit < 0 else self._contents[path][:limit]

    def _chunks(self, path: str) -> Iterator[bytes]:
        return iter([self._contents[path]]) if path in self._contents else super()._chunks(path)


def folder_view(reference: Reference) -> View:
    tree = _root_folder(reference.name)
    roots = _import_roots(tree, reference)
    unused = [] if reference.state else roots_with_records(tree, roots)[1:]
    return View(
        tree=tree,
        pythons=tuple(_interpreter(tree, python) for python in reference.pythons),
        paths=roots,
        config=_config(tree, reference.building),
        is_image=not tree.live or reference.building is not None,
        is_being_built=reference.building is not None,
        store=read_store(state_folder(reference), tree),
        other_states=tuple(tree.shown(f"{root}/{CHECKOUT_STATE}") for root in unused),
    )


def _config(tree: Folder, building: ImageConfig | None) -> ImageConfig:
    if not tree.live:
        return ImageConfig()
    if building is None:
        return ImageConfig(variables=os.environ, workdir=os.getcwd())
    variables = dict(os.environ)
    if building.user and variables.get("HOME") == home_of(tree, "0"):  # the builder has set it, for this step as root
        del variables["HOME"]
    return building._replace(variables=variables, workdir=os.path.join(os.getcwd(), building.workdir))


def _root_folder(root: str) -> Folder:
    if not os.path.isdir(root):
        raise UsageError(f"--root {root} is not a folder")
    return _SteadyFolder(root)


def state_folder(reference: Reference) -> StateFolder:
    """Where on this machine the record is. One that lies in a checkout moves with it.

    A checkout that has a record keeps it, in whichever order the checkouts are named.
    """
    tree = _root_folder(reference.name)
    roots = _import_roots(tree, reference)
    if reference.state:
        return _named_state(tree, roots, os.path.realpath(reference.state))
    if not roots:
        return StateFolder(Folder(), tree.on_disk(SYSTEM_STATE))
    checkout = (roots_with_records(tree, roots) or roots)[0]
    return _named_state(tree, [checkout], tree.on_disk(f"{checkout}/{CHECKOUT_STATE}"))


def _named_state(tree: Folder, roots: Sequence[str], path: str) -> StateFolder:
    holding = [root for root in roots if is_inside(path, tree.shown(root))]
    return StateFolder(Folder(), path, base=max(holding, key=len, default=""))


def roots_with_records(tree: Folder, roots: Sequence[str]) -> list[str]:
    return [root for root in dict.fromkeys(roots) if tree.exists(f"{root}/{CHECKOUT_STATE}/{RECORD}")]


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
    is_path = "/" in python or any(map(os.path.isdir, [python, *glob.glob(python)]))
    return tree.inner_path(python) if is_path else python
