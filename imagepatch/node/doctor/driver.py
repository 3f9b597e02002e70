"""The NVIDIA driver, and what hides it."""

import posixpath
from collections.abc import Iterator

from imagepatch.fs.tree import is_inside
from imagepatch.loader.cache import read_conf
from imagepatch.loader.path import VARIABLE
from imagepatch.node import cuda, layout
from imagepatch.node.cuda import LIBCUDA, shown
from imagepatch.node.cuda_compat import compat_obstacle
from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.system import System

_USE_PACK = "use the `cuda-compat` pack, which decides on each node"


def check_driver_files(system: System) -> Iterator[Finding]:
    tree, search = system.tree, system.search
    folders = [*(folder for folder in system.path if folder.startswith("/")), *search.default_folders(search.kind)]
    for folder in {tree.real(folder): folder for folder in folders}.values():
        for path in (f"{folder}/{name}" for name in (LIBCUDA, "libnvidia-ml.so.1") if name in tree.names(folder)):
            if not tree.exists(path):
                severity = "warning" if system.winner(posixpath.basename(path)) or not system.driver else "error"
                yield Finding(
                    "broken-driver-file",
                    severity,
                    path,
                    f"it links to {tree.link(path)}, which isn't there",
                    "remove the link from the image",
                )
            elif problem := search.read(path, "").problem:
                message = f"{problem}, and the loader stops at it; `docker commit` of a GPU container leaves such files"
                yield Finding(
                    "broken-driver-file",
                    "error",
                    path,
                    message,
                    "remove it from the image, with the file that it links to",
                )


def check_driver(system: System) -> Iterator[Finding]:
    tree, host = system.tree, system.driver
    winner, needed = system.winner(LIBCUDA), cuda.image_cuda(tree, system.variables)
    real = tree.real(winner.path) if winner else ""
    version = cuda.driver_version_of(tree, real) if winner else None
    is_compat = "/compat" in real or "/cuda-compat" in real
    if winner and "/stubs/" in real:
        yield Finding(
            "stub-shadows-driver",
            "error",
            winner.path,
            "the toolkit's stub wins over the driver, so cuInit returns 34",
            "take the stubs folder off the loader path, and remove links into it",
        )
    elif winner and is_compat and host and version:
        obstacle = version != host and compat_obstacle(tree, host, cuda.Compat(posixpath.dirname(real), version, real))
        if obstacle:
            yield Finding(
                "compat-shadows-driver",
                "error",
                winner.path,
                f"it wins over the host's library, but {obstacle}, so cuInit returns 803",
                _USE_PACK,
            )
    elif (
        winner
        and is_compat
        and not is_inside(winner.path, layout.ALIASES)
        and not _only_fallback(system, winner.reason, winner.path)
    ):
        message = f"it comes first by {winner.reason} on every node; on one with a newer driver, cuInit returns 803"
        yield Finding("compat-shadows-driver", "warning", winner.path, message, _USE_PACK)
    if host and needed and not is_compat and host < (minimum := cuda.MINIMUM_DRIVERS.get(needed[0], ())):
        compat = cuda.find_compat(tree)
        usable = compat and not compat_obstacle(tree, host, compat)
        message = f"the image's CUDA {shown(needed)} needs driver {shown(minimum)}, and the host has {shown(host)}"
        yield Finding(
            "driver-too-old",
            "error",
            None,
            message,
            _USE_PACK if usable else "upgrade the host's driver, or use an image with an older CUDA",
        )


def _only_fallback(system: System, reason: str, path: str) -> bool:
    """Whether the host's library would win once it is mounted, as it does over a `zz-*.conf`."""
    if reason == VARIABLE:
        return False
    system_folder = system.tree.real(system.search.default_folders(system.search.kind)[0])
    order = [system.tree.real(line.folder) for line in read_conf(system.tree)] + [system_folder]
    folder = system.tree.real(posixpath.dirname(path))
    return folder not in order[: order.index(system_folder)]
