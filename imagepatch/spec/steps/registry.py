"""Every step, by its name in a spec. A step's module is imported only when a spec uses it."""

import importlib

from imagepatch.spec.steps.base import Step

STEPS = {
    "add_file": "files.add_file.AddFile",
    "add_import": "files.add_import.AddImport",
    "add_item": "files.add_item.AddItem",
    "add_parameter": "files.add_parameter.AddParameter",
    "cuda_compat": "image.cuda_compat.CudaCompat",
    "delete": "files.delete.Delete",
    "diff": "files.diff.Diff",
    "env": "image.env.Env",
    "insert": "files.insert.Insert",
    "install": "packages.install.Install",
    "lazy_import": "files.lazy_import.LazyImport",
    "ldconfig": "image.ldconfig.Ldconfig",
    "loader_path": "image.loader_path.LoaderPath",
    "nccl_plugin": "image.nccl_plugin.NcclPlugin",
    "net_devices": "image.net_devices.NetDevices",
    "remove_file": "files.remove_file.RemoveFile",
    "rename": "files.rename.Rename",
    "replace": "files.replace.Replace",
    "set_argument": "files.set_argument.SetArgument",
    "set_value": "files.set_value.SetValue",
    "text": "files.text.Text",
    "uninstall": "packages.uninstall.Uninstall",
    "verbs_snapshot": "image.verbs_snapshot.VerbsSnapshot",
    "wrap": "files.wrap.Wrap",
}


def step_class(name: str) -> type[Step]:
    module, _, class_name = STEPS[name].rpartition(".")
    found: type[Step] = getattr(importlib.import_module(f"imagepatch.spec.steps.{module}"), class_name)
    return found
