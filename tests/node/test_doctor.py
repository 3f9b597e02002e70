"""What doctor finds on a node."""

import pytest
from support.native import library
from support.project import cli_json, run, write_files

import imagepatch
from imagepatch.core.trees.folder import Folder
from imagepatch.node.prepare import prepare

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
        if content is ELF:
            library(tmp_path / name)
        else:
            write_files(tmp_path, {name: content})
    flags = ["--env", variables] if variables else []
    findings = cli_json("doctor", "--root", tmp_path, *flags, code=None)["findings"]
    assert [finding["code"] for finding in findings] == ([code] if code else [])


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
