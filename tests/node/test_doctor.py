import gzip
import itertools

import pytest
from support.native import library
from support.project import cli, cli_json, run, write_files

import imagepatch
from imagepatch.fs.folder import Folder
from imagepatch.node.prepare import prepare
from imagepatch.spec.settings import settings_of

LIB, SITE = "usr/lib/x86_64-linux-gnu", "usr/lib/python3/dist-packages"
ELF = object()
NET = {
    "sys/class/net/docker0/operstate": "up",
    "sys/class/net/docker0/bridge/x": "",
    "sys/class/net/eth0/operstate": "up",
}


@pytest.mark.parametrize(
    ("code", "files", "variables"),
    [
        (None, {f"{LIB}/libcuda.so.1": ELF, f"{LIB}/libc.so": "GROUP ( x )"}, ""),
        ("empty-path-entry", {}, "LD_LIBRARY_PATH=/a:"),
        ("broken-driver-file", {f"{LIB}/libcuda.so.1": ""}, ""),
        ("broken-library", {f"{LIB}/libz.so.1": "\x7fELF\x02\x01"}, ""),
        ("broken-cache", {"etc/ld.so.cache": "glibc-ld.so.cache1.1\xff"}, ""),
        ("stub-shadows-driver", {"cuda/stubs/libcuda.so.1": ELF}, "LD_LIBRARY_PATH=/cuda/stubs"),
        ("driver-too-old", {"sys/module/nvidia/version": "535.104.05\n"}, "CUDA_VERSION=13.0.1"),
        ("rival-libraries", {"a/libnccl.so.2": ELF, f"{SITE}/nvidia/nccl/lib/libnccl.so.2": ELF}, "LD_LIBRARY_PATH=/a"),
        (
            "shared-wheel-file",
            {f"{SITE}/{name}.dist-info/RECORD": f"n/libnccl.so.2,sha256={name},1\n" for name in "ab"},
            "",
        ),
        (
            "ofi-plugin-not-found",
            {"opt/amazon/ofi-nccl/lib/libnccl-net-ofi.so": ELF},
            "LD_LIBRARY_PATH=/opt/amazon/ofi-nccl/lib",
        ),
        (None, {f"{LIB}/libnccl-net-ofi.so": ELF}, "NCCL_NET_PLUGIN=ofi"),
        ("ucx-bridge", {f"{LIB}/libucp.so.0": ELF, **NET}, ""),
        (None, {f"{LIB}/libucp.so.0": ELF, **NET}, "UCX_NET_DEVICES=eth0"),
    ],
)
def test_findings(tmp_path, code, files, variables):
    for name, content in files.items():
        library(tmp_path / name) if content is ELF else write_files(tmp_path, {name: content})
    findings = cli_json("doctor", "--root", tmp_path, *["--env", variables] * bool(variables), code=None)["findings"]
    assert [finding["code"] for finding in findings] == [code] * bool(code)


def test_a_dangling_driver_link_and_a_folder_that_ldconfig_would_drop(tmp_path):
    library(tmp_path / "extra/libx.so.1")
    write_files(tmp_path, {"etc/ld.so.conf": "", f"{LIB}/keep": ""})
    (tmp_path / LIB / "libcuda.so.1").symlink_to("libcuda.so.535.1")
    run("/sbin/ldconfig", "-X", "-r", tmp_path, "/extra")
    assert [f["code"] for f in cli_json("doctor", "--root", tmp_path)["findings"]] == [
        "broken-driver-file",
        "fragile-cache-entry",
    ]


def test_variables_are_decided_on_each_node_and_doctor_notices_when_they_are_missing(tmp_path):
    assert imagepatch.apply(imagepatch.load("ucx-devices"), imagepatch.Target(root=tmp_path)).ok
    write_files(
        tmp_path,
        {**NET, "sys/class/infiniband/mlx5_0/ports/1/state": "4: ACTIVE", "sys/class/net/eth1/operstate": "down"},
    )

    def on_node(variables):
        return prepare(Folder(str(tmp_path)), variables, print, write=True)[0]

    head = on_node({})
    assert head["UCX_NET_DEVICES"] == "mlx5_0:1,eth0"
    assert on_node({"UCX_NET_DEVICES": "mine"}) == {"UCX_NET_DEVICES": "mine"}
    write_files(tmp_path, {"sys/class/net/eth1/operstate": "up"})
    assert on_node(head)["UCX_NET_DEVICES"] == "mlx5_0:1,eth0,eth1"  # as when Slurm copies the head node's variables
    assert [f["code"] for f in cli_json("doctor", "--root", tmp_path)["findings"]] == ["node-variable-missing"]


def test_any_mix_of_packs_gives_one_order():
    orders = set()
    for packs in itertools.permutations(["efa", "verbs", "cuda-compat"]):
        orders.add(":".join(settings_of(imagepatch.load(*packs).patches).path.ordered("/usr/local/cuda/compat:/own")))
    (order,) = orders
    assert order.startswith("/opt/amazon/efa/lib:") and order.endswith(
        "install/lib:/opt/imagepatch/run/verbs:/opt/imagepatch/run/cuda-compat:/own"
    )
    assert imagepatch.environment(
        imagepatch.load("verbs"), imagepatch.environment(imagepatch.load("efa"))
    ) == imagepatch.environment(imagepatch.load("verbs", "efa"))


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("libfabric.so.1: version `FABRIC_1.8' not found (required by x)", "old-libfabric"),
        ("ImportError: libibverbs.so.1: version `IBVERBS_PRIVATE_34' not found", "split-verbs"),
        ("libefa.so.1: version `EFA_1.3' not found", "verbs-conflict"),
        ("NCCL WARN Failed to initialize any NET plugin", "nccl-plugin-failed"),
        ("core_worker_process.cc:88:  Check failed: !core_worker_process", "ray-after-shutdown"),
        (
            "cudaGetDeviceCount(). Did you run some cuda functions before? Error 802: system not yet initialized",
            "fabric-manager",
        ),
        ("\x1b[36m(pid=1)\x1b[0m Cuda failure 803", "compat-shadows-driver"),
        ("CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "compat-unsupported"),
        ("CUDA driver version is insufficient for CUDA runtime version", "driver-too-old"),
        ("CUDA error 34", "stub-shadows-driver"),
        ("UCX ERROR connect(fd=9, dest_addr=172.17.0.1:4000) failed: Connection refused", "ucx-bridge"),
        ("ibv_reg_dmabuf_mr(address=0x1) failed: Unknown error 524", "dmabuf-524"),
        ("step 802 loss 0.35 on cuda:0, 803 tokens, error rate 34", None),
    ],
)
def test_explain(tmp_path, line, code):
    (tmp_path / "log.gz").write_bytes(gzip.compress(b"\xff noise\n" + f"{line}\n".encode() * 8))
    findings = cli_json("explain", tmp_path / "log.gz", code=int(bool(code)))["findings"]
    assert [finding["code"] for finding in findings] == [code] * bool(code)
    assert all("Line 2 and 7 more" in finding["message"] for finding in findings)


def test_explain_reads_standard_input_and_admits_what_no_patch_can_fix():
    assert (
        "no image patch can fix this"
        in cli("explain", "-", input="Error 802: system not yet initialized", code=1).stdout
    )
