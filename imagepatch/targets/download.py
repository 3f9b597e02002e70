"""Downloads wheels with pip, so that the user's index, proxy and credentials apply. Nothing is built or run."""

import contextlib
import glob
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from imagepatch.core.cache import cache_folder
from imagepatch.core.errors import MachineError, UsageError

if TYPE_CHECKING:
    from imagepatch.spec.steps.base import Wanted
    from imagepatch.targets.python_platform import PythonPlatform

LATEST = "latest"  # in the place of a version
_RELEASE_PYTHONS = ("3.12", "3.11", "3.10", "3.13", "3.14", "3.15", "3.9")
_GLIBC_MINORS = (*range(17, 60), *range(5, 17))
# In pip's log: a file on the index, whether or not it suits this machine; and an index that gave no list.
_LISTED_FILE = re.compile(r"(?:Found|Skipping) link(?!: yanked).*?://\S*/([^/\s]+\.(?:whl|tar\.gz|zip))\b")
_FAILED_INDEX = re.compile(r"Could not fetch URL (\S+): (?!404)(.*) - skipping")


def _pip() -> list[str]:
    """An environment made by uv or pipx has no pip, but Python ships one."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if shipped := glob.glob(os.path.join(sysconfig.get_path("stdlib"), "ensurepip/_bundled/pip-*.whl")):
        return [sys.executable, os.path.join(shipped[0], "pip")]
    if found := shutil.which("pip3") or shutil.which("pip"):
        return [found]
    raise MachineError("there is no pip to download wheels with", "install pip")


class _Wanted(NamedTuple):
    """Which of a release's wheels. `choices` are pip's options for each that will do, the best first."""

    label: str  # for the cache
    words: str  # for a message
    choices: list[list[str]]


def download_release(name: str, version: str, pythons: Sequence[str] = (), machine: str = "x86_64") -> str:
    """A Linux wheel of the release, by default for whichever Python. The newest release counts even if it has none."""
    if version == LATEST:
        version = _newest_release(name)
    return download_wheel(name, version, pythons or _RELEASE_PYTHONS, machine)


def _newest_release(name: str) -> str:
    """pip's answer leaves out releases whose wheels are all for other machines, so this reads its log instead."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as file:
        said = _run_pip("index", "versions", f"--log={file.name}", name)
        log = file.read()
    if failure := _FAILED_INDEX.search(log):
        raise MachineError(
            f"can't tell the newest release of {name}, since {failure[1]} failed: {failure[2][:300]}",
            "check the network and pip's settings, or name a version",
        )
    versions = list(_versions_among(map(unquote, _LISTED_FILE.findall(log)), name))
    if not versions and "No matching distribution" in said:
        raise UsageError(f"the package index has no release of {name}", "check the name")
    if not versions:
        reason = said.strip().rpartition("\n")[2][:300]
        raise MachineError(f"pip lists no releases of {name}: {reason}", "check pip's settings, or name a version")
    final = [version for version in versions if not version.is_prerelease]
    return str(max(final or versions))


def _versions_among(files: Iterable[str], name: str) -> Iterator[Version]:
    for file in files:
        parse = parse_wheel_filename if file.endswith(".whl") else parse_sdist_filename
        with contextlib.suppress(ValueError):  # a name from before the standards
            project, version = parse(file)[:2]
            if project == canonicalize_name(name):
                yield version


def download_wheel(name: str, version: str, pythons: Sequence[str], machine: str = "x86_64") -> str:
    """The path of a Linux wheel for the first of the Pythons, such as `3.12` or `3.14t`, that has one. It is cached."""
    systems = [f"manylinux_2_{minor}" for minor in _GLIBC_MINORS]
    systems += ["manylinux2014", "manylinux2010", "manylinux1", "linux"]
    platforms = [f"--platform={system}_{machine}" for system in systems]
    choices = []
    for python in pythons:
        interpreter = [f"--python-version={python.removesuffix('t')}", f"--abi=cp{python.replace('.', '')}"]
        choices.append(["--implementation=cp", *interpreter, *platforms])
    words = f"Python {', '.join(pythons)} on {machine} Linux"
    return _download(name, version, _Wanted(f"{'-'.join(pythons)}-{machine}", words, choices))


def download_for(wanted: "Wanted", platform: "PythonPlatform") -> str:
    """The wheel that pip would choose there."""
    options = ["--implementation=cp", f"--python-version={platform.version}", f"--abi={platform.abi}"]
    options += [f"--platform={name}" for name in platform.platforms]
    label = "-".join([platform.abi, platform.platforms[0], *(sha256[:12] for sha256 in wanted.hashes[:4])])
    return _download(wanted.name, wanted.version, _Wanted(label, str(platform), [options]))


def download_tagged_wheel(name: str, version: str, tags: Sequence[str]) -> str:
    """The very wheel that has these tags, such as `cp312-abi3-manylinux_2_28_aarch64`."""
    matches = [re.fullmatch(r"([a-z]+)(\d+)-(\w+)-([\w.]+)", tag) for tag in tags]
    parts = [match.groups() for match in matches if match]
    if not parts:
        raise UsageError(f"{name}'s WHEEL file doesn't say which wheel it came from", "give that wheel with --wheel")
    implementation, python, abi, _ = max(parts)  # of `py2` and `py3`
    if python == "3":
        python = "3.12"  # pip would take it for 3.0
    options = [f"--implementation={implementation}", f"--python-version={python}", f"--abi={abi}"]
    options += [f"--platform={platform}" for *_, platforms in parts for platform in platforms.split(".")]
    return _download(name, version, _Wanted("-".join(max(parts)), max(tags), [options]))


def _download(name: str, version: str, wanted: _Wanted) -> str:
    folder = cache_folder("wheels", f"{name}-{version}-{wanted.label}")
    if cached := glob.glob(os.path.join(glob.escape(folder), "*.whl")):
        return cached[0]
    os.makedirs(cache_folder("wheels"), exist_ok=True)
    for options in wanted.choices:
        with tempfile.TemporaryDirectory(dir=cache_folder("wheels")) as scratch:
            only_the_wheel = ["--quiet", "--no-deps", "--only-binary=:all:"]
            said = _run_pip("download", *only_the_wheel, *options, "--dest", scratch, f"{name}=={version}")
            if wheels := os.listdir(scratch):
                os.makedirs(folder, exist_ok=True)
                wheel = os.path.join(folder, wheels[0])
                os.replace(os.path.join(scratch, wheels[0]), wheel)
                return wheel
        index_answered = "No matching distribution" in said and "Retrying" not in said
        if not index_answered:
            reason = said.strip().partition("\n")[0][:300] or "pip failed"
            raise MachineError(f"can't download {name} {version}: {reason}", "check the network and pip's settings")
    raise UsageError(
        f"the package index has no wheel of {name} {version} for {wanted.words}",
        "check the name and version; a source distribution would have to be built, which runs its code",
    )


def _run_pip(*arguments: str) -> str:
    """Returns pip's errors. Nothing is installed, so neither this machine's Python nor its constraints apply."""
    command = [*_pip(), *arguments, "--ignore-requires-python", "--disable-pip-version-check", "--no-input"]
    variables = {**os.environ, "PIP_CONSTRAINT": os.devnull}
    return subprocess.run(command, env=variables, capture_output=True, text=True, errors="replace").stderr
