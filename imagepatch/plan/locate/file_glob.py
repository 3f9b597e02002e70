"""The files that a glob in `file` stands for."""

import fnmatch
import posixpath
from collections.abc import Iterator, Sequence

from imagepatch.code.environments.modules import Modules
from imagepatch.code.environments.patterns import fixed_folder, is_glob
from imagepatch.core.text import byte_order_mark
from imagepatch.core.trees.tree import Tree

_SNIFFED_BYTES = 8000  # in which git, too, looks for a zero byte


def matching_files(modules: Modules, glob: str) -> list[str]:
    """The text files that it matches, in order, in the first import root that has any."""
    tree = modules.tree
    for root in _roots_for(modules, glob):
        paths = sorted({modules.canonical(path) for path in _matches(tree, root, glob.strip("/").split("/"))})
        # A link follows the file that it leads to.
        plain = {path for path in paths if tree.real(path) == path}
        paths = [path for path in paths if not tree.link(path) or tree.real(path) not in plain]
        tree.prepare([tree.real(path) for path in paths])
        if found := [path for path in paths if _is_text(tree.read(path, _SNIFFED_BYTES))]:
            return found
    return []


def _roots_for(modules: Modules, glob: str) -> list[str]:
    if glob.startswith("/"):
        return ["/"]
    if folder := fixed_folder(glob):
        root = modules.root_for([f"{folder}/."])
        return [root] if root else []
    return [root for root in modules.roots if root not in modules.environment.standard_library]


def _matches(tree: Tree, path: str, parts: Sequence[str]) -> Iterator[str]:
    """As in bash with globstar: `**` is any number of folders, and follows no link."""
    if not parts:
        tree.refuse_locked(path)
        if tree.is_file(path):
            yield path
        return
    part, *rest = parts
    if part == "**":
        yield from _matches(tree, path, rest or ["*"])
    for name in _names(tree, path, part):
        child = posixpath.join(path, name)
        if part != "**":
            yield from _matches(tree, child, rest)
        elif tree.is_dir(child) and not tree.link(child):
            yield from _matches(tree, child, parts)


def _names(tree: Tree, folder: str, part: str) -> list[str]:
    if not is_glob(part):
        return [part]
    names = fnmatch.filter(tree.listing(folder), part)
    return [name for name in names if name != "__pycache__" and (part.startswith(".") or not name.startswith("."))]


def _is_text(start: bytes) -> bool:
    """`*.cu*` matches a .cubin too, which a change of text would break."""
    return b"\0" not in start or bool(byte_order_mark(start))
