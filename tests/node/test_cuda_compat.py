"""NVIDIA's real compat libraries, on hosts whose driver version is given."""

import shutil

import pytest
from support.containers import output_of
from support.downloads import conda
from support.native import library
from support.project import cli, cli_json, write_files

from imagepatch.core.trees.folder import Folder
from imagepatch.node.cuda_compat import decide_compat

COMPAT = "/usr/local/cuda/compat"
ON_CONDA_FORGE = ("575.57.08", "590.48.01", "595.45.04")


def real_compat(version):
    return conda(f"cuda-compat-impl={version}", dependencies=False) / f"cuda-compat/libcuda.so.{version}"


def with_real_compat(*case):
    return pytest.param(*case, marks=pytest.mark.downloads)


def node(root, compat, host):
    folder = root / COMPAT[1:]
    folder.mkdir(parents=True)
    if compat:
        name = f"libcuda.so.{compat}"
        if compat in ON_CONDA_FORGE:
            shutil.copyfile(real_compat(compat), folder / name)
        else:
            library(folder / name)
        (folder / "libcuda.so.1").symlink_to(name)
    line = (
        f"NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  {host}  Release Build\nGCC version:  gcc "
        "version 12.3.0"
    )
    write_files(root, {"proc/driver/nvidia/version": line} if host else {})
    return Folder(str(root))


@pytest.mark.parametrize(
    ("compat", "host", "cuda", "says"),
    [
        with_real_compat("595.45.04", "580.178.04", "13.2", "on:"),
        with_real_compat("590.48.01", "535.104.05", "13.1", "on:"),
        with_real_compat("595.45.04", "580.178.04", "13.0", "off: the host's driver 580.178.04 covers"),
        with_real_compat("575.57.08", "580.178.04", "13.2", "off: compat 575.57.08 is not newer"),
        with_real_compat("575.57.08", "575.105.01", "13.0", "off, and CUDA 13.0 can't work"),
        with_real_compat("595.45.04", "550.54.15", "12.8", "off: compat 595.45.04 doesn't support driver branch 550"),
        with_real_compat("595.45.04", None, "13.2", "off: this node shows no NVIDIA driver"),
        (None, "470.82.01", "12.4", "off, and CUDA 12.4 can't work: it needs driver 525.60.13"),
        ("550.54.15", "535.104.05", "12.4", "on:"),
        ("550.90.07", "550.54.15", "12.5", "off: compat 550.90.07 doesn't support"),
    ],
)
def test_auto(tmp_path, compat, host, cuda, says):
    decision = decide_compat(node(tmp_path, compat, host), {"CUDA_VERSION": cuda}, "auto")
    assert decision.says.startswith(says)
    assert decision.folder == (COMPAT if says == "on:" else None)


def test_the_gpu_the_platform_and_the_mode_have_their_say(tmp_path):
    tree, variables = node(tmp_path, "550.54.15", "535.104.05"), {"CUDA_VERSION": "12.4"}
    assert "returned 804" in decide_compat(tree, variables, "auto", lambda *_: 804).says
    assert decide_compat(tree, variables, "auto", lambda *_: 0).folder
    assert not decide_compat(tree, variables, "never").folder
    assert decide_compat(tree, {"CUDA_VERSION": "12.0"}, "always").folder
    for marker in ("dev/dxg", "etc/nv_tegra_release", "etc/ld.so.conf.d/00-compat-1.conf"):
        write_files(tmp_path, {marker: ""})
        assert not decide_compat(Folder(str(tmp_path)), variables, "auto").folder
        (tmp_path / marker).unlink()


@pytest.mark.downloads
def test_doctor_sees_compat_shadow_a_newer_driver(tmp_path):
    node(tmp_path, "575.57.08", "580.178.04")
    (finding,) = cli_json("doctor", "--root", tmp_path, "--env", f"LD_LIBRARY_PATH={COMPAT}", code=1)["findings"]
    assert finding["code"] == "compat-shadows-driver" and "803" in finding["message"]


def test_a_build_takes_out_the_images_own_entries_and_holds_the_package(base, images, tmp_path):
    control = "Package: cuda-compat-12-4\nVersion: 1\nArchitecture: all\nMaintainer: Tests\nDescription: A stand-in\n"
    write_files(tmp_path, {"deb/DEBIAN/control": control, "deb/etc/ld.so.conf.d/00-cuda.conf": f"{COMPAT}\n"})
    library(tmp_path / f"deb{COMPAT}/libcuda.so.550.54.15", soname="libcuda.so.1")
    install = "dpkg-deb -b /deb /p.deb && dpkg -i /p.deb && ldconfig"
    image = images.build(f"FROM {base}\nCOPY deb /deb\nRUN {install}\nENV LD_LIBRARY_PATH={COMPAT}:/x", tmp_path)
    assert [f["code"] for f in cli_json("doctor", "--image", image)["findings"]] == ["compat-shadows-driver"]
    cli("build", "cuda-compat", "--set", "hold=true", "--from", image, "--tag", tag := images.tag())
    out, _ = output_of(tag, "sh", "-c", "apt-mark showhold; ldconfig -p | grep -c libcuda; echo $LD_LIBRARY_PATH")
    assert out.split() == ["cuda-compat-12-4", "0", "/opt/imagepatch/run/cuda-compat:/x"]
