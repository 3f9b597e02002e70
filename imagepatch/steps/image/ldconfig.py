import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, key
from imagepatch.fs.file import File, read_file
from imagepatch.loader.cache import CONF, CacheError, read_cache, read_conf
from imagepatch.loader.path import matches
from imagepatch.loader.search import Search
from imagepatch.steps.image.base import FOLDERS, Image, ImageStep

LDCONFIG = ("ldconfig",)


@dataclass(frozen=True, kw_only=True)
class Ldconfig(ImageStep):
    """Change the folders of the loader's cache, and rebuild it."""

    add: tuple[str, ...] = key(FOLDERS, "Folders to put first in the cache.", ())
    remove: tuple[str, ...] = key(FOLDERS, "Folders, or files in ld.so.conf.d, to take out; globs work.", ())

    def __post_init__(self) -> None:
        if not (self.add or self.remove):
            raise Invalid("needs `add` or `remove`")
        for folder in (folder for folder in self.add if matches(folder, self.remove)):
            raise Invalid(f"both adds and removes {folder}", "keep one")

    def plan(self, image: Image) -> None:
        remove_folders(image, self.remove)
        if not self.add:
            return
        # ldconfig goes by the order of the files, so this name sorts before the usual "00-name" and "000_name".
        path = image.tree.entry(f"{CONF}.d/00-00-imagepatch-{image.patch.replace('/', '_')}.conf")
        lines = image.tree.text(path).splitlines()
        image.put(path, File("".join(f"{line}\n" for line in dict.fromkeys([*lines, *self.add])).encode()))
        if not any(line.file == path for line in read_conf(image.tree)):
            raise Drift(f"{CONF} to include {CONF}.d/*.conf", "that it doesn't", fix="use `loader_path` in this image")
        cached = {image.tree.real(folder) for folder in _cached_folders(image)}
        search = Search(image.tree, {})
        for folder in (folder for folder in self.add if image.tree.real(folder) not in cached):
            libraries = (search.read(path, "").elf for path in image.tree.glob(f"{folder}/lib*.so*"))
            if any(elf and elf.soname and elf.kind == search.kind for elf in libraries):
                image.run(LDCONFIG)


def remove_folders(image: Image, patterns: Sequence[str]) -> None:
    """Turn their lines into comments, which show what was there."""
    tree = image.tree
    for line in list(read_conf(tree)):
        if matches(line.folder, patterns) or matches(line.file, patterns):
            file = read_file(tree, line.file)
            lines = (file.data or b"").split(b"\n")
            lines[line.number] = f"# imagepatch: removed by {image.patch}: ".encode() + lines[line.number]
            image.put(tree.entry(line.file), file.holding(b"\n".join(lines)))
    search = Search(tree, {})
    always = {
        tree.real(folder) for folder in (*search.default_folders(search.kind), *(c.folder for c in read_conf(tree)))
    }
    if any(matches(folder, patterns) and tree.real(folder) not in always for folder in _cached_folders(image)):
        image.run(LDCONFIG)


def _cached_folders(image: Image) -> set[str]:
    try:
        return {posixpath.dirname(entry.path) for entry in read_cache(image.tree)}
    except CacheError:
        image.run(LDCONFIG)
        return set()
