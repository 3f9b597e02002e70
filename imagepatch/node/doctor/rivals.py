"""Several copies of what a process can have only one of."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from imagepatch.node.cuda import Version, version_in
from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.loads import Loader
from imagepatch.node.doctor.system import System
from imagepatch.node.loader.path import VARIABLE

_GPU_OR_NETWORK = re.compile(
    r"lib(nccl[\w-]*|cudnn\w*|cudart|cublas\w*|cufft|curand|cusolver|cusparse\w*|cufile|cupti|cutensor|nvrtc|nvJitLink"
    r"|nvshmem_host|nvinfer|fabric|ibverbs|mlx5|efa|rdmacm|uc[cmpst]|mpi|gdrapi|nixl)\.so\.\d+|libnccl-net[\w-]*\.so"
)
_MATCHED_CLOSELY = ("libnccl.", "libcudnn")  # a framework needs the very release of these that it was built for
_OPENED_BY_BOTH_NAMES = ("libibverbs.so.1", "libmlx5.so.1", "libnccl.so.2")
_NVSHMEM = "libnvshmem_host."
_OWN_PATH = "RPATH or RUNPATH"
_KEEP_ONE = "keep the one that your framework was built with; a `loader_path` step can remove the other's folder"


class _Rivalry(NamedTuple):
    name: str
    copies: list[str]
    forced: str | None  # the copy that takes the place of a wheel's own, if that is likely to hurt


class _Link(NamedTuple):
    """A package's file, and the copy of a library that its own RPATH or RUNPATH leads to."""

    user: str
    name: str
    copy: str


def check_rival_libraries(system: System) -> Iterator[Finding]:
    rivalries: dict[tuple[str, str | None], _Rivalry] = {}
    loaders = system.loaders() if system.pythons else [Loader(system.search)]
    for loader in loaders:
        libraries = loader.python.libraries if loader.python else []
        links = list(_links(system, libraries))
        names = system.library_names | set(map(posixpath.basename, libraries)) | {link.name for link in links}
        for name in sorted(filter(_GPU_OR_NETWORK.fullmatch, names)):
            paths = [copy.path for copy in system.search.plain_copies(name)] + list(loader.wheel_copies(name))
            copies = system.each_file_once(paths + [link.copy for link in links if link.name == name])
            if len(copies) < 2:
                continue
            if name.startswith(_NVSHMEM) and (mismatch := _nvshmem_mismatch(system, loader, links)):
                yield mismatch
            else:
                forced = _forced_copy(system, loader, name)
                rivalries.setdefault((name, forced), _Rivalry(name, copies, forced))
    by_folder: dict[str, list[_Rivalry]] = {}
    for rivalry in rivalries.values():
        by_folder.setdefault(posixpath.dirname(rivalry.forced or ""), []).append(rivalry)
    yield from map(_finding, by_folder.values())
    yield from _check_both_names(system)


def _links(system: System, libraries: list[str]) -> Iterator[_Link]:
    """A build from source often leaves its copy in a folder that nothing else names."""
    search = system.search
    for user in libraries:
        elf = search.read(user, "").elf
        own_path = elf and (elf.runpath or elf.rpath)
        if not elf or not own_path:
            continue
        places = search.places(own_path.split(":"), _OWN_PATH, posixpath.dirname(user), elf.kind)
        for name in filter(_GPU_OR_NETWORK.fullmatch, elf.needed):
            copy = search.find(name, places, elf.kind)
            if copy and copy.reason == _OWN_PATH:
                yield _Link(user, name, posixpath.normpath(copy.path))


def _nvshmem_mismatch(system: System, loader: Loader, links: list[_Link]) -> Finding | None:
    """Each user has NVSHMEM's device half built in, and an older host half refuses it (NVSHMEM, src/host/init)."""
    for user, name, own in links:
        need = loader.graph(user).needs.get(name) if name.startswith(_NVSHMEM) else None
        if not need or not need.copy or not need.copy.elf:
            continue
        winner = posixpath.normpath(need.copy.path)
        # A known cure is to copy one over the other, after which the wheel's version says nothing.
        is_same = system.tree.parse(winner, len) == system.tree.parse(own, len)
        if not is_same and not _is_as_new(system, loader, winner, own):
            return Finding(
                code="rival-libraries",
                severity="warning",
                file=user,
                message=(
                    f"it was linked to {own}, but gets {winner} by {need.copy.reason}; "
                    "NVSHMEM refuses to start if that is an older release"
                ),
                fix="install one release of NVSHMEM, the newer, and build against that",
            )
    return None


def _is_as_new(system: System, loader: Loader, copy: str, other: str) -> bool:
    """False if either's release is unknown."""
    release, others = _release(system, loader, copy), _release(system, loader, other)
    return bool(release and others and release[:2] >= others[:2])


def _release(system: System, loader: Loader, path: str) -> Version | None:
    """Wheels leave it out of the file's name."""
    package = loader.python.package_of(path) if loader.python else None
    if package and package.version:
        return version_in(package.version)
    return version_in(system.tree.real(path).rpartition(".so.")[2])


def _finding(rivalries: list[_Rivalry]) -> Finding:
    (_, copies, forced), *others = sorted(rivalries, key=lambda each: not each.name.startswith(_MATCHED_CLOSELY))
    effect = f"{VARIABLE} forces {forced} on every package" if forced else "whichever loads first serves the process"
    likewise = f"; likewise {', '.join(other.name for other in others)}" if others else ""
    return Finding(
        code="rival-libraries",
        severity="warning" if forced else "info",
        file=copies[0],
        message=f"there are {len(copies)} copies: {some(copies)}; {effect}{likewise}",
        fix=_KEEP_ONE,
    )


def _forced_copy(system: System, loader: Loader, name: str) -> str | None:
    """A wheel finds its own copy by RUNPATH, which only LD_LIBRARY_PATH beats. torch has an RPATH, which beats that."""
    tree, winner = system.tree, system.winner(name)
    own = [tree.real(path) for path in loader.wheel_copies(name)]
    if not winner or winner.reason != VARIABLE or tree.real(winner.path) in own:
        return None
    if any(path in loader.torch_files for path in own):
        return None
    if name.startswith(_MATCHED_CLOSELY):
        return winner.path
    if not own or _is_as_new(system, loader, winner.path, own[0]):
        return None
    return winner.path


def _check_both_names(system: System) -> Iterator[Finding]:
    """Some programs open the name without a number, while other code in the process is linked to the one with it."""
    for name in _OPENED_BY_BOTH_NAMES:
        numbered, bare = system.winner(name), system.winner(name.rpartition(".")[0])
        if numbered and bare and bare.elf and system.tree.real(bare.path) != system.tree.real(numbered.path):
            yield Finding(
                code="rival-libraries",
                severity="info",
                file=bare.path,
                message=f"it is another file than {numbered.path}, so a process that opens both names gets two copies",
                fix=f"put a link named {posixpath.basename(bare.path)} beside {numbered.path}",
            )


def check_shared_files(system: System) -> Iterator[Finding]:
    paths_by_owners: dict[tuple[str, ...], list[str]] = {}
    for python in system.pythons:
        for path, hash_by_owner in python.owners.items():
            if len(hash_by_owner) > 1 and _sharing_matters(path, hash_by_owner):
                names = [posixpath.basename(owner).removesuffix(".dist-info") for owner in sorted(hash_by_owner)]
                paths_by_owners.setdefault(tuple(names), []).append(path)
    for owners, paths in paths_by_owners.items():
        yield Finding(
            code="shared-wheel-file",
            severity="warning",
            file=paths[0],
            message=f"{' and '.join(owners)} each own {some(paths)}; the one installed last has overwritten the other",
            fix="uninstall them all, then install only the one that you need",
        )


def _sharing_matters(path: str, hash_by_owner: Mapping[str, str]) -> bool:
    """It does for any library, and for a module whose copies differ; not for a script, or a namespace's __init__.py."""
    if ".so" in posixpath.basename(path):
        return True
    is_module = path.endswith(".py") and not path.endswith("/__init__.py") and "/../" not in path
    return is_module and len(set(hash_by_owner.values())) > 1
