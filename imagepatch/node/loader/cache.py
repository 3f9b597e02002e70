"""ld.so.cache, and the ld.so.conf that it is built from.

The cache has no written spec. Its records are in glibc's sysdeps/generic/dl-cache.h, and elf/ldconfig.c reads the conf.
"""

import posixpath
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.path import tidy

CACHE = "/etc/ld.so.cache"
CONF = "/etc/ld.so.conf"

# The records of the cache. `x` is a byte that is always zero.
OLD_MAGIC = b"ld.so-1.7.0"
OLD_HEADER = struct.Struct("<11sxI")  # magic, number of entries
OLD_ENTRY = struct.Struct("<III")  # flags, offset of the name, offset of the path
MAGIC = b"glibc-ld.so.cache1.1"
HEADER = struct.Struct("<20sIIB3xI12x")  # magic, entries, size of the strings, byte order, offset of the extension
ENTRY = struct.Struct("<IIIIQ")  # as in OLD_ENTRY, then the oldest kernel and hwcap
HAS_LEVEL = 1 << 62  # in hwcap
EXTENSION_MAGIC = 0xEAA42174
EXTENSION = struct.Struct("<II")  # magic, number of sections
SECTION = struct.Struct("<I4xII")  # tag, offset, size
GENERATOR_TAG, LEVELS_TAG = 0, 1
_ALIGNMENT = 8
_LEVEL_INDEX = 0xFFFFFFFF  # in hwcap
_OFFSET_SIZE = 4

# A corrupt file must not keep us busy.
MAX_CACHE_BYTES = 1 << 26
_MAX_STRING_BYTES = 4096
_MAX_SECTIONS = 16
_MAX_LEVELS = 64


class CacheError(ValueError):
    pass


class Entry(NamedTuple):
    name: str
    path: str
    hwcaps: str = ""  # the processor level that this copy needs, such as x86-64-v3


def read_cache(tree: Tree) -> list[Entry]:
    """Empty if there is none. Raises CacheError."""
    if not tree.is_file(CACHE):
        return []
    try:
        return parse_cache(tree.read(CACHE, MAX_CACHE_BYTES))
    except OSError as error:
        raise CacheError(f"it can't be read ({error.strerror})") from None


def parse_cache(data: bytes) -> list[Entry]:
    """In the loader's order. Raises CacheError, and nothing else."""
    try:
        return _entries(data)
    except CacheError:
        raise
    except (struct.error, ValueError, IndexError):
        raise CacheError("it is cut short or corrupt") from None


def header_offset(data: bytes) -> int:
    """Before glibc 2.32, a table in an older format comes first."""
    start = 0
    if data.startswith(OLD_MAGIC):
        _, count = OLD_HEADER.unpack_from(data)
        old_end = OLD_HEADER.size + count * OLD_ENTRY.size
        start = data.find(MAGIC, old_end, old_end + _ALIGNMENT + len(MAGIC))
    if start < 0 or not data.startswith(MAGIC, start):
        raise CacheError("it is not a loader cache")
    return start


def extension_sections(data: bytes, extension: int) -> dict[int, bytes]:
    """The content for each tag. Unlike those of strings, these offsets count from the start of the file."""
    if not extension:
        return {}
    magic, count = EXTENSION.unpack_from(data, extension)
    if magic != EXTENSION_MAGIC:
        return {}
    sections = {}
    for index in range(min(count, _MAX_SECTIONS)):
        tag, start, size = SECTION.unpack_from(data, extension + EXTENSION.size + index * SECTION.size)
        sections[tag] = data[start : start + size]
    return sections


def _entries(whole: bytes) -> list[Entry]:
    data = whole[header_offset(whole) :]
    _, count, _, _, extension = HEADER.unpack_from(data)
    table_size = count * ENTRY.size
    table = data[HEADER.size : HEADER.size + table_size]
    if len(table) < table_size:
        raise CacheError("it is cut short")
    levels = _levels(data, extension_sections(whole, extension).get(LEVELS_TAG, b""))
    entries = []
    for _, name, path, _, hwcap in ENTRY.iter_unpack(table):
        level = levels[hwcap & _LEVEL_INDEX] if hwcap & HAS_LEVEL else ""
        entries.append(Entry(_string(data, name), _string(data, path), level))
    return entries


def _levels(data: bytes, section: bytes) -> list[str]:
    """The names of the processor levels, to which entries refer by index."""
    count = min(len(section) // _OFFSET_SIZE, _MAX_LEVELS)
    return [_string(data, offset) for offset in struct.unpack_from(f"<{count}I", section)]


def _string(data: bytes, offset: int) -> str:
    end = data.index(b"\0", offset, offset + _MAX_STRING_BYTES)
    return data[offset:end].decode(errors="surrogateescape")


class ConfLine(NamedTuple):
    file: str
    number: int  # from 0
    folder: str
    text: str  # as it is written, without its comment


def read_conf(tree: Tree, file: str = CONF, seen: set[str] | None = None) -> Iterator[ConfLine]:
    """The configured folders in ldconfig's order, with includes followed."""
    if seen is None:
        seen = set()
    seen.add(file)
    for number, written in enumerate(tree.text(file).split("\n")):
        line = written.partition("#")[0].strip()
        if line.startswith("/"):
            folder = line.partition("=")[0]  # a library type may follow, as in /usr/lib=libc6
            yield ConfLine(file, number, tidy(folder), line)
        elif include := re.match(r"include\s+(.*)", line):
            for other in _included_files(tree, file, include[1].split()):
                if other not in seen:
                    yield from read_conf(tree, other, seen)


def _included_files(tree: Tree, file: str, patterns: list[str]) -> Iterator[str]:
    for pattern in patterns:
        for path in tree.glob(posixpath.join(posixpath.dirname(file), pattern)):
            yield tree.real(path)
