"""doctor on real wheels, judged by the real loader."""

import shutil
import sys
from functools import partial

import pytest
from support.downloads import cached, conda, fetch
from support.project import cli_json, run
from support.roots import real_error

from imagepatch.core.trees.folder import parse_mapped
from imagepatch.node.loader.gpu_code import parse_gpu_code

pytestmark = pytest.mark.downloads


def unpacked(*requirements):
    """Without their dependencies, for this Python."""

    def install(folder):
        fetch(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", folder, *requirements)

    return cached("-".join([f"python3.{sys.version_info.minor}", *requirements]).replace("==", "-"), install)


def venv_with(folder, *parts):
    """Its files are links, since some are large."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    site = next(folder.glob("lib/*/site-packages"))
    for part in parts:
        run("cp", "-rs", f"{part}/.", site)
    return site


def faults(venv, *variables):
    flags = [f"--env={variable}" for variable in (f"PATH={venv}/bin", *variables)]
    findings = cli_json("doctor", *flags, code=None)["findings"]
    ours = [finding for finding in findings if str(venv) in finding["message"] and finding["severity"] != "info"]
    return {finding["code"]: finding["message"] for finding in ours}


def test_an_older_nvjitlink_ahead_of_a_newer_cusparses(tmp_path):
    site = venv_with(tmp_path, unpacked("nvidia-cusparse-cu12==12.5.8.93", "nvidia-nvjitlink-cu12==12.8.93"))
    cusparse = site / "nvidia/cusparse/lib/libcusparse.so.12"
    assert not real_error(cusparse) and faults(tmp_path) == {}
    older = str(unpacked("nvidia-nvjitlink-cu12==12.1.105") / "nvidia/nvjitlink/lib")
    assert "undefined symbol: __nvJitLink" in real_error(cusparse, LD_LIBRARY_PATH=older)
    assert "__nvJitLink" in faults(tmp_path, f"LD_LIBRARY_PATH={older}")["hidden-library"]


def test_the_architectures_of_a_real_library(tmp_path):
    site = venv_with(tmp_path, unpacked("nvidia-cusparse-cu12==12.5.8.93", "nvidia-nvjitlink-cu12==12.8.93"))
    cusparse = str(site / "nvidia/cusparse/lib/libcusparse.so.12")
    kinds = {str(code) for code in parse_mapped(cusparse, partial(parse_gpu_code, gpu=35))}
    assert {"sm_80", "sm_90", "sm_120", "compute_120"} <= kinds and "sm_35" not in kinds


def test_a_torchvision_that_was_built_for_another_torch(tmp_path):
    def installed(*packages, **options):
        return conda(*packages, **options) / "lib/python3.11/site-packages"

    healthy = installed("python=3.11", "pytorch ==2.7.1 cpu_generic_py311*", "torchvision ==0.22.0 cpu_py311*")
    prefix = tmp_path / "prefix"
    run("cp", "-rl" if healthy.stat().st_dev == tmp_path.stat().st_dev else "-r", healthy.parents[2], prefix)
    site = prefix / "lib/python3.11/site-packages"
    opening = [prefix / "bin/python", "-c", f"import ctypes, torch; ctypes.CDLL('{site}/torchvision/_C.so')"]
    run(*opening)
    assert faults(prefix) == {}

    older = installed("torchvision ==0.19.1 cpu_py311*", dependencies=False)
    (site / "torchvision/_C.so").unlink()
    shutil.copy(older / "torchvision/_C.so", site / "torchvision")
    symbol = run(*opening, code=1).stderr.rpartition("undefined symbol: ")[2].strip()
    assert list(faults(prefix)) == ["wrong-torch"]
    (file,) = cli_json("libs", site / "torchvision/_C.so", "--env", f"PATH={prefix}/bin", code=1)["files"]
    assert symbol in [undefined["symbol"] for undefined in file["undefined_symbols"]]
