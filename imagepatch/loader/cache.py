"""ld.so.cache, and the ld.so.conf that it is built from."""

import posixpath
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.fs.tree import Tree
from imagepatch.loader.path import tidy

CACHE, CONF = "/etc/ld.so.cache", "/etc/ld.so.conf"
_OLD_MAGIC, _MAGIC, _EXTENSION_MAGIC = b"ld.so-1.7.0", b"glibc-ld.so.cache1.1", 0xEAA42174
_HAS_HWCAPS = 1 << 62


class CacheError(ValueError):
    pass


class Entry(NamedTuple):
    name: str
    path: str
    hwcaps: str = ""  # such as x86-64-v3


def parse_cache(data: bytes) -> list[Entry]:
    """In the loader's order. Raises CacheError, and nothing else."""
    try:
        if data.startswith(_OLD_MAGIC):  # before glibc 2.32, an older table comes first
            end = 16 + 12 * struct.unpack_from("<I", data, 12)[0]
            start = data.find(_MAGIC, end, end + 8 + len(_MAGIC))
            data = data[start:] if start >= 0 else b""
        if not data.startswith(_MAGIC):
            raise CacheError("it is not a loader cache")

        def string(offset: int) -> str:
            return data[offset : data.index(b"\0", offset, offset + 4096)].decode(errors="surrogateescape")

        count, _, _, extension = struct.unpack_from("<IIII", data, 20)
        table = data[48 : 48 + 24 * count]
        if len(table) < 24 * count:
            raise CacheError("it is cut short")
        levels = [*map(string, _hwcaps_offsets(data, extension))]
        return [
            Entry(string(name), string(path), levels[hwcap & 0xFFFFFFFF] if hwcap & _HAS_HWCAPS else "")
            for _, name, path, _, hwcap in struct.iter_unpack("<iIIIQ", table)
        ]
    except CacheError:
        raise
    except (struct.error, ValueError, IndexError):
        raise CacheError("it is cut short or corrupt") from None


def _hwcaps_offsets(data: bytes, extension: int) -> Iterator[int]:
    magic, sections = struct.unpack_from("<II", data, extension) if extension else (0, 0)
    for index in range(min(sections, 16) if magic == _EXTENSION_MAGIC else 0):
        tag, _, offset, size = struct.unpack_from("<IIII", data, extension + 8 + 16 * index)
        if tag == 1:
            yield from struct.unpack_from(f"<{min(size // 4, 64)}I", data, offset)


def read_cache(tree: Tree) -> list[Entry]:
    """Empty if there is none. Raises CacheError."""
    try:
        return parse_cache(tree.read(CACHE, 1 << 26)) if tree.is_file(CACHE) else []
    except OSError as error:
        raise CacheError(f"it can't be read ({error.strerror})") from None


class ConfLine(NamedTuple):
    file: str
    number: int  # from 0
    folder: str


def read_conf(tree: Tree, file: str = CONF, seen: set[str] | None = None) -> Iterator[ConfLine]:
    """The configured folders in ldconfig's order, with includes followed."""
    seen = set() if seen is None else seen
    seen.add(file)
    for number, written in enumerate(tree.text(file).split("\n")):
        line = written.partition("#")[0].strip()
        if include := re.match(r"include\s+(.*)", line):
            for pattern in include[1].split():
                for other in tree.glob(posixpath.join(posixpath.dirname(file), pattern)):
                    if (real := tree.real(other)) not in seen:
                        yield from read_conf(tree, real, seen)
        elif line.startswith("/"):
            yield ConfLine(file, number, tidy(line.partition("=")[0]))
