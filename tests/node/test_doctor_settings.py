"""What doctor says about a container's settings, its devices and its network."""

import sys

import pytest
from support.nodes import add_rdma_device
from support.project import run
from support.roots import LIB, PORT, limits

CLOSED = {"/proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  580.95.05\n"}
GB200 = {"/proc/driver/nvidia/gpus/0000:01:00.0/information": "Model: NVIDIA GB200\n"}
LOOPBACK = {"/etc/hosts": "127.0.1.1 node1.cluster node1  # by the installer\n10.0.0.1 node1\n"}
NO_RDMA = {"/sys/class/infiniband": None}
LOW_MEMLOCK = {"/proc/self/limits": limits(locked_memory="8388608 8388608")}
FEW_PROCESSES = {"/proc/self/limits": limits(processes="1024 1024")}
AS_ROOT = {"/proc/self/status": "Uid:\t0\t0\t0\t0\nCapEff:\t000001ffffffffff\n"}
ROOTLESS = {**AS_ROOT, "/proc/self/uid_map": "         0       1000          1\n         1     100000      65536\n"}
LAUNCHERS = ("small-shm", "low-", "no-rdma-devices", "no-gpu", "no-imex-channel")


@pytest.mark.parametrize(
    ("code", "files", "variable"),
    [
        ("small-shm", {"/proc/self/mounts": "shm /dev/shm tmpfs rw,size=65536k 0 0\n"}, None),
        (
            "small-shm",
            {"/proc/self/mounts": None, "/proc/self/mountinfo": "7 6 0:6 / /dev/shm rw - tmpfs shm size=64m"},
            None,
        ),
        ("low-memlock", LOW_MEMLOCK, None),
        ("low-process-limit", FEW_PROCESSES, None),
        ("low-process-limit", {**FEW_PROCESSES, **ROOTLESS}, None),
        ("low-memlock", {**LOW_MEMLOCK, **ROOTLESS}, None),
        ("low-process-limit", {"/sys/fs/cgroup/pids.max": "2048\n"}, None),
        ("low-file-limit", {"/proc/self/limits": limits(open_files="1024 1024")}, None),
        ("no-rdma-devices", {"/dev/infiniband": None}, None),
        ("no-rdma-devices", {"/sys/class/infiniband_verbs/uverbs0/ibdev": "mlx5_9"}, None),
        ("no-libibverbs", {f"{LIB}/libibverbs.so.1": None, f"{LIB}/libmlx5.so.1": None}, None),
        ("no-verbs-providers", {f"{LIB}/libmlx5.so.1": None}, None),
        ("no-gpudirect", CLOSED, None),
        ("no-gpudirect", {"/proc/sys/kernel/osrelease": "5.4.0-150-generic"}, None),
        ("no-imex-channel", GB200, None),
        ("no-gpu-devices", {"/dev/nvidiactl": None}, None),
        ("no-driver-library", {f"{LIB}/libcuda.so": None}, None),
        ("no-driver-library", {f"{LIB}/libcuda.so": None, f"{LIB}/libcuda.so.1": None}, None),
        ("driver-mismatch", {"/sys/module/nvidia/version": "580.105.08"}, None),
        ("bad-socket-ifname", {}, "NCCL_SOCKET_IFNAME=bond0"),
        ("bad-socket-ifname", {}, "NCCL_SOCKET_IFNAME=eth1"),
        ("bad-socket-ifname", {}, "NCCL_SOCKET_IFNAME==eth"),
        ("bad-socket-ifname", {}, "NCCL_SOCKET_IFNAME=^lo,eth"),
        ("bad-socket-ifname", {}, "GLOO_SOCKET_IFNAME=eth"),
        ("bad-ib-hca", {}, "NCCL_IB_HCA=mlx5_1,mlx5_0:2"),
        ("bad-ib-hca", {}, "NCCL_IB_HCA=^mlx5"),
        ("bad-gid-index", {}, "NCCL_IB_GID_INDEX=3"),
        ("bad-ucx-tls", NO_RDMA, "UCX_TLS=rc,cuda_copy"),
        ("bad-ucx-tls", {}, "UCX_TLS=tpc"),
        ("bad-ucx-devices", {}, "UCX_NET_DEVICES=mlx5_1:1"),
        ("loopback-hostname", LOOPBACK, None),
        ("loopback-hostname", {**LOOPBACK, **NO_RDMA}, "SLURM_NNODES=2"),
    ],
)
def test_each_fault_is_the_only_finding(gpu_root, code, files, variable):
    gpu_root.write(files)
    faults = gpu_root.faults(*filter(None, [variable]))
    assert list(faults) == [code]
    assert not code.startswith(LAUNCHERS) or all(name in faults[code] for name in ("Docker", "Kubernetes", "Slurm"))


@pytest.mark.parametrize(
    ("files", "variables"),
    [
        ({}, []),
        ({}, ["NCCL_SOCKET_IFNAME=bond,eth", "NCCL_IB_HCA==mlx5_0:1", "NCCL_IB_GID_INDEX=0", "UCX_TLS=rc,sm"]),
        ({}, ["NCCL_SOCKET_IFNAME=^docker,lo", "GLOO_SOCKET_IFNAME=eth0", "NCCL_IB_HCA=^mlx5_2", "UCX_TLS=^gdr_copy"]),
        ({f"{PORT}/link_layer": "InfiniBand"}, ["NCCL_IB_GID_INDEX=3"]),
        ({**LOW_MEMLOCK, **NO_RDMA, **CLOSED, **LOOPBACK}, []),
        ({**LOW_MEMLOCK, "/proc/self/status": "CapEff:\t00000000a80465fb\n"}, []),
        ({**FEW_PROCESSES, **AS_ROOT}, []),
        ({**FEW_PROCESSES, **AS_ROOT, "/proc/self/uid_map": "0 0 1\n"}, []),
        ({"/proc/self/limits": limits(open_files="1024 524288")}, []),
        ({**CLOSED, "/sys/module/nvidia_peermem/version": "1"}, []),
        ({**GB200, "/dev/nvidia-caps-imex-channels/channel0": ""}, []),
        ({"/dev/infiniband": None}, ["NCCL_IB_DISABLE=1"]),
        (LOOPBACK, ["GLOO_SOCKET_IFNAME=eth0"]),
        ({**LOW_MEMLOCK, "/dev/infiniband": None}, ["IMAGEPATCH_IMAGE_ONLY=1", "NCCL_SOCKET_IFNAME=bond0"]),
    ],
)
def test_what_does_no_harm_gets_no_warning(gpu_root, files, variables):
    gpu_root.write(files)
    assert gpu_root.faults(*variables) == {}


def test_a_stub_that_has_only_the_name_without_a_number(gpu_root):
    gpu_root.library("/usr/local/cuda/lib64/stubs/libcuda.so")
    assert list(gpu_root.faults("LD_LIBRARY_PATH=/usr/local/cuda/lib64/stubs")) == ["stub-shadows-driver"]


@pytest.mark.parametrize(
    ("name", "driver", "lacks_provider"),
    [
        ("ibp26s0", "mlx5_core", True),
        ("rocep4s0f1", "mlx5_core", True),
        ("ibs2", "mlx4_core", True),
        ("rocep4s0f1", "bnxt_en", False),
    ],
)
def test_a_device_that_udev_has_renamed_is_known_by_its_driver(gpu_root, name, driver, lacks_provider):
    gpu_root.write({**NO_RDMA, f"{LIB}/libmlx5.so.1": None})
    add_rdma_device(gpu_root.path("/sys/class"), name, driver)
    gpu_root.write(
        {f"/sys/class/infiniband/{name}/ports/1/state": "4: ACTIVE", "/sys/class/infiniband_verbs/uverbs0/ibdev": name}
    )
    assert list(gpu_root.faults()) == (["no-verbs-providers"] if lacks_provider else [])


LOCK_AND_REPORT = """
import ctypes, resource, shutil, sys
resource.setrlimit(resource.RLIMIT_MEMLOCK, (65536, 65536))
for name in ("limits", "status", "uid_map"):
    shutil.copyfile(f"/proc/self/{name}", f"{sys.argv[1]}/{name}")
memory = ctypes.create_string_buffer(1 << 20)
print("refused" if ctypes.CDLL(None).mlock(memory, ctypes.c_size_t(len(memory))) else "locked")
"""


@pytest.mark.root
@pytest.mark.parametrize("wrapper", [[], ["unshare", "--map-root-user"]], ids=["host", "user-namespace"])
def test_the_memlock_limit_counts_where_the_kernel_holds_root_to_it(gpu_root, wrapper):
    said = run(*wrapper, sys.executable, "-c", LOCK_AND_REPORT, gpu_root.path("/proc/self")).stdout.strip()
    assert said == "refused" or not wrapper
    assert ("low-memlock" in gpu_root.faults()) == (said == "refused")
