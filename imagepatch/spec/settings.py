"""What a spec asks of the environment. Builds, launchers and `verify` all read it from here."""

from collections.abc import Iterable
from typing import NamedTuple

from imagepatch.loader.path import PathRule
from imagepatch.spec.model import Patch
from imagepatch.steps.image.base import ImageStep


class Settings(NamedTuple):
    path: PathRule
    variables: dict[str, str]  # of two patches that set one, the later wins
    needs_node: bool


def settings_of(patches: Iterable[Patch]) -> Settings:
    path, needs_node = PathRule(), False
    variables: dict[str, str] = {}
    for step in (placed.step for patch in patches for placed in patch.steps):
        if isinstance(step, ImageStep):
            path = path.then(step.path_rule)
            variables.update(step.variables)
            needs_node = needs_node or step.needs_node
    return Settings(path, variables, needs_node)
