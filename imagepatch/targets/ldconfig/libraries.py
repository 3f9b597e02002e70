"""Which files of a folder are libraries to ldconfig, and which of them serves each name.

It follows `search_dir` in glibc's elf/ldconfig.c.
"""

import os
import re
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.elf import Elf
from imagepatch.targets.ldconfig.folders import LibraryFolder
from imagepatch.targets.ldconfig.glibc import Glibc, read_elf
from imagepatch.targets.ldconfig.machines import GLIBC, PLAIN_ELF
from imagepatch.targets.ldconfig.order import compare_names

_LIBRARY_NAME = re.compile(r"(lib|ld-).*\.so", re.DOTALL)
_OTHER_LOADERS = ("ld.so.", "ld64.so.")
_PRELINK_LEFTOVER = re.compile(r"\.#prelink#(\..{6})?\Z")
_PACKAGE_LEFTOVER = re.compile(r";|\.dpkg-(new|tmp)\Z")


class Library(NamedTuple):
    file: str  # its name in the folder
    name: str  # by which the loader is asked for it
    is_alias: bool  # a link that is entered under its own name, and never linked to
    flags: int
    elf: Elf


def candidates(tree: Tree, folder: LibraryFolder, glibc: Glibc) -> list[str]:
    """The names that ldconfig looks at. Where it would go by the order on the disk, we go by that of the names."""
    names = []
    for name in sorted(tree.listing(folder.path), key=os.fsencode):
        if _PRELINK_LEFTOVER.search(name) or (glibc.skips_package_leftovers and _PACKAGE_LEFTOVER.search(name)):
            continue
        is_loader = glibc.knows_every_loader_name and name.startswith(_OTHER_LOADERS)
        is_link_for_level = folder.level and tree.link(f"{folder.path}/{name}")  # whatever its name
        if _LIBRARY_NAME.match(name) or is_loader or is_link_for_level:
            names.append(name)
    return names


def best_libraries(tree: Tree, folder: str, files: list[str], glibc: Glibc) -> list[Library]:
    """One for each name."""
    best: dict[str, Library] = {}
    for file in files:
        library = _read_library(tree, folder, file, glibc)
        if library is None:
            continue
        if library.name not in best or _beats(library, best[library.name], glibc):
            best[library.name] = library
    return list(best.values())


def _read_library(tree: Tree, folder: str, file: str, glibc: Glibc) -> Library | None:
    path = f"{folder}/{file}"
    elf = read_elf(tree, path)
    if elf is None or not elf.is_shared:
        return None
    flags = glibc.machine.flags_of(elf)
    if flags is None:
        return None
    if flags == PLAIN_ELF and not glibc.knows_library_types:
        flags = GLIBC
    soname = file if elf.soname is None else elf.soname
    # Any link but the soname's own, or libfoo.so for libfoo.so.1, counts as one more copy of the library.
    is_for_linker = file.endswith(".so") and soname.startswith(file)
    is_alias = tree.link(path) is not None and (file == soname or is_for_linker)
    return Library(file=file, name=file if is_alias else soname, is_alias=is_alias, flags=flags, elf=elf)


def _beats(library: Library, other: Library, glibc: Glibc) -> bool:
    if library.is_alias != other.is_alias:
        return other.is_alias
    return compare_names(other.file, library.file, glibc.machine) < 0
