"""A run of ldconfig, on a tree in memory."""

import os
import posixpath

from imagepatch.core.trees.file import MISSING, File, read_entry
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.cache import CACHE
from imagepatch.targets.ldconfig.folders import LibraryFolder, library_folders
from imagepatch.targets.ldconfig.format import Row, encode_cache
from imagepatch.targets.ldconfig.glibc import Glibc, identify_glibc
from imagepatch.targets.ldconfig.libraries import Library, best_libraries, candidates
from imagepatch.targets.ldconfig.order import in_cache_order

_LONGEST_NAME = 255
# Debian's ldconfig never repoints these.
_LOADER_NAMES = {
    "ld-linux-x86-64.so.2",
    "ld-linux-aarch64.so.1",
    "ld-linux-armhf.so.3",
    "ld-linux.so.2",
    "ld-linux.so.3",
}


def run_ldconfig(tree: Tree) -> dict[str, File]:
    """What the image's own `ldconfig` would change: the cache, and the links that it makes, repoints or removes.

    No path has a link among its folders. Raises ImagepatchError unless the tree has glibc for x86-64 or arm64.
    """
    glibc = identify_glibc(tree)
    folders = library_folders(tree, glibc)
    edited = Overlay(tree)  # a link that is made in one folder can bring one in a later folder to life
    rows = [row for folder in folders for row in _update_folder(edited, folder, glibc)]
    changed = {change.path: change.after for change in edited.changes()}

    levels = [folder.level for folder in folders if folder.level]
    cache = File(encode_cache(in_cache_order(rows, glibc.machine), glibc.format, levels))
    if cache != read_entry(tree, CACHE):
        changed[tree.entry(CACHE)] = cache
    return changed


def _update_folder(tree: Overlay, folder: LibraryFolder, glibc: Glibc) -> list[Row]:
    """Put its links right, and return its part of the cache."""
    files = candidates(tree, folder, glibc)
    for file in files:
        path = f"{folder.path}/{file}"
        if ".so." in file and _is_stale_link(tree, path):
            tree.put(tree.entry(path), MISSING, replaces_link=True)

    libraries = best_libraries(tree, folder.path, files, glibc)
    for library in libraries:
        if not folder.level and not library.is_alias and _needs_link(tree, folder.path, library, glibc):
            tree.put(tree.entry(f"{folder.path}/{library.name}"), File.link_to(library.file))
    return [_row(folder, library, glibc) for library in libraries]


def _is_stale_link(tree: Tree, path: str) -> bool:
    tree.refuse_locked(path)
    destination = tree.link(path)
    # An image has no /dev/null, but every container does.
    return destination not in (None, "/dev/null") and not tree.exists(path)


def _needs_link(tree: Tree, folder: str, library: Library, glibc: Glibc) -> bool:
    path = f"{folder}/{library.name}"
    if not tree.exists(path):
        parent, name = posixpath.split(path)  # a soname may hold slashes
        return tree.is_dir(parent) and len(os.fsencode(name)) <= _LONGEST_NAME
    if tree.link(path) is None or (glibc.is_debian and library.name in _LOADER_NAMES):
        return False
    return tree.real(path) != tree.real(f"{folder}/{library.file}")


def _row(folder: LibraryFolder, library: Library, glibc: Glibc) -> Row:
    file = library.file if folder.level else library.name  # a level's folder gets no links
    return Row(
        name=library.name,
        path=f"{folder.path}/{file}",
        flags=library.flags,
        oldest_kernel=library.elf.oldest_kernel if glibc.records_oldest_kernel else 0,
        hwcap=folder.hwcap,
        level=folder.level,
        isa_level=library.elf.isa_level if glibc.records_isa_level else 0,
    )
