"""Patch GPU training images, and keep them patched.

The names in `__all__` are the public API. Everything in the submodules is private.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from imagepatch.api import Target, apply, load, plan, revert, verify
    from imagepatch.core.errors import ImagepatchError, MachineError, UsageError
    from imagepatch.core.results import Change, GoalResult, PatchResult, Result
    from imagepatch.delivery.launchers import environment, ray_runtime_env
    from imagepatch.delivery.modal import modal_image
    from imagepatch.spec.model import Spec

__version__ = "0.2.0"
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
_HOMES = ("core.errors", "core.results", "api", "delivery.launchers", "delivery.modal")

# `plan` is both a public function and a package. Python binds a package to its name only on its first import.
importlib.import_module("imagepatch.plan")
del globals()["plan"]


def __getattr__(name: str) -> object:
    """Import on first use, so that each command pays only for what it needs."""
    if name in __all__:
        for home in _HOMES:
            module = importlib.import_module(f"imagepatch.{home}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'imagepatch' has no attribute {name!r}")
