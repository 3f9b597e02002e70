"""Which network plugin NCCL should be told to load on this node."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from imagepatch.core.trees.tree import Tree
from imagepatch.node.tasks import NCCL_PLUGIN, Decision

if TYPE_CHECKING:
    from imagepatch.node.loader.search import Search

_TASK = "nccl-plugin"
_DEFAULT_PLUGIN = "libnccl-net.so"
_RDMA = "/sys/class/infiniband"
_DRIVER_BY_PCI_VENDOR = {"0x1d0f": "efa", "0x15b3": "mlx5_core"}
_DRIVER_BY_NAME = {"efa": "efa", "rdmap": "efa", "mlx5": "mlx5_core", "mlx4": "mlx4_core"}


def decide_plugin(
    tree: Tree, variables: Mapping[str, str], name: str, driver: str, patterns: Sequence[str]
) -> Decision:
    """`patterns` say where the plugin's file may be. The file may have come with the image, so it proves no device."""
    files = [path for pattern in patterns for path in tree.glob(pattern)]
    if not files:
        return Decision(_TASK, f"{NCCL_PLUGIN} not set: this node has no {posixpath.basename(patterns[0])}")
    from imagepatch.node.loader.search import Search

    devices = rdma_drivers(tree)
    given = variables.get(NCCL_PLUGIN)
    if driver not in devices.values():
        if devices and given is None:
            return _keep_away(Search(tree, variables), files, driver)
        return _left_alone(driver)
    if given is None:
        says = f"{NCCL_PLUGIN}={name}: this node has an {driver} device, and {files[0]}"
    elif given == name or can_nccl_use(Search(tree, variables), given):
        return Decision(_TASK, f"{NCCL_PLUGIN}={given} (yours)")
    else:
        says = f"{NCCL_PLUGIN}={name}, in the place of {given!r}, which names no plugin that is here"
    return Decision(_TASK, says, variables={NCCL_PLUGIN: name})


def _left_alone(driver: str) -> Decision:
    return Decision(_TASK, f"{NCCL_PLUGIN} not set: this node has no {driver} device")


def _keep_away(search: "Search", files: Sequence[str], driver: str) -> Decision:
    """Installers also link the plugin to the default name. On another kind of network, it would then pick TCP."""
    unfit = {search.tree.real(path) for path in files}
    copies = search.plain_copies(_DEFAULT_PLUGIN)
    if not copies or search.tree.real(copies[0].path) not in unfit:
        return _left_alone(driver)
    others = [copy.path for copy in copies if search.tree.real(copy.path) not in unfit]
    choice = others[0] if others else "none"
    says = f"{NCCL_PLUGIN}={choice}: NCCL would load {copies[0].path}, and this node's RDMA devices are not {driver}"
    return Decision(_TASK, says, variables={NCCL_PLUGIN: choice})


def can_nccl_use(search: "Search", setting: str) -> bool:
    """Whether a value of the variable names a plugin that is there, or asks for none."""
    return setting.lower() == "none" or any(search.plain_winner(name) for name in names_that_nccl_tries(setting))


def names_that_nccl_tries(setting: str) -> list[str]:
    names = []
    for choice in setting.split(","):
        if choice:
            names += [choice, f"libnccl-net-{choice}.so"]
        else:
            names.append(_DEFAULT_PLUGIN)
    return names


def rdma_drivers(tree: Tree) -> dict[str, str]:
    """The kernel driver of each RDMA device. udev may rename one to `ibp…` or `rocep…` (rdma-core, udev.md)."""
    return {device: _driver_of(tree, device) for device in tree.names(_RDMA)}


def _driver_of(tree: Tree, device: str) -> str:
    """A sandbox may show only part of sysfs, so the vendor and the device's name count too."""
    if link := tree.link(f"{_RDMA}/{device}/device/driver"):
        return posixpath.basename(link)
    for line in tree.text(f"{_RDMA}/{device}/device/uevent").splitlines():
        if line.startswith("DRIVER="):
            return line.removeprefix("DRIVER=")
    if vendor := tree.text(f"{_RDMA}/{device}/device/vendor").strip():
        return _DRIVER_BY_PCI_VENDOR.get(vendor, "")
    for start, driver in _DRIVER_BY_NAME.items():
        if device.startswith(start):
            return driver
    return ""
