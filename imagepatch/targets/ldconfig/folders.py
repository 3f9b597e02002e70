"""The folders that ldconfig reads, in its order."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.cache import read_conf
from imagepatch.targets.ldconfig.glibc import Glibc

_HWCAP_MASK = (1 << 64) - 1


class LibraryFolder(NamedTuple):
    path: str  # as the cache spells it, links and all
    level: str = ""  # its name, if it is in `glibc-hwcaps`
    hwcap: int = 0


def library_folders(tree: Tree, glibc: Glibc) -> list[LibraryFolder]:
    """A folder with several names counts once, under the first."""
    by_real_path: dict[str, LibraryFolder] = {}

    def add(folder: LibraryFolder) -> bool:
        tree.refuse_locked(folder.path)
        if not tree.is_dir(folder.path) or tree.real(folder.path) in by_real_path:
            return False
        by_real_path[tree.real(folder.path)] = folder
        return True

    configured = [_folder_of(line.text, glibc) for line in read_conf(tree)]
    for path in (*filter(None, configured), *glibc.system_folders):
        if add(LibraryFolder(path, hwcap=_hwcap_of(path, glibc))) and glibc.reads_level_folders:
            for folder in _level_folders(tree, path):
                add(folder)

    parents = deque(folder.path for folder in by_real_path.values() if not folder.level)
    while parents:
        parent = parents.popleft()
        for name in sorted(tree.listing(parent) & glibc.hwcaps.subfolders):
            path = f"{parent}/{name}"
            if add(LibraryFolder(path, hwcap=_hwcap_of(path, glibc))):
                parents.append(path)
    return list(by_real_path.values())


def _folder_of(line: str, glibc: Glibc) -> str:
    """Doubled slashes and dots go into the cache as they are. Nothing is left of `/`."""
    if glibc.knows_library_types:
        line = line.partition("=")[0]
    return line.rstrip().rstrip("/")


def _level_folders(tree: Tree, parent: str) -> Iterator[LibraryFolder]:
    for name in sorted(tree.listing(f"{parent}/glibc-hwcaps")):
        if not name.startswith(".") and ":" not in name:
            yield LibraryFolder(f"{parent}/glibc-hwcaps/{name}", level=name)


def _hwcap_of(path: str, glibc: Glibc) -> int:
    """It goes by the last names of the path, even in a configured folder such as /opt/tool/lib/x86_64."""
    hwcap = 0
    for name in reversed(path.split("/")):
        if name not in glibc.hwcaps.bits:
            break
        hwcap += 1 << glibc.hwcaps.bits[name]
    return hwcap & _HWCAP_MASK
