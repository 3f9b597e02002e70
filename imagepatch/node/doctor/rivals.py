"""Several copies of what a process can have only one of."""

import posixpath
import re
from collections.abc import Iterator

from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.system import System

_ONE_ONLY = re.compile(r"lib(nccl|cudnn)\.so\.\d+")


def check_rival_libraries(system: System) -> Iterator[Finding]:
    tree = system.tree
    in_wheels = [
        *system.wheel_libraries,
        *(p for site in system.sites for p in tree.glob(f"{site}/nvidia/*/lib/lib*.so.*")),
    ]
    names = {
        *system.search.cache,
        *(n for folder in system.path for n in tree.names(folder or "/")),
        *map(posixpath.basename, in_wheels),
    }
    for name in sorted(filter(_ONE_ONLY.fullmatch, names)):
        found = system.search.plain_copies(name)
        paths = [copy.path for copy in found] + [path for path in in_wheels if posixpath.basename(path) == name]
        distinct = list({tree.real(path): path for path in paths}.values())
        if len(distinct) > 1:
            # A wheel finds its own copy by RUNPATH, which only LD_LIBRARY_PATH beats.
            forced = (
                bool(found)
                and found[0].reason == "LD_LIBRARY_PATH"
                and tree.real(found[0].path) not in map(tree.real, in_wheels)
            )
            message = f"there are {len(distinct)} copies: {some(distinct)}; "
            message += (
                f"LD_LIBRARY_PATH forces {found[0].path} on every package"
                if forced
                else "whichever loads first serves the whole process"
            )
            fix = "keep the one that your framework was built with; a `loader_path` step can remove the other's folder"
            yield Finding("rival-libraries", "warning" if forced else "info", distinct[0], message, fix)


def check_shared_files(system: System) -> Iterator[Finding]:
    shared: dict[tuple[str, ...], list[str]] = {}
    for path, owners in system.wheel_files.items():
        is_library = ".so" in posixpath.basename(path)
        if len(owners) > 1 and (
            is_library
            or (
                len(set(owners.values())) > 1
                and "/../" not in path
                and not path.endswith("/__init__.py")
                and path.endswith(".py")
            )
        ):
            shared.setdefault(tuple(sorted(owners)), []).append(path)
    for names, paths in shared.items():
        message = f"{' and '.join(names)} each own {some(paths)}; the one installed last has overwritten the other"
        yield Finding(
            "shared-wheel-file",
            "warning",
            paths[0],
            message,
            "uninstall them all, then install only the one that you need",
        )
