"""The `ldconfig` step."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, key
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.cache import CONF, CacheError, read_cache, read_conf
from imagepatch.node.loader.path import matches
from imagepatch.node.loader.search import Search
from imagepatch.spec.actions import RebuildLoaderCache
from imagepatch.spec.steps.image.base import FOLDERS, Image, ImageStep

# ldconfig goes by the order of the files, so this name sorts before the usual "00-name" and "000_name".
_OWN_CONF = CONF + ".d/00-00-imagepatch-{}.conf"


@dataclass(frozen=True, kw_only=True)
class Ldconfig(ImageStep):
    """Change the folders of the loader's cache, and rebuild it."""

    add: tuple[str, ...] = key(FOLDERS, "Folders to put first in the cache.", ())
    remove: tuple[str, ...] = key(FOLDERS, "Folders, or files in ld.so.conf.d, to take out; globs work.", ())

    def __post_init__(self) -> None:
        if not (self.add or self.remove):
            raise Invalid("needs `add` or `remove`")
        for folder in self.add:
            if matches(folder, self.remove):
                raise Invalid(f"both adds and removes {folder}", "keep one")

    def plan(self, image: Image) -> None:
        remove_folders(image, lambda path: matches(path, self.remove))
        if self.add:
            _add_folders(image, self.add)


def _add_folders(image: Image, folders: Sequence[str]) -> None:
    tree = image.tree

    def is_own(conf: str) -> bool:
        return "/" not in image.patch or not set(folders).isdisjoint(conf.splitlines())

    path = image.own_path(_OWN_CONF, is_own)
    lines = dict.fromkeys([*tree.text(path).splitlines(), *folders])
    image.put(path, File("".join(f"{line}\n" for line in lines).encode()))
    if not any(line.file == path for line in read_conf(tree)):
        raise Drift(f"{CONF} to include {CONF}.d/*.conf", "that it doesn't", fix="use `loader_path` in this image")
    cached = {tree.real(folder) for folder in _cached_folders(image)}
    if any(tree.real(folder) not in cached and _has_libraries(tree, folder) for folder in folders):
        image.request(RebuildLoaderCache())


def _has_libraries(tree: Tree, folder: str) -> bool:
    """Whether ldconfig would find anything there for the cache."""
    search = Search(tree, {})
    libraries = (search.read(path, "").elf for path in tree.glob(f"{folder}/lib*.so*"))
    return any(elf and elf.soname and elf.kind == search.kind for elf in libraries)


def remove_folders(image: Image, is_unwanted: Callable[[str], bool]) -> None:
    """Turn their lines into comments, which show what was there. A whole conf file may be unwanted too."""
    tree = image.tree
    for line in list(read_conf(tree)):
        if is_unwanted(line.folder) or is_unwanted(line.file):
            file = read_file(tree, line.file)
            lines = (file.data or b"").split(b"\n")
            lines[line.number] = f"# imagepatch: removed by {image.patch}: ".encode() + lines[line.number]
            image.put(line.file, file.holding(b"\n".join(lines)))
    search = Search(tree, {})
    configured = [*search.default_folders(search.kind), *(line.folder for line in read_conf(tree))]
    staying = {tree.real(folder) for folder in configured}
    if any(is_unwanted(folder) and tree.real(folder) not in staying for folder in _cached_folders(image)):
        image.request(RebuildLoaderCache())


def _cached_folders(image: Image) -> set[str]:
    """A damaged cache has none, and is rebuilt."""
    try:
        return {posixpath.dirname(entry.path) for entry in read_cache(image.tree)}
    except CacheError:
        image.request(RebuildLoaderCache())
        return set()
