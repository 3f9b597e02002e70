"""Facts about CUDA: the host's driver, the image's toolkit, and its compat library."""

import json
import re
import sys
from collections.abc import Mapping
from typing import NamedTuple

from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import Tree
from imagepatch.node import layout

Version = tuple[int, ...]
LIBCUDA = "libcuda.so.1"
# The oldest driver that can run any release of each major version of CUDA.
_MINIMUM_DRIVERS: dict[int, Version] = {11: (450, 80, 2), 12: (525, 60, 13), 13: (580,)}
# For each major version of CUDA, the first driver branch that offers the API of x.0, x.1, and so on.
_BRANCHES = {
    11: (450, 455, 460, 465, 470, 495, 510, 515, 520),
    12: (525, 530, 535, 545, 550, 555, 560, 565, 570, 575),
    13: (580, 590, 595),
}
_CU_INIT = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).cuInit(0))"


class Compat(NamedTuple):
    """A driver library that the image brings, for hosts whose own is too old."""

    folder: str
    version: Version
    library: str


def version_in(text: str) -> Version | None:
    """The first dotted number, so it has at least two parts."""
    found = re.search(r"(?<![\w.])\d+(?:\.\d+)+", text)
    if not found:
        return None
    return tuple(int(part) for part in found.group().split("."))


def shown(version: Version) -> str:
    parts = [str(part) for part in version]
    if len(parts) > 2:
        parts[2] = parts[2].zfill(2)  # drivers write their third part with two digits: 450.80.02
    return ".".join(parts)


def host_driver(tree: Tree, variables: Mapping[str, str]) -> Version | None:
    for path in ("/sys/module/nvidia/version", "/proc/driver/nvidia/version"):
        first_line = tree.text(path).partition("\n")[0]
        if version := version_in(first_line):
            return version
    return version_in(ask_smi(tree, variables, "driver_version"))


def ask_smi(tree: Tree, variables: Mapping[str, str], field: str) -> str:
    """A line for each GPU. Empty unless the tree is this very machine."""
    if not (isinstance(tree, Folder) and tree.live):
        return ""
    for folder in (*variables.get("PATH", "").split(":"), "/usr/bin", "/usr/local/nvidia/bin"):
        smi = f"{folder}/nvidia-smi"
        if folder and tree.is_file(smi):
            return _output([smi, f"--query-gpu={field}", "--format=csv,noheader"], variables, seconds=10)
    return ""


def cu_init(library: str, variables: Mapping[str, str]) -> int | None:
    """In a process of its own, since a failed load can take ours down. None if it gave no answer."""
    command = [sys.executable, "-I", "-S", "-c", _CU_INIT, library]
    answer = _output(command, variables, seconds=25).strip()
    return int(answer) if answer.isdecimal() else None


def _output(command: list[str], variables: Mapping[str, str], seconds: float) -> str:
    import subprocess

    try:
        done = subprocess.run(
            command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=seconds
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout


def image_cuda(tree: Tree, variables: Mapping[str, str]) -> Version | None:
    """The newest CUDA, as major and minor, that the image's toolkit or its wheels were built for."""
    from imagepatch.node.packages import site_folders

    clues = [variables.get("CUDA_VERSION", ""), tree.real("/usr/local/cuda").rpartition("-")[2]]
    for path in tree.glob("/usr/local/cuda/lib64/libcudart.so.*.*"):
        clues.append(path.rpartition(".so.")[2])
    for site in site_folders(tree, variables):
        for name in tree.names(site):
            if name.startswith("nvidia_cuda_runtime"):
                clues.append(name.partition("-")[2])
    versions = [version_in(clue) for clue in clues]
    return max((version[:2] for version in versions if version), default=None)


def minimum_driver(cuda: Version) -> Version:
    """Empty, which every driver exceeds, for a CUDA that we don't know."""
    return _MINIMUM_DRIVERS.get(cuda[0], ())


def covers(driver: Version, cuda: Version) -> bool:
    """Whether the driver has all of this CUDA version's API. One that we don't know is taken to need a newer driver."""
    major, minor = cuda
    if major < min(_BRANCHES):
        return True
    branches = _BRANCHES.get(major, ())
    return minor < len(branches) and driver[0] >= branches[minor]


def driver_version_of(tree: Tree, library: str) -> Version | None:
    """From the name of the file behind the links, such as libcuda.so.550.54.15."""
    return version_in(tree.real(library).rpartition(".so.")[2])


def find_compat(tree: Tree) -> Compat | None:
    """The newest. It is looked up on the node, since a package upgrade after the build changes it."""
    found = []
    for pattern in layout.COMPAT_FOLDERS:
        for folder in tree.glob(pattern):
            if compat := compat_in(tree, folder):
                found.append(compat)
    # Among equals, the shortest path: /usr/local/cuda rather than /usr/local/cuda-12.4.
    return max(found, key=lambda compat: (compat.version, -len(compat.folder)), default=None)


def compat_in(tree: Tree, folder: str) -> Compat | None:
    if not tree.is_file(f"{folder}/{LIBCUDA}"):
        return None
    for library in (f"{folder}/{LIBCUDA}", *tree.glob(f"{folder}/libcuda.so.*.*")):
        if version := driver_version_of(tree, library):
            return Compat(folder, version, library)
    return None


def supported_branches(tree: Tree, compat: Compat) -> list[int] | None:
    """From the library's own note, whose list has gaps. None if it has no note."""
    from imagepatch.node.loader.elf import parse_notes

    for note in tree.parse(compat.library, parse_notes):
        if note.startswith(b"{"):
            fields = json.loads(note.rstrip(b"\0"))
            branches = {name.lower(): value for name, value in fields.items()}.get("driver")
            if isinstance(branches, list):
                return [int(branch) for branch in branches]
    return None
