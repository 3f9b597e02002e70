"""Every step, by its name in a spec. A step's module is imported only when a spec uses it."""

import importlib

from imagepatch.steps.base import Step

STEPS = {
    "add_file": "AddFile",
    "add_import": "AddImport",
    "cuda_compat": "CudaCompat",
    "delete": "Delete",
    "diff": "Diff",
    "env": "Env",
    "insert": "Insert",
    "lazy_import": "LazyImport",
    "ldconfig": "Ldconfig",
    "loader_path": "LoaderPath",
    "net_devices": "NetDevices",
    "replace": "Replace",
    "set_argument": "SetArgument",
    "set_value": "SetValue",
    "text": "Text",
    "verbs_snapshot": "VerbsSnapshot",
}


def step_class(name: str) -> type[Step]:
    found: type[Step] = getattr(importlib.import_module(f"imagepatch.steps.{name}"), STEPS[name])
    return found
