"""Patch GPU training images, and keep them patched.

The names in `__all__` are the public API. Everything in the submodules is private.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from imagepatch.api import Target, apply, load, plan, revert, verify
    from imagepatch.errors import ImagepatchError, MachineError, UsageError
    from imagepatch.launchers import environment, modal_image, ray_runtime_env
    from imagepatch.results import Change, GoalResult, PatchResult, Result
    from imagepatch.spec.model import Spec

__version__ = "0.1.0"
__all__ = [
    "Change",
    "GoalResult",
    "ImagepatchError",
    "MachineError",
    "PatchResult",
    "Result",
    "Spec",
    "Target",
    "UsageError",
    "apply",
    "environment",
    "load",
    "modal_image",
    "plan",
    "ray_runtime_env",
    "revert",
    "verify",
]
_HOMES = ("errors", "results", "api", "launchers")


def __getattr__(name: str) -> object:
    """Import on first use, so that each command pays only for what it needs."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := importlib.import_module(f"imagepatch.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'imagepatch' has no attribute {name!r}")
