"""A mount follows links, so it may reach an environment that shares a file with the patched one."""

import posixpath
from collections.abc import Collection, Iterator
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree, is_inside


class ImportRoots(NamedTuple):
    patched: Collection[str]
    ruled_out: Collection[str]
    others: Collection[str]  # of environments that the spec doesn't name

    def is_patched_path(self, path: str) -> bool:
        return any(is_inside(path, root) for root in self.patched)

    def is_in_package(self, folder: str) -> bool:
        return any(is_inside(folder, root) and folder != root for root in self.patched)


def other_names(tree: Tree, path: str, roots: Collection[str]) -> Iterator[str]:
    """The paths in these import roots that lead to the same file as `path`, whether or not it exists yet."""
    parts = path.split("/")
    for root in sorted(roots):
        for start in range(1, len(parts)):
            name = posixpath.join(root, *parts[start:])
            if name != path and tree.exists(posixpath.join(root, parts[start])) and tree.real(name) == tree.real(path):
                yield name
