"""What a build must know of its base image."""

from typing import NamedTuple

from imagepatch.changes.config import ConfigChange, ImageConfig
from imagepatch.fs.tree import Tree
from imagepatch.planning.run import applicable_patches
from imagepatch.planning.view import View
from imagepatch.spec.config import config_change
from imagepatch.spec.model import Spec


class Survey(NamedTuple):
    config: ImageConfig
    change: ConfigChange  # that of the patches that apply to it
    owner: str  # its user as numbers, with the group


def survey(spec: Spec, view: View) -> Survey:
    change = config_change(applicable_patches(spec, view))
    return Survey(view.config, change, _numeric_owner(view.tree, view.config.user))


def _numeric_owner(tree: Tree, user: str) -> str:
    """Given only a name, the classic builder's --chown wants a group of that name too."""
    for line in tree.text("/etc/passwd").splitlines():
        match line.split(":"):
            case [name, _, uid, gid, *_] if name == user and uid.isdecimal() and gid.isdecimal():
                return f"{uid}:{gid}"
    return ""
