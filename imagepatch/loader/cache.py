"""ld.so.cache, and the ld.so.conf that it is built from."""

import posixpath
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.fs.tree import Tree
from imagepatch.loader.path import tidy

CACHE = "/etc/ld.so.cache"
CONF = "/etc/ld.so.conf"

# The records of the cache. `x` skips a byte that we don't need.
_OLD_MAGIC = b"ld.so-1.7.0"
_OLD_HEADER = struct.Struct("<12xI")  # number of entries
_OLD_ENTRY_SIZE = 12
_MAGIC = b"glibc-ld.so.cache1.1"
_HEADER = struct.Struct("<20xI8xI")  # number of entries, offset of the extension
_TABLE_START = 48
_ALIGNMENT = 8
_ENTRY = struct.Struct("<4xII4xQ")  # offset of the name, offset of the path, hwcap
_HAS_LEVEL = 1 << 62  # in hwcap
_LEVEL_INDEX = 0xFFFFFFFF  # in hwcap
_EXTENSION_MAGIC = 0xEAA42174
_EXTENSION = struct.Struct("<II")  # magic, number of sections
_SECTION = struct.Struct("<I4xII")  # tag, offset, size
_LEVELS_TAG = 1
_OFFSET_SIZE = 4

# A corrupt file must not keep us busy.
_MAX_CACHE_BYTES = 1 << 26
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
        return parse_cache(tree.read(CACHE, _MAX_CACHE_BYTES))
    except OSError as error:
        raise CacheError(f"it can't be read ({error.strerror})") from None


def parse_cache(data: bytes) -> list[Entry]:
    """In the loader's order. Raises CacheError, and nothing else."""
    try:
        return _entries(_without_old_table(data))
    except CacheError:
        raise
    except (struct.error, ValueError, IndexError):
        raise CacheError("it is cut short or corrupt") from None


def _without_old_table(data: bytes) -> bytes:
    """Before glibc 2.32, a table in an older format comes first."""
    if not data.startswith(_OLD_MAGIC):
        return data
    (count,) = _OLD_HEADER.unpack_from(data)
    old_end = _OLD_HEADER.size + count * _OLD_ENTRY_SIZE
    start = data.find(_MAGIC, old_end, old_end + _ALIGNMENT + len(_MAGIC))
    return data[start:] if start >= 0 else b""


def _entries(data: bytes) -> list[Entry]:
    if not data.startswith(_MAGIC):
        raise CacheError("it is not a loader cache")
    count, extension = _HEADER.unpack_from(data)
    table_size = count * _ENTRY.size
    table = data[_TABLE_START : _TABLE_START + table_size]
    if len(table) < table_size:
        raise CacheError("it is cut short")
    levels = _levels(data, extension) if extension else []
    entries = []
    for name, path, hwcap in _ENTRY.iter_unpack(table):
        level = levels[hwcap & _LEVEL_INDEX] if hwcap & _HAS_LEVEL else ""
        entries.append(Entry(_string(data, name), _string(data, path), level))
    return entries


def _levels(data: bytes, extension: int) -> list[str]:
    """The names of the processor levels, to which entries refer by index."""
    magic, sections = _EXTENSION.unpack_from(data, extension)
    if magic != _EXTENSION_MAGIC:
        return []
    offsets: list[int] = []
    for index in range(min(sections, _MAX_SECTIONS)):
        tag, start, size = _SECTION.unpack_from(data, extension + _EXTENSION.size + index * _SECTION.size)
        if tag == _LEVELS_TAG:
            count = min(size // _OFFSET_SIZE, _MAX_LEVELS)
            offsets += struct.unpack_from(f"<{count}I", data, start)
    return [_string(data, offset) for offset in offsets]


def _string(data: bytes, offset: int) -> str:
    end = data.index(b"\0", offset, offset + _MAX_STRING_BYTES)
    return data[offset:end].decode(errors="surrogateescape")


class ConfLine(NamedTuple):
    file: str
    number: int  # from 0
    folder: str


def read_conf(tree: Tree, file: str = CONF, seen: set[str] | None = None) -> Iterator[ConfLine]:
    """The configured folders in ldconfig's order, with includes followed."""
    if seen is None:
        seen = set()
    seen.add(file)
    for number, written in enumerate(tree.text(file).split("\n")):
        line = written.partition("#")[0].strip()
        if line.startswith("/"):
            folder = line.partition("=")[0]  # a library type may follow, as in /usr/lib=libc6
            yield ConfLine(file, number, tidy(folder))
        elif include := re.match(r"include\s+(.*)", line):
            for other in _included_files(tree, file, include[1].split()):
                if other not in seen:
                    yield from read_conf(tree, other, seen)


def _included_files(tree: Tree, file: str, patterns: list[str]) -> Iterator[str]:
    for pattern in patterns:
        for path in tree.glob(posixpath.join(posixpath.dirname(file), pattern)):
            yield tree.real(path)
