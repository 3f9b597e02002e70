"""A build, as the one list of operations that the Dockerfile, the layer builder and Modal each carry out."""

from collections.abc import Sequence
from dataclasses import dataclass

from imagepatch.delivery.overlay import Overlay
from imagepatch.spec.model import Spec


@dataclass(frozen=True)
class Configure:
    """Sets the spec's variables and loader path, which `apply` checks."""


@dataclass(frozen=True)
class Apply:
    after_overlay: bool


@dataclass(frozen=True)
class CopyOverlay:
    """Unchecked bytecode of the modules that it replaces must go, or Python would go on running the base's code."""

    overlay: Overlay


@dataclass(frozen=True)
class Verify:
    """Reads the result afresh, and looks in the overlays for unpatched copies."""


@dataclass(frozen=True)
class RunTests:
    """Those that the spec's patches have. A builder that can't run the image says that it has not."""


Operation = Configure | Apply | CopyOverlay | Verify | RunTests


def operations(spec: Spec, overlays: Sequence[Overlay], *, is_patched: bool = False) -> list[Operation]:
    """`is_patched` says that the image has had the spec, and that other commands may have undone some of it."""
    listed: list[Operation] = []
    if not is_patched:
        listed += [Configure(), Apply(after_overlay=False)]
    listed += [CopyOverlay(overlay) for overlay in overlays]
    if overlays or is_patched:
        listed.append(Apply(after_overlay=True))
    listed.append(Verify())
    if spec.has_tests:
        listed.append(RunTests())
    return listed
