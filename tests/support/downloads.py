"""Real packages for tests: pinned by hash, and cached between runs."""

import contextlib
import fcntl
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support.project import run

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "imagepatch-tests"
WHEELS = {
    "verl==0.7.1": "0f7fb1dd6a37d20f7d8795c65ed0d1b9797ffb9947f283bbefd758dced08e216",
    "verl==0.9.1": "db6e6f2a8d9d5808d9ec32d357a42319fdc6967df688ff9d9810050f49bfdd14",
    "mooncake-transfer-engine==0.3.14": "3e4fddea384d7f4c7e3ffc57c8cb2cc5baf093a3caa6a547aec52ab9c449aeff",
    "nvidia-cuda-runtime-cu12==12.9.79": "25bba2dfb01d48a9b59ca474a1ac43c6ebf7011f1b0b8cc44f54eb6ac48a96c3",
    "sglang==0.5.5": "3c57f135ec0a7a5cf6ae4ed5e0b231d7bf7e0fae588bbc1a881560f1c18db995",
    "sglang==0.5.9": "8a936c4d25fea605f44254e533cff2144c73ceffbc1f8738aba393461bbb64d1",
    "sglang==0.5.18": "e97b585dd2d5db2802599feba47c84cce972f5e1231a6816fef996200207b5cf",
}


@contextlib.contextmanager
def exclusive(name):
    """Test processes run side by side."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name, make):
    """The folder that `make` fills, made once."""
    with exclusive(name):
        if not (CACHE / name).exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                folder = Path(scratch, "made")
                folder.mkdir()
                make(folder)
                folder.rename(CACHE / name)
    return CACHE / name


def fetch(*command, **options):
    """Run a command that needs the network."""
    done = run(*command, code=None, **options)
    if done.returncode:
        pytest.skip(f"needs a download, which failed: {done.stderr.strip()[-300:]}")
    return done


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def conda(*packages, dependencies=True):
    """A prefix with these packages from conda-forge."""

    def create(folder):
        need("micromamba")
        options = [
            "--root-prefix",
            CACHE / "mamba",
            "--always-copy",
            "-c",
            "conda-forge",
            *["--no-deps"] * (not dependencies),
        ]
        with exclusive("mamba"):
            fetch("micromamba", "create", "-q", "-y", "-p", folder / "prefix", *options, *packages)

    return cached("conda-" + "-".join(packages).replace("=", "-"), create) / "prefix"


def wheel(requirement):
    def download(folder):
        pinned = f"{requirement} --hash=sha256:{WHEELS[requirement]}"
        platform = [
            "--python-version",
            "3.11",
            "--platform",
            "manylinux_2_34_x86_64",
            "--platform",
            "manylinux_2_28_x86_64",
            "--platform",
            "manylinux2014_x86_64",
        ]
        options = ["--no-deps", "--only-binary", ":all:", *platform, "-d", folder, "-r", "/dev/stdin"]
        fetch(sys.executable, "-m", "pip", "download", *options, input=pinned)

    return next(cached(requirement.replace("==", "-"), download).glob("*.whl"))
