"""What a spec asks of an image's config."""

from collections.abc import Sequence

from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.model import Patch


def config_change(patches: Sequence[Patch]) -> ConfigChange:
    change = ConfigChange()
    for patch in patches:
        for placed in patch.image_steps:
            change = change.then(placed.step.config)
    return change
