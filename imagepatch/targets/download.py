"""Downloads wheels with pip, so that the user's index, proxy and credentials apply. Nothing is built or run."""

import glob
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence

from imagepatch.core.errors import MachineError, UsageError


def cache_folder(*parts: str) -> str:
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "imagepatch", *parts)


def _pip() -> list[str]:
    """An environment made by uv or pipx has no pip, but Python ships one."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    for shipped in glob.glob(os.path.join(sysconfig.get_path("stdlib"), "ensurepip/_bundled/pip-*.whl")):
        return [sys.executable, os.path.join(shipped, "pip")]
    if found := shutil.which("pip3") or shutil.which("pip"):
        return [found]
    raise MachineError("there is no pip to download wheels with", "install pip")


def download_wheel(name: str, version: str, pythons: Sequence[str], machine: str = "x86_64") -> str:
    """The path of a Linux wheel for the first of the Python versions that has one. It is cached."""
    folder = cache_folder("wheels", f"{name}-{version}-{pythons[0]}-{machine}")
    if cached := glob.glob(os.path.join(glob.escape(folder), "*.whl")):
        return cached[0]
    os.makedirs(folder, exist_ok=True)
    platforms = [f"manylinux_2_{minor}_{machine}" for minor in range(17, 43)] + [f"manylinux2014_{machine}"]
    options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", *(f"--platform={p}" for p in platforms)]
    said = ""
    for python in pythons:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            command = [
                *_pip(),
                "download",
                "--quiet",
                *options,
                f"--python-version={python}",
                "--dest",
                scratch,
                f"{name}=={version}",
            ]
            said = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
            for wheel in os.listdir(scratch):
                os.replace(os.path.join(scratch, wheel), os.path.join(folder, wheel))
                return os.path.join(folder, wheel)
        if "No matching distribution" not in said or "Retrying" in said:
            reason = (said.strip().splitlines() or ["pip failed"])[0][:300]
            raise MachineError(f"can't download {name} {version}: {reason}", "check the network and pip's settings")
    raise UsageError(
        f"the package index has no wheel of {name} {version} for Python {pythons[0]} on {machine}",
        "check the name and version; a source distribution would have to be built, which runs its code",
    )
