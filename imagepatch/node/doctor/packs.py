"""Advice to use a pack, or where that is installed already, the reason that it didn't help."""

from imagepatch.node import layout
from imagepatch.node.doctor.system import System
from imagepatch.node.loader.path import VARIABLE
from imagepatch.node.loader.search import Copy
from imagepatch.node.tasks import NCCL_PLUGIN, UCX_DEVICES

START_AGAIN = "start the process with bash, or with `imagepatch-node exec --`"
_EFA_FOLDER = "/opt/amazon/efa/lib"


def for_compat(system: System, winner: Copy | None) -> str:
    """`winner` is the compat library that should not be in use, if one is."""
    if not system.has_task("cuda-compat"):
        return "use the `cuda-compat` pack, which decides on each node"
    installed = "the `cuda-compat` pack is installed, but"
    decision = system.decision("cuda-compat")
    if not winner:
        if decision and not decision.folder:
            return f"{installed} here it is {decision.says}; upgrade the host's driver, or use an older CUDA"
        return f"{installed} its choice has not reached this process; {START_AGAIN}"
    if winner.path.startswith(layout.ALIASES):
        if decision and decision.folder:
            return f"{installed} here it is {decision.says}; build with the mode `auto`"
        return f"{installed} its alias holds another node's choice; {START_AGAIN}"
    if winner.reason == VARIABLE:
        return (
            f"{installed} something put this folder on {VARIABLE} after it, such as an ENV line, the base's "
            f"entrypoint or .bashrc; take that out, or {START_AGAIN}"
        )
    return (
        f"{installed} this folder got into the loader's cache after it, by a later layer or NVIDIA's container "
        "toolkit; apply the pack last, or set the toolkit's cuda-compat-mode to `disabled`"
    )


def for_verbs(system: System) -> str:
    whole_set = "have the host mount its whole verbs set, libmlx5 included"
    if not system.has_task("verbs"):
        return f"use the `verbs` pack, or {whole_set}"
    installed = "the `verbs` pack is installed, but"
    decision = system.decision("verbs")
    if not decision:
        return f"{installed} it only undoes a host's mounts, and the image itself is mixed; reinstall its rdma-core"
    if decision.folder:
        return f"{installed} its choice has not reached this process; {START_AGAIN}"
    return f"{installed} here it is {decision.says}; {whole_set}"


def for_efa_path(system: System) -> str:
    if not system.has_task("nccl-plugin"):
        return "use the `efa` pack, which puts the host's EFA folders first"
    installed = "the `efa` pack is installed, but"
    if system.path[:1] != [_EFA_FOLDER]:
        return f"{installed} its folders no longer lead {VARIABLE}; mend what sets that variable after it"
    return f"{installed} this copy is found by an RPATH, or the right one is in none of its folders; add `loader_path`"


def for_efa_plugin(system: System, *, is_on_path: bool) -> str:
    if not system.has_task("nccl-plugin"):
        return "use the `efa` pack"
    if not is_on_path:
        return for_efa_path(system)
    installed = "the `efa` pack is installed, but"
    decision = system.decision("nccl-plugin")
    if decision and not decision.variables:
        return f"{installed} it left {decision.says}; set {NCCL_PLUGIN} yourself"
    return f"{installed} its choice has not reached this process; {START_AGAIN}"


def for_ucx(system: System) -> str:
    is_set = UCX_DEVICES in system.variables
    if not system.has_task("net-devices"):
        return "unset it, and use the `ucx-devices` pack" if is_set else "use the `ucx-devices` pack"
    installed = "the `ucx-devices` pack is installed, but"
    decision = system.decision("net-devices")
    if is_set and not (decision and decision.variables):
        return f"{installed} your own {UCX_DEVICES} wins over it; unset that"
    if decision and decision.variables and decision.variables[UCX_DEVICES] != system.variables.get(UCX_DEVICES):
        return f"{installed} its choice has not reached this process; {START_AGAIN}"
    return f"{installed} it doesn't exclude this bridge; add that to its `exclude`"
