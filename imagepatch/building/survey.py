"""What a build must know of its base image."""

from typing import NamedTuple

from imagepatch.building.label import Inherited
from imagepatch.building.start import Start
from imagepatch.changes.config import ConfigChange
from imagepatch.planning.run import config_change_for
from imagepatch.planning.view import View
from imagepatch.pyenv.accounts import running_numbers, user_numbers
from imagepatch.spec.model import Spec


class Survey(NamedTuple):
    change: ConfigChange  # that of the patches that apply to it
    owner: str  # of the overlays, as numbers; empty if we can't tell
    inherited: Inherited = Inherited()


def survey(spec: Spec, view: View, start: Start) -> Survey:
    return Survey(config_change_for(spec, view), _numeric_owner(view, start.config.user), Inherited.from_base(view))


def _numeric_owner(view: View, user: str) -> str:
    """Given one number, --chown takes it for the group too. Given one name, the classic builder's does the same."""
    # A Dockerfile may add a user of its own, whom the base doesn't list.
    numbers = running_numbers(view.tree, user) if user == view.config.user else user_numbers(view.tree, user)
    if numbers is None:
        return ""
    uid, gid = numbers
    return f"{uid}:{gid}"
