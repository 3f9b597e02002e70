"""Every step, by its name in a spec. A step's module is imported only when a spec uses it."""

import importlib

from imagepatch.steps.base import Step

STEPS = {
    "insert": "Insert",
    "lazy_import": "LazyImport",
    "replace": "Replace",
    "set_argument": "SetArgument",
}


def step_class(name: str) -> type[Step]:
    found: type[Step] = getattr(importlib.import_module(f"imagepatch.steps.{name}"), STEPS[name])
    return found


def step_name(step: Step) -> str:
    return next(name for name, class_name in STEPS.items() if class_name == type(step).__name__)
