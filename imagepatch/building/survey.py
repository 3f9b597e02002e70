"""What a build must know of its base image."""

from typing import NamedTuple

from imagepatch.building.accounts import user_numbers
from imagepatch.changes.config import ConfigChange, ImageConfig
from imagepatch.fs.tree import Tree
from imagepatch.planning.run import config_change_for
from imagepatch.planning.view import View
from imagepatch.spec.model import Spec


class Survey(NamedTuple):
    config: ImageConfig
    change: ConfigChange  # that of the patches that apply to it
    owner: str  # its user as numbers, with the group


def survey(spec: Spec, view: View) -> Survey:
    change = config_change_for(spec, view)
    return Survey(view.config, change, _numeric_owner(view.tree, view.config.user))


def _numeric_owner(tree: Tree, user: str) -> str:
    """Given only a name, the classic builder's --chown wants a group of that name too."""
    numbers = user_numbers(tree, user)
    if numbers is None:
        return ""
    uid, gid = numbers
    return f"{uid}:{gid}"
