"""What the `efa` pack decides, and what doctor says where a pack is installed and hasn't helped."""

import pytest
from support.native import PLUGIN, library
from support.nodes import NEW_DRIVER, OLD_DRIVER, add_rdma_device, cuda_files
from support.project import cli_json, write_files

import imagepatch
from imagepatch.core.trees.folder import Folder
from imagepatch.node.prepare import prepare

PLUGIN_FOLDER = PLUGIN.rpartition("/")[0]
COMPAT = "/usr/local/cuda/compat"


def install(root, *packs):
    assert imagepatch.apply(imagepatch.load(*packs), imagepatch.Target(root=root)).ok


def decided(root, **variables):
    return prepare(Folder(str(root)), {"LD_LIBRARY_PATH": f"{PLUGIN_FOLDER}:/sharp", **variables}, print, write=True)[0]


@pytest.mark.parametrize(
    ("driver", "given", "wanted"),
    [
        ("efa", None, "ofi"),
        ("efa", "aws-ofi", "ofi"),
        ("efa", "", "ofi"),
        ("efa", "none", "none"),
        ("efa", "missing,mine", "missing,mine"),
        ("efa", "/sharp/libnccl-net-mine.so", "/sharp/libnccl-net-mine.so"),
        ("mlx5_core", None, None),
        ("mlx5_core", "aws-ofi", "aws-ofi"),
        (None, None, None),
    ],
)
def test_the_plugin_needs_its_device(tmp_path, driver, given, wanted):
    install(tmp_path, "efa")
    library(tmp_path / PLUGIN[1:])
    library(tmp_path / "sharp/libnccl-net-mine.so")
    if driver:
        add_rdma_device(tmp_path / "sys/class", "device0", driver)
    variables = {} if given is None else {"NCCL_NET_PLUGIN": given}
    assert decided(tmp_path, **variables).get("NCCL_NET_PLUGIN") == wanted


def test_a_replaced_value_comes_back_on_a_node_that_has_its_plugin(tmp_path):
    install(tmp_path, "efa")
    library(tmp_path / PLUGIN[1:])
    add_rdma_device(tmp_path / "sys/class", "rdmap0", "efa")
    copied = decided(tmp_path, NCCL_NET_PLUGIN="site")
    library(tmp_path / "sharp/libnccl-net-site.so")
    assert (copied["NCCL_NET_PLUGIN"], decided(tmp_path, **copied)["NCCL_NET_PLUGIN"]) == ("ofi", "site")


def test_on_infiniband_the_plugin_is_kept_away_from_the_default_name(tmp_path):
    install(tmp_path, "efa")
    library(tmp_path / PLUGIN[1:]).with_name("libnccl-net.so").symlink_to("libnccl-net-ofi.so")
    add_rdma_device(tmp_path / "sys/class", "mlx5_0", "mlx5_core")
    assert decided(tmp_path)["NCCL_NET_PLUGIN"] == "none"
    library(tmp_path / "sharp/libnccl-net.so")
    assert decided(tmp_path)["NCCL_NET_PLUGIN"] == "/sharp/libnccl-net.so"
    assert cli_json("doctor", "--root", tmp_path, "--env", "NCCL_NET_PLUGIN=none")["findings"] == []


def test_an_alias_on_a_shared_file_system_is_left_alone(tmp_path):
    cuda_files(tmp_path)
    install(tmp_path, "cuda-compat")
    write_files(tmp_path, {"sys/module/nvidia/version": OLD_DRIVER, "proc/self/mounts": "server:/ / lustre rw 0 0\n"})
    assert COMPAT in decided(tmp_path, CUDA_VERSION="13.2")["LD_LIBRARY_PATH"].split(":")
    assert str((tmp_path / "opt/imagepatch/run/cuda-compat").readlink()) == "../empty"


BRIDGE = {"sys/class/net/docker0/operstate": "up", "sys/class/net/docker0/bridge/x": ""}


@pytest.mark.parametrize(
    ("pack", "code", "files", "variables", "why"),
    [
        ("cuda-compat", "compat-shadows-driver", {}, [f"LD_LIBRARY_PATH={COMPAT}"], "on LD_LIBRARY_PATH after it"),
        ("cuda-compat", "driver-too-old", {"sys/module/nvidia/version": OLD_DRIVER}, [], "has not reached"),
        ("efa", "ofi-plugin-not-found", {}, [], "no longer lead LD_LIBRARY_PATH"),
        ("efa", "ofi-plugin-not-found", {}, [f"LD_LIBRARY_PATH={PLUGIN_FOLDER}"], "has not reached"),
        ("ucx-devices", "ucx-bridge", BRIDGE, [], "has not reached"),
        ("ucx-devices", "ucx-bridge", BRIDGE, ["UCX_NET_DEVICES=docker0"], "your own UCX_NET_DEVICES wins"),
        ("ucx-devices", "ucx-deny-list", {}, ["UCX_NET_DEVICES=^docker0"], "your own UCX_NET_DEVICES wins"),
    ],
)
def test_doctor_says_why_an_installed_pack_has_not_helped(tmp_path, pack, code, files, variables, why):
    cuda_files(tmp_path)
    library(tmp_path / "usr/lib/x86_64-linux-gnu/libucp.so.0")
    add_rdma_device(tmp_path / "sys/class", "rdmap0", "efa")
    write_files(tmp_path, {"sys/module/nvidia/version": NEW_DRIVER, **files})
    flags = [f"--env={variable}" for variable in ["CUDA_VERSION=13.2", *variables]]

    def advice():
        findings = cli_json("doctor", "--root", tmp_path, *flags, code=None)["findings"]
        return next(finding["fix"] for finding in findings if finding["code"] == code)

    assert f"use the `{pack}` pack" in advice()
    install(tmp_path, pack)
    assert f"the `{pack}` pack is installed" in advice() and why in advice()
