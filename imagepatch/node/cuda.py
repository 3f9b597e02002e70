"""Facts about CUDA: the host's driver, the image's toolkit, and its compat library."""

import json
import re
import sys
from collections.abc import Mapping
from typing import NamedTuple

from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import Tree
from imagepatch.node import layout
from imagepatch.node.packages import site_folders

Version = tuple[int, ...]
LIBCUDA = "libcuda.so.1"
MINIMUM_DRIVERS: dict[int, Version] = {11: (450, 80, 2), 12: (525, 60, 13), 13: (580,)}
# The first driver branch that offers each version of the CUDA API.
_BRANCHES: dict[Version, int] = {
    **{(11, minor): branch for minor, branch in enumerate((450, 455, 460, 465, 470, 495, 510, 515, 520))},
    **{(12, minor): branch for minor, branch in enumerate((525, 530, 535, 545, 550, 555, 560, 565, 570, 575))},
    **{(13, minor): branch for minor, branch in enumerate((580, 590, 595))},
}
_PROBE = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).cuInit(0))"


class Compat(NamedTuple):
    folder: str
    version: Version
    library: str


def version_in(text: str) -> Version | None:
    found = re.search(r"(?<![\w.])\d+(?:\.\d+)+", text)
    return tuple(map(int, found.group().split("."))) if found else None


def shown(version: Version) -> str:
    """Drivers write their last part with two digits."""
    return ".".join(f"{part:02}" if index == 2 else str(part) for index, part in enumerate(version))


def host_driver(tree: Tree, variables: Mapping[str, str]) -> Version | None:
    for path in ("/sys/module/nvidia/version", "/proc/driver/nvidia/version"):
        if version := version_in(tree.text(path).partition("\n")[0]):
            return version
    folders = [*variables.get("PATH", "").split(":"), "/usr/bin", "/usr/local/nvidia/bin"]
    smi = next((path for folder in folders if folder and tree.is_file(path := f"{folder}/nvidia-smi")), None)
    if not smi or not (isinstance(tree, Folder) and tree.live):
        return None
    return version_in(_output([smi, "--query-gpu=driver_version", "--format=csv,noheader"], variables, 10))


def _output(command: list[str], variables: Mapping[str, str], seconds: float) -> str:
    import subprocess

    try:
        return subprocess.run(
            command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=seconds
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def cu_init(library: str, variables: Mapping[str, str]) -> int | None:
    """In a process of its own, since a failed load can take ours down. None if it gave no answer."""
    answer = _output([sys.executable, "-I", "-S", "-c", _PROBE, library], variables, 25).strip()
    return int(answer) if answer.isdecimal() else None


def image_cuda(tree: Tree, variables: Mapping[str, str]) -> Version | None:
    """The newest CUDA that the image's toolkit or its wheels were built for."""
    texts = [variables.get("CUDA_VERSION", ""), tree.real("/usr/local/cuda").rpartition("-")[2]]
    texts += [path.rpartition(".so.")[2] for path in tree.glob("/usr/local/cuda/lib64/libcudart.so.*.*")]
    found = [version[:2] for version in map(version_in, texts) if version]
    wheels = (
        name
        for site in site_folders(tree, variables)
        for name in tree.names(site)
        if name.startswith("nvidia_cuda_runtime")
    )
    found += [version[:2] for name in wheels if (version := version_in(name.partition("-")[2]))]
    return max(found, default=None)


def covers(driver: Version, cuda: Version) -> bool:
    """Whether the driver has all of this CUDA version's API. One that we don't know is taken to need a newer driver."""
    return driver[0] >= _BRANCHES.get(cuda, 0 if cuda < min(_BRANCHES) else sys.maxsize)


def driver_version_of(tree: Tree, library: str) -> Version | None:
    return version_in(tree.real(library).rpartition(".so.")[2])


def find_compat(tree: Tree) -> Compat | None:
    """The newest. It is looked up on the node, since a package upgrade after the build changes it."""
    found = []
    for folder in (folder for pattern in layout.COMPAT_FOLDERS for folder in tree.glob(pattern)):
        if tree.is_file(f"{folder}/{LIBCUDA}"):
            libraries = [f"{folder}/{LIBCUDA}", *tree.glob(f"{folder}/libcuda.so.*.*")]
            found += [Compat(folder, v, path) for path in libraries if (v := driver_version_of(tree, path))][:1]
    return max(found, key=lambda compat: (compat.version, -len(compat.folder)), default=None)


def supported_branches(tree: Tree, compat: Compat) -> list[int] | None:
    """From the library's own note, whose list has gaps. None if it has no note."""
    from imagepatch.loader.elf import parse_notes
    from imagepatch.loader.search import read_mapped

    for note in read_mapped(tree, compat.library, parse_notes):
        if note.startswith(b"{"):
            fields = {name.lower(): value for name, value in json.loads(note.rstrip(b"\0")).items()}
            if isinstance(fields.get("driver"), list):
                return [int(branch) for branch in fields["driver"]]
    return None
