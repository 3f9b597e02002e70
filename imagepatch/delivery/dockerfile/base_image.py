"""What a build must know of its base image."""

from typing import NamedTuple

from imagepatch.code.environments.accounts import running_numbers, user_numbers
from imagepatch.delivery.dockerfile.stage_state import Start
from imagepatch.delivery.label import Inherited
from imagepatch.plan.trial import config_change_for
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.model import Spec
from imagepatch.targets.view import View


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
