"""Whether a job can use the node's RDMA ports, and straight from GPU memory."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.node import cuda
from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.system import System
from imagepatch.node.nccl_plugin import rdma_drivers

_DEVICES = "/dev/infiniband"
_PEER_MEMORY = ("/sys/module/nvidia_peermem", "/sys/module/nv_peer_mem", "/sys/kernel/mm/memory_peers/nv*")
_MELLANOX_PROVIDERS = ("mlx4", "mlx5")  # their kernel drivers' names start alike
_FIRST_KERNEL_WITH_DMABUF = (5, 12)
_FALLS_BACK = "NCCL then uses TCP, which is many times slower, and says so only at INFO"


class Port(NamedTuple):
    device: str
    number: str
    folder: str

    def __str__(self) -> str:
        return f"{self.device}:{self.number}"


def active_ports(system: System) -> list[Port]:
    folders = system.tree.glob("/sys/class/infiniband/*/ports/*") if system.is_node else []
    active = [folder for folder in folders if "ACTIVE" in system.tree.text(f"{folder}/state")]
    return [Port(folder.split("/")[-3], posixpath.basename(folder), folder) for folder in active]


def uses_rdma(system: System) -> bool:
    is_turned_off = system.variables.get("NCCL_IB_DISABLE") == "1" and "efa" not in rdma_drivers(system.tree).values()
    return bool(active_ports(system)) and not is_turned_off


def check_rdma(system: System) -> Iterator[Finding]:
    if not system.has_gpu or not uses_rdma(system):
        return
    devices = list(dict.fromkeys(port.device for port in active_ports(system)))
    if not _has_device_node(system, devices):
        yield Finding(
            code="no-rdma-devices",
            severity="warning",
            file=_DEVICES,
            message=f"{some(devices)} is active, but has no device node in {_DEVICES}. {_FALLS_BACK}",
            fix=(
                f"Docker: --device={_DEVICES}. Kubernetes: ask for the RDMA or EFA device plugin's resource. "
                f"Slurm: with pyxis set MELLANOX_VISIBLE_DEVICES=all, or mount {_DEVICES} with --container-mounts"
            ),
        )
    yield from _check_libraries(system, devices)
    yield from _check_gpudirect(system, devices)


def _has_device_node(system: System, devices: list[str]) -> bool:
    """One is enough: a pod that is given one port may still see them all in sysfs."""
    tree = system.tree
    for node in tree.glob(f"{_DEVICES}/uverbs*"):
        owner = tree.text(f"/sys/class/infiniband_verbs/{posixpath.basename(node)}/ibdev").strip()
        if not owner or owner in devices:
            return True
    return False


def _check_libraries(system: System, devices: list[str]) -> Iterator[Finding]:
    core = system.winner("libibverbs.so.1") or system.winner("libibverbs.so")
    if not core:
        elsewhere = system.copies_off_path("libibverbs.so.1")
        folder = posixpath.dirname(elsewhere[0].path) if elsewhere else ""
        yield Finding(
            code="no-libibverbs",
            severity="warning",
            file=None,
            message=f"{some(devices)} is active, but the loader doesn't find libibverbs.so.1. {_FALLS_BACK}",
            fix=f"add {folder} with a `loader_path` step" if folder else "install libibverbs1 and ibverbs-providers",
        )
        return
    drivers = rdma_drivers(system.tree)
    for provider in _MELLANOX_PROVIDERS:
        served = [device for device in devices if drivers[device].startswith(provider)]
        plugins = system.tree.glob(f"{posixpath.dirname(core.path)}/libibverbs/*{provider}*")
        if served and not plugins and not system.winner(f"lib{provider}.so.1"):
            yield Finding(
                code="no-verbs-providers",
                severity="warning",
                file=core.path,
                message=f"it has no provider for {some(served)}, so it finds no device. {_FALLS_BACK}",
                fix="install ibverbs-providers",
            )


def _check_gpudirect(system: System, devices: list[str]) -> Iterator[Finding]:
    """It takes a peer memory module, or dma-buf. EFA's driver has its own way."""
    tree = system.tree
    drivers = rdma_drivers(tree)
    if any(drivers.get(device) == "efa" for device in devices) or any(map(tree.glob, _PEER_MEMORY)):
        return
    module = tree.text("/proc/driver/nvidia/version").partition("\n")[0]
    kernel = cuda.version_in(tree.text("/proc/sys/kernel/osrelease"))
    if module and "Open" not in module:
        obstacle = "NVIDIA's closed kernel module doesn't offer it"
    elif kernel and kernel < _FIRST_KERNEL_WITH_DMABUF:
        obstacle = "that needs Linux 5.12"
    elif system.variables.get("NCCL_DMABUF_ENABLE") == "0":
        obstacle = "NCCL_DMABUF_ENABLE=0 turns it off"
    else:
        return
    yield Finding(
        code="no-gpudirect",
        severity="warning",
        file=_PEER_MEMORY[0],
        message=(
            f"nvidia_peermem is not loaded, and dma-buf can't stand in, since {obstacle}. Without GPUDirect RDMA, "
            "NCCL copies through host memory, and NVSHMEM fails"
        ),
        fix=(
            "on the host, whether under Docker or Slurm: `modprobe nvidia_peermem`, or install the open kernel module. "
            "Kubernetes: set the GPU Operator's driver.rdma.enabled"
        ),
    )
