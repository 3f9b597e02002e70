"""What a build must know of its base image."""

from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.changes.config import ConfigChange, ImageConfig
from imagepatch.fs.tree import Tree
from imagepatch.planning.run import applicable_patches
from imagepatch.spec.config import config_change
from imagepatch.spec.model import Spec
from imagepatch.targets.container import ContainerTree
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference


class Survey(NamedTuple):
    config: ImageConfig
    change: ConfigChange  # that of the patches that apply to it
    owner: str  # its user as numbers, with the group
    python: str  # such as 3.12
    machine: str


def survey(spec: Spec, image: str, pythons: Sequence[str]) -> Survey:
    with open_view(Reference("image", image, pythons=tuple(pythons))) as view:
        assert isinstance(view.tree, ContainerTree)
        return Survey(
            config=view.config,
            change=config_change(applicable_patches(spec, view)),
            owner=_numeric_owner(view.tree, view.config.user),
            python=view.tree.python_version,
            machine=view.tree.machine,
        )


def _numeric_owner(tree: Tree, user: str) -> str:
    """Given only a name, the classic builder's --chown wants a group of that name too."""
    for line in tree.text("/etc/passwd").splitlines():
        match line.split(":"):
            case [name, _, uid, gid, *_] if name == user and uid.isdecimal() and gid.isdecimal():
                return f"{uid}:{gid}"
    return ""
