"""What the mounts' sources hold."""

import posixpath
import stat
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.code.environments.bytecode import BYTECODE
from imagepatch.core.trees.file import File
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree

FOLDER = File(b"", stat.S_IFDIR)
Content = dict[str, File]  # by path in the image; a folder comes before what it holds


class Size(NamedTuple):
    bytes: int
    entries: int


def fits(tree: Tree, folder: str, limit: Size) -> bool:
    total = 0
    for count, path in enumerate(_entries(tree, folder)):
        if stat.S_ISREG(tree.entry_mode(path)):
            total += tree.parse(path, len)
        if total > limit.bytes or count > limit.entries:
            return False
    return True


def copy_of_folder(tree: Overlay, folder: str) -> Content:
    paths = list(_entries(tree, folder))
    tree.base.prepare(path for path in paths if stat.S_ISREG(tree.base.entry_mode(path)))
    content = {folder: FOLDER}
    for path in paths:
        mode, destination = tree.entry_mode(path), tree.link(path)
        if destination is not None:
            content[path] = File.link_to(destination)
        elif stat.S_ISDIR(mode):
            content[path] = FOLDER
        elif stat.S_ISREG(mode):
            content[path] = File(tree.read(path), stat.S_IMODE(mode))
    return content


def _entries(tree: Tree, folder: str) -> Iterator[str]:
    """Without bytecode: the copies have new dates, so it would be stale or of no use."""
    for name in sorted(tree.listing(folder) - {BYTECODE}):
        path = posixpath.join(folder, name)
        yield path
        if stat.S_ISDIR(tree.entry_mode(path)):
            yield from _entries(tree, path)
