"""Several copies of what a process can have only one of."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from imagepatch.loader.path import VARIABLE
from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.system import System

_ONE_ONLY = re.compile(r"lib(nccl|cudnn)\.so\.\d+")


def check_rival_libraries(system: System) -> Iterator[Finding]:
    in_wheels = list(system.wheel_libraries)
    for site in system.sites:
        in_wheels += system.tree.glob(f"{site}/nvidia/*/lib/lib*.so.*")
    names = set(system.search.cache)
    names |= {posixpath.basename(path) for path in in_wheels}
    for folder in system.path:
        names |= system.tree.names(folder or "/")
    for name in sorted(names):
        if _ONE_ONLY.fullmatch(name):
            yield from _check_copies(system, name, in_wheels)


def _check_copies(system: System, name: str, in_wheels: list[str]) -> Iterator[Finding]:
    paths = [copy.path for copy in system.search.plain_copies(name)]
    paths += [path for path in in_wheels if posixpath.basename(path) == name]
    copies = system.each_file_once(paths)
    if len(copies) < 2:
        return
    if forced := _forced_copy(system, name, in_wheels):
        severity = "warning"
        effect = f"{VARIABLE} forces {forced} on every package"
    else:
        severity = "info"
        effect = "whichever loads first serves the whole process"
    yield Finding(
        code="rival-libraries",
        severity=severity,
        file=copies[0],
        message=f"there are {len(copies)} copies: {some(copies)}; {effect}",
        fix="keep the one that your framework was built with; a `loader_path` step can remove the other's folder",
    )


def _forced_copy(system: System, name: str, in_wheels: list[str]) -> str | None:
    """A wheel finds its own copy by RUNPATH, which only LD_LIBRARY_PATH beats."""
    winner = system.winner(name)
    if not winner or winner.reason != VARIABLE:
        return None
    real = system.tree.real(winner.path)
    is_from_wheel = any(system.tree.real(path) == real for path in in_wheels)
    return None if is_from_wheel else winner.path


def check_shared_files(system: System) -> Iterator[Finding]:
    paths_by_owners: dict[tuple[str, ...], list[str]] = {}
    for path, hash_by_owner in system.wheel_files.items():
        if len(hash_by_owner) > 1 and _sharing_matters(path, hash_by_owner):
            paths_by_owners.setdefault(tuple(sorted(hash_by_owner)), []).append(path)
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
