"""The loader's path and cache."""

import posixpath
from collections.abc import Iterator

from imagepatch.node.compat_routes import is_compat_folder
from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.system import System
from imagepatch.node.loader.cache import CACHE, read_conf
from imagepatch.node.loader.path import VARIABLE

# ldconfig scans these without being told to.
_BUILT_IN_FOLDERS = ("/lib", "/lib32", "/lib64", "/libx32", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libx32")
_BUILT_IN_SUBFOLDERS = ("tls", "haswell", "x86_64")


def check_path(system: System) -> Iterator[Finding]:
    if "" in system.path:
        value = system.variables[VARIABLE]
        yield Finding(
            code="empty-path-entry",
            severity="warning",
            file=None,
            message=f"{VARIABLE} is {value}; its empty entry loads libraries from the working directory",
            fix="use a `loader_path` step, or write /a${X:+:$X} for /a:$X",
        )


def check_cache(system: System) -> Iterator[Finding]:
    tree = system.tree
    cached = _cached_names_by_folder(system)
    if system.search.cache_problem:
        yield Finding(
            code="broken-cache",
            severity="error",
            file=CACHE,
            message=f"the loader ignores it: {system.search.cache_problem}",
            fix="run ldconfig",
        )
    configured = [line.folder for line in read_conf(tree)]
    scanned = {tree.real(folder) for folder in (*_BUILT_IN_FOLDERS, *system.default_folders, *configured)}
    for folder, names in cached.items():
        real = tree.real(folder)
        is_scanned = real in scanned or posixpath.basename(real) in _BUILT_IN_SUBFOLDERS
        # cuda-compat must never be in the cache on every node. The toolkit puts it there on those that need it.
        if tree.is_dir(folder) and not is_scanned and not is_compat_folder(folder):
            yield Finding(
                code="fragile-cache-entry",
                severity="warning",
                file=folder,
                message=(
                    f"the cache has {some(names)} from here, but ld.so.conf doesn't name it, "
                    "so the next ldconfig drops them"
                ),
                fix=f"add `ldconfig: {{add: [{folder}]}}` to a spec",
            )


def _cached_names_by_folder(system: System) -> dict[str, list[str]]:
    by_folder: dict[str, list[str]] = {}
    for entries in system.search.cache.values():
        for entry in entries:
            folder = posixpath.dirname(entry.path).partition("/glibc-hwcaps/")[0]
            by_folder.setdefault(folder, []).append(entry.name)
    return by_folder
