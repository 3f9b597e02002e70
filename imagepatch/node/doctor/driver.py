"""The NVIDIA driver, and what hides it."""

import posixpath
from collections.abc import Iterator

from imagepatch.core.trees.tree import is_inside
from imagepatch.node import cuda, layout
from imagepatch.node.compat_routes import is_ngc_link
from imagepatch.node.cuda import LIBCUDA, Version, shown
from imagepatch.node.cuda_compat import compat_obstacle
from imagepatch.node.doctor.findings import Finding
from imagepatch.node.doctor.packs import for_compat
from imagepatch.node.doctor.system import System
from imagepatch.node.loader.cache import read_conf
from imagepatch.node.loader.path import VARIABLE
from imagepatch.node.loader.search import Copy

_UPGRADE = "upgrade the host's driver, or use an image with an older CUDA"
_GIVE_GPUS = (
    "Docker: --gpus all, with `compute,utility` among NVIDIA_DRIVER_CAPABILITIES. Kubernetes: ask for nvidia.com/gpu. "
    "Slurm: --gpus-per-node, and with Apptainer --nv"
)
_CONTROL_DEVICE = "/dev/nvidiactl"
_OLDEST_BRANCH = 300  # a smaller number in a file's name is no driver's version
_DRIVER_LIBRARIES = (LIBCUDA, "libnvidia-ml.so.1")


def check_driver_files(system: System) -> Iterator[Finding]:
    for folder in system.each_file_once([*system.absolute_path, *system.default_folders]):
        for name in _DRIVER_LIBRARIES:
            if name in system.tree.names(folder):
                yield from _check_driver_file(system, folder, name)


def _check_driver_file(system: System, folder: str, name: str) -> Iterator[Finding]:
    path = f"{folder}/{name}"
    if not system.tree.exists(path):
        is_harmless = system.winner(name) or not system.driver
        yield Finding(
            code="broken-driver-file",
            severity="warning" if is_harmless else "error",
            file=path,
            message=f"it links to {system.tree.link(path)}, which isn't there",
            fix="remove the link from the image",
        )
    elif problem := system.search.read(path, "").problem:
        yield Finding(
            code="broken-driver-file",
            severity="error",
            file=path,
            message=f"{problem}, and the loader stops at it; `docker commit` of a GPU container leaves such files",
            fix="remove it from the image, with the file that it links to",
        )


def check_driver(system: System) -> Iterator[Finding]:
    host = system.driver
    winner = system.winner(LIBCUDA)
    needed = cuda.image_cuda(system.tree, system.variables)
    real = system.tree.real(winner.path) if winner else ""
    is_compat = "/compat" in real or "/cuda-compat" in real
    if winner and "/stubs/" in real:
        yield Finding(
            code="stub-shadows-driver",
            severity="error",
            file=winner.path,
            message="the toolkit's stub wins over the driver, so cuInit returns 34",
            fix="take the stubs folder off the loader path, and remove links into it",
        )
    elif winner and is_compat:
        yield from _check_winning_compat(system, winner)
    else:
        yield from _check_bare_name(system, winner)
    if host and not is_compat:
        yield from _check_hosts_library(system, host, winner)
    if host and needed and not is_compat:
        yield from _check_driver_age(system, host, needed)


def _check_bare_name(system: System, numbered: Copy | None) -> Iterator[Finding]:
    """Triton, cuDNN 8 and others open libcuda.so, which may be another file than libcuda.so.1, or none."""
    for name in ("libcuda.so", "libnvidia-ml.so"):
        bare = system.winner(name)
        if bare and "/stubs/" in system.tree.real(bare.path):
            yield Finding(
                code="stub-shadows-driver",
                severity="error" if name == "libcuda.so" else "warning",
                file=bare.path,
                message=f"a program that opens {name}, without a number, gets the toolkit's stub and not the driver",
                fix=f"take {posixpath.dirname(bare.path)} off the loader path, with a `loader_path` step",
            )
            return
    if numbered and numbered.elf and system.tree.exists(_CONTROL_DEVICE) and not system.winner("libcuda.so"):
        yield Finding(
            code="no-driver-library",
            severity="warning",
            file=numbered.path,
            message="there is no libcuda.so, without a number, which Triton before 3.0, cuDNN 8 and `-lcuda` look for",
            fix=f"link libcuda.so to {LIBCUDA}, in a folder on the loader path",
        )


def _check_hosts_library(system: System, host: Version, winner: Copy | None) -> Iterator[Finding]:
    tree = system.tree
    if not winner and tree.exists(_CONTROL_DEVICE):
        elsewhere = [copy.path for copy in system.copies_off_path(LIBCUDA) if "compat" not in copy.path]
        folder = posixpath.dirname(elsewhere[0]) if elsewhere else ""
        yield Finding(
            code="no-driver-library",
            severity="error",
            file=elsewhere[0] if elsewhere else None,
            message=f"the node has a GPU, but the loader doesn't find the driver's {LIBCUDA}",
            fix=f"put it on the path: `loader_path: {{append: [{folder}]}}`" if folder else _GIVE_GPUS,
        )
    elif winner and winner.elf and tree.is_dir("/dev/shm") and not tree.exists(_CONTROL_DEVICE):
        yield Finding(
            code="no-gpu-devices",
            severity="warning",
            file=_CONTROL_DEVICE,
            message="the host has NVIDIA's driver, but this container has none of its device nodes",
            fix=_GIVE_GPUS,
        )
    for copy in filter(None, map(system.winner, _DRIVER_LIBRARIES)):
        version = cuda.driver_version_of(tree, copy.path)
        if copy.elf and version and version[0] >= _OLDEST_BRANCH and version != host:
            yield Finding(
                code="driver-mismatch",
                severity="error",
                file=copy.path,
                message=f"it is from driver {shown(version)}, and the kernel runs {shown(host)}",
                fix="if the image has it, remove it there; if the host's driver was upgraded, reboot the host",
            )


def _check_winning_compat(system: System, winner: Copy) -> Iterator[Finding]:
    host = system.driver
    real = system.tree.real(winner.path)
    version = cuda.driver_version_of(system.tree, real)
    if host and version:
        if version == host:
            return
        compat = cuda.Compat(folder=posixpath.dirname(real), version=version, library=real)
        if obstacle := compat_obstacle(system.tree, host, compat):
            yield Finding(
                code="compat-shadows-driver",
                severity="error",
                file=winner.path,
                message=f"it wins over the host's library, but {obstacle}, so cuInit returns 803",
                fix=for_compat(system, winner),
            )
    elif not _is_chosen_on_each_node(system, winner) and not _is_only_fallback(system, winner):
        yield Finding(
            code="compat-shadows-driver",
            severity="warning",
            file=winner.path,
            message=f"it comes first by {winner.reason} on every node; on one with a newer driver, cuInit returns 803",
            fix=for_compat(system, winner),
        )


def _is_chosen_on_each_node(system: System, winner: Copy) -> bool:
    return is_inside(winner.path, layout.ALIASES) or is_ngc_link(system.tree, posixpath.dirname(winner.path))


def _is_only_fallback(system: System, winner: Copy) -> bool:
    """Whether the host's library would win once it is mounted, as it does over a `zz-*.conf`."""
    if winner.reason == VARIABLE:
        return False
    tree = system.tree
    hosts_folder = tree.real(system.default_folders[0])
    order = [tree.real(line.folder) for line in read_conf(tree)] + [hosts_folder]
    ahead_of_host = order[: order.index(hosts_folder)]
    return tree.real(posixpath.dirname(winner.path)) not in ahead_of_host


def _check_driver_age(system: System, host: Version, needed: Version) -> Iterator[Finding]:
    minimum = cuda.minimum_driver(needed)
    if host >= minimum:
        return
    compat = cuda.find_compat(system.tree)
    compat_would_help = compat and not compat_obstacle(system.tree, host, compat)
    yield Finding(
        code="driver-too-old",
        severity="error",
        file=None,
        message=f"the image's CUDA {shown(needed)} needs driver {shown(minimum)}, and the host has {shown(host)}",
        fix=for_compat(system, None) if compat_would_help or system.has_task("cuda-compat") else _UPGRADE,
    )
