"""The settings that a launcher gives a container: shared memory, limits, and the IMEX channel."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.gpus import gpu_models
from imagepatch.node.doctor.rdma import uses_rdma
from imagepatch.node.doctor.system import System

_GIB = 1 << 30
_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": _GIB}
_LEAST_PROCESSES = 4096  # threads count too, and each rank has dozens
_LEAST_FILES = 4096
_CAP_IPC_LOCK = 14
_HOSTS_USER_MAP = [(0, 0, 2**32 - 1)]
_LIMITS = "/proc/self/limits"
_IMEX_CHANNELS = "/dev/nvidia-caps-imex-channels"
_FROM_SLURM = (
    "Slurm: raise it for slurmd, and keep the login node's from coming along with PropagateResourceLimitsExcept"
)


class _Limit(NamedTuple):
    soft: float
    hard: float


def check_container(system: System) -> Iterator[Finding]:
    if system.has_gpu:
        for check in (_shared_memory, _locked_memory, _processes, _open_files, _imex_channel):
            yield from check(system)


def _shared_memory(system: System) -> Iterator[Finding]:
    size = _size_of_shm(system)
    if size and size < _GIB:
        yield Finding(
            code="small-shm",
            severity="warning",
            file="/dev/shm",
            message=f"/dev/shm holds {size >> 20} MiB; NCCL and data loaders that fill it die with a bus error",
            fix=(
                "Docker: --shm-size=16g, or --ipc=host. Kubernetes: mount an emptyDir with `medium: Memory` on "
                "/dev/shm. Slurm: the container gets the node's /dev/shm, so enlarge that, or mount it in"
            ),
        )


def _size_of_shm(system: System) -> int | None:
    """Of several mounts on one folder, the last is the one in use."""
    for table in ("/proc/self/mounts", "/proc/mounts", "/proc/self/mountinfo"):
        lines = [line for line in system.tree.text(table).splitlines() if "/dev/shm" in line.split()[1:5]]
        if lines:
            size = re.search(r"\bsize=(\d+)([kmg]?)\b", lines[-1], re.IGNORECASE)
            return int(size[1]) * _UNITS[size[2].lower()] if size else None
    return None


def _limit(system: System, name: str) -> _Limit:
    found = re.search(rf"^Max {name}\s+(\S+)\s+(\S+)", system.tree.text(_LIMITS), re.MULTILINE)
    if not found:
        return _Limit(math.inf, math.inf)
    return _Limit(*(int(value) if value.isdecimal() else math.inf for value in found.groups()))


def _status(system: System, field: str) -> str:
    found = re.search(rf"^{field}:\s*([0-9a-f]+)", system.tree.text("/proc/self/status"), re.MULTILINE)
    return found[1] if found else ""


def _user_map(system: System) -> list[tuple[int, int, int]]:
    """Each range's first user here, its first user outside, and its length. See user_namespaces(7)."""
    rows = re.findall(r"^ *(\d+) +(\d+) +(\d+)$", system.tree.text("/proc/self/uid_map"), re.MULTILINE)
    return [(int(inside), int(outside), int(length)) for inside, outside, length in rows] or _HOSTS_USER_MAP


def _is_hosts_root(system: System) -> bool:
    user = _status(system, "Uid")
    return any(str(inside) == user and outside == 0 for inside, outside, _ in _user_map(system))


def _locked_memory(system: System) -> Iterator[Finding]:
    """Only a capability in the host's own user namespace lifts the limit (Linux, ib_umem_get)."""
    limit = _limit(system, "locked memory").soft
    has_capability = int(_status(system, "CapEff") or "0", 16) >> _CAP_IPC_LOCK & 1
    is_in_namespace = _user_map(system) != _HOSTS_USER_MAP
    may_lock_any = has_capability and not is_in_namespace
    if limit < _GIB and uses_rdma(system) and not may_lock_any:
        message = f"locked memory is limited to {int(limit) >> 10:,} KiB, so RDMA can't register its buffers"
        if is_in_namespace:
            message += "; in this user namespace, neither root nor IPC_LOCK lifts the limit"
        yield Finding(
            code="low-memlock",
            severity="error",
            file=_LIMITS,
            message=message,
            fix=(
                "Docker: --ulimit memlock=-1. Kubernetes: add the capability IPC_LOCK, or set LimitMEMLOCK=infinity "
                f"for containerd. {_FROM_SLURM}=MEMLOCK"
            ),
        )


def _processes(system: System) -> Iterator[Finding]:
    limits = {} if _is_hosts_root(system) else {_LIMITS: _limit(system, "processes").soft}  # that root has none
    own_group = system.tree.text("/proc/self/cgroup").rpartition("0::")[2].strip()
    for folder in ("/sys/fs/cgroup", "/sys/fs/cgroup/pids", f"/sys/fs/cgroup{own_group}".rstrip("/")):
        value = system.tree.text(f"{folder}/pids.max").strip()
        limits[f"{folder}/pids.max"] = int(value) if value.isdecimal() else math.inf
    file = min(limits, key=limits.__getitem__)
    if limits[file] < _LEAST_PROCESSES:
        yield Finding(
            code="low-process-limit",
            severity="warning",
            file=file,
            message=f"processes and threads together are limited to {limits[file]}; past that, pthread_create fails",
            fix=(
                "Docker: --pids-limit=-1 --ulimit nproc=65535. Kubernetes: raise the kubelet's podPidsLimit. "
                f"{_FROM_SLURM}=NPROC"
            ),
        )


def _open_files(system: System) -> Iterator[Finding]:
    soft, hard = _limit(system, "open files")
    if soft < _LEAST_FILES:
        can_raise = hard >= _LEAST_FILES  # NCCL and Ray do that by themselves
        yield Finding(
            code="low-file-limit",
            severity="info" if can_raise else "warning",
            file=_LIMITS,
            message=f"open files are limited to {soft}, and sockets and shared tensors count too",
            fix=(
                "Docker: --ulimit nofile=65536. Kubernetes: set LimitNOFILE for containerd, or start with `ulimit -n`. "
                f"{_FROM_SLURM}=NOFILE"
            ),
        )


def _imex_channel(system: System) -> Iterator[Finding]:
    setting = system.variables.get("NCCL_MNNVL_ENABLE")
    spans_nodes = setting == "1" or any(re.search(r"\bGB[23]00\b", model) for model in gpu_models(system))
    if spans_nodes and setting != "0" and not system.tree.glob(f"{_IMEX_CHANNELS}/channel*"):
        yield Finding(
            code="no-imex-channel",
            severity="error",
            file=_IMEX_CHANNELS,
            message="NVLink between nodes needs an IMEX channel, and this container has none",
            fix=(
                "Docker: -e NVIDIA_IMEX_CHANNELS=0, once the host has that channel. Kubernetes: claim the channel "
                "of a ComputeDomain. Slurm: SwitchType=switch/nvidia_imex. Or do without, by NCCL_MNNVL_ENABLE=0"
            ),
        )
