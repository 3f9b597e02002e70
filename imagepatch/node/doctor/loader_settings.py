"""The loader's path and cache."""

import posixpath
from collections.abc import Iterator

from imagepatch.loader.cache import CACHE, read_conf
from imagepatch.loader.path import VARIABLE
from imagepatch.node.doctor.findings import Finding, some
from imagepatch.node.doctor.system import System


def check_path(system: System) -> Iterator[Finding]:
    if "" in system.path:
        message = (
            f"{VARIABLE} is {system.variables[VARIABLE]}; its empty entry loads libraries from the working directory"
        )
        yield Finding(
            "empty-path-entry", "warning", None, message, "use a `loader_path` step, or write /a${X:+:$X} for /a:$X"
        )


def check_cache(system: System) -> Iterator[Finding]:
    tree, search = system.tree, system.search
    cached: dict[str, list[str]] = {}
    for entry in (entry for entries in search.cache.values() for entry in entries):
        cached.setdefault(posixpath.dirname(entry.path).partition("/glibc-hwcaps/")[0], []).append(entry.name)
    if search.cache_problem:
        yield Finding("broken-cache", "error", CACHE, f"the loader ignores it: {search.cache_problem}", "run ldconfig")
    built_in = ("/lib", "/lib32", "/lib64", "/libx32", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libx32")
    configured = {
        tree.real(f)
        for f in (*built_in, *search.default_folders(search.kind), *(line.folder for line in read_conf(tree)))
    }
    for folder, names in cached.items():
        real = tree.real(folder)
        if (
            tree.is_dir(folder)
            and real not in configured
            and posixpath.basename(real) not in ("tls", "haswell", "x86_64")
        ):
            message = (
                f"the cache has {some(names)} from here, but ld.so.conf doesn't name it, so the next "
                "ldconfig drops them"
            )
            yield Finding(
                "fragile-cache-entry", "warning", folder, message, f"add `ldconfig: {{add: [{folder}]}}` to a spec"
            )
