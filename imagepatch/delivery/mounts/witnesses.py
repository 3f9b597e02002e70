"""Files by which a container can tell its image from another. A mount hides the file that would tell best."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree, folders_above, is_inside

# `enroot import` and `apptainer build` write these, so their times differ in each image file.
IMPORT_STAMPS = ("/etc/rc", "/.singularity.d/labels.json")
# In a wheel's .dist-info, whose RECORD is among the mounts, or at the top of a checkout.
_VERSION_FILES = ("METADATA", "pyproject.toml", ".git/HEAD", ".git/logs/HEAD")
_SITE_FOLDERS = ("site-packages", "dist-packages")  # their modules belong to others, which a job may upgrade
_CODE = (".py", ".sh", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp")
_MOST_SIBLINGS = 10


class Witness(NamedTuple):
    """A time, unlike a checksum, also changes in a file that was installed again with the same content."""

    path: str
    size: int
    mtime: int


def find_witnesses(tree: Tree, targets: Sequence[str], originals: Sequence[str]) -> list[Witness]:
    candidates = {*IMPORT_STAMPS, *originals}
    for target in targets:
        candidates.update(_near(tree, target))
    visible = {}
    for path in filter(tree.is_file, sorted(candidates)):
        real = tree.real(path)
        if not is_covered(path, targets) and not is_covered(real, targets):
            visible[path] = real
    tree.prepare(visible.values())
    return [Witness(path, tree.parse(real, len), tree.details(real).mtime) for path, real in visible.items()]


def is_covered(path: str, targets: Sequence[str]) -> bool:
    return not {path, *folders_above(path)}.isdisjoint(targets)


def _near(tree: Tree, target: str) -> Iterator[str]:
    """Only code and its version: launchers and users mount their own libraries and settings over the image's."""
    folder, own_name = posixpath.split(target)
    if posixpath.basename(folder) not in _SITE_FOLDERS and not is_inside(folder, "/etc"):
        modules = sorted(name for name in tree.names(folder) - {own_name} if name.endswith(_CODE))
        yield from (posixpath.join(folder, name) for name in modules[:_MOST_SIBLINGS])
    for above in folders_above(target):
        yield from (posixpath.join(above, name) for name in _VERSION_FILES)
