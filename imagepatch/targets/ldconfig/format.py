"""The bytes of ld.so.cache, in each format that glibc writes.

It follows `save_cache` in glibc's elf/cache.c.
"""

import os
import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader import cache

_LITTLE_ENDIAN = 2
_ISA_LEVEL_SHIFT = 32  # in hwcap
_EXTENSION_ALIGNMENT = 4


class Format(NamedTuple):
    generator: bytes | None  # names the program that wrote it; None where the cache has no extension
    has_old_table: bool = False
    byte_order: int = _LITTLE_ENDIAN  # an older ldconfig leaves it 0


class Row(NamedTuple):
    """One entry of the cache."""

    name: str
    path: str
    flags: int
    oldest_kernel: int = 0
    hwcap: int = 0  # a bit for each folder such as `haswell` or `tls` at the end of the path
    level: str = ""  # the folder in `glibc-hwcaps`
    isa_level: int = 0


class _Strings(NamedTuple):
    data: bytes
    of_rows: list[tuple[int, int]]  # where each row's name and path start
    of_levels: list[int]


def existing_format(tree: Tree) -> Format | None:
    """None if there is no cache, or it is damaged."""
    if not tree.is_file(cache.CACHE):
        return None
    data = tree.read(cache.CACHE, cache.MAX_CACHE_BYTES)
    try:
        cache.parse_cache(data)
    except cache.CacheError:
        return None
    start = cache.header_offset(data)
    _, _, _, byte_order, extension = cache.HEADER.unpack_from(data, start)
    if byte_order not in (0, _LITTLE_ENDIAN):
        return None
    generator = cache.extension_sections(data, extension).get(cache.GENERATOR_TAG)
    return Format(generator=generator, has_old_table=start > 0, byte_order=byte_order)


def encode_cache(rows: Sequence[Row], format: Format, levels_seen: Iterable[str]) -> bytes:
    """`rows` are sorted. ldconfig stores the name of every level that it has seen, even of an empty folder."""
    levels = sorted({row.level for row in rows if row.level}, key=os.fsencode)
    strings_start = cache.HEADER.size + len(rows) * cache.ENTRY.size
    if format.generator is None:
        strings = _plain_strings(rows, strings_start)
    else:
        strings = _merged_strings(rows, levels, levels_seen, strings_start)

    table = b"".join(
        cache.ENTRY.pack(row.flags, name, path, row.oldest_kernel, _hwcap_field(row, levels))
        for row, (name, path) in zip(rows, strings.of_rows, strict=True)
    )
    old_table = _old_table(rows, strings) if format.has_old_table else b""

    extension_start, extension = 0, b""
    if format.generator is not None:
        end = len(old_table) + strings_start + len(strings.data)
        padding = bytes(-end % _EXTENSION_ALIGNMENT)
        extension_start = end + len(padding)
        extension = padding + _extension(extension_start, format.generator, strings.of_levels)
    header = cache.HEADER.pack(cache.MAGIC, len(rows), len(strings.data), format.byte_order, extension_start)
    return old_table + header + table + strings.data + extension


def _hwcap_field(row: Row, levels: list[str]) -> int:
    if not row.level:
        return row.hwcap
    return cache.HAS_LEVEL | row.isa_level << _ISA_LEVEL_SHIFT | levels.index(row.level)


def _plain_strings(rows: Sequence[Row], start: int) -> _Strings:
    data = bytearray()

    def add(string: str) -> int:
        offset = start + len(data)
        data.extend(os.fsencode(string) + b"\0")
        return offset

    of_rows = [(add(row.name), add(row.path)) for row in rows]
    return _Strings(bytes(data), of_rows, [])


def _merged_strings(rows: Sequence[Row], levels: list[str], levels_seen: Iterable[str], start: int) -> _Strings:
    """A string that is the end of another takes no room. Sorted from their ends, it comes right after that one."""
    strings = {*levels_seen, *(row.name for row in rows), *(row.path for row in rows)}
    data = bytearray()
    offsets = {}
    for string in sorted(strings, key=lambda string: os.fsencode(string)[::-1], reverse=True):
        stored = os.fsencode(string) + b"\0"
        if not data.endswith(stored):
            data.extend(stored)
        offsets[string] = start + len(data) - len(stored)
    of_rows = [(offsets[row.name], offsets[row.path]) for row in rows]
    return _Strings(bytes(data), of_rows, [offsets[level] for level in levels])


def _old_table(rows: Sequence[Row], strings: _Strings) -> bytes:
    entries = [
        cache.OLD_ENTRY.pack(row.flags, name, path)
        for row, (name, path) in zip(rows, strings.of_rows, strict=True)
        if not row.hwcap
    ]
    if len(entries) % 2:  # an even number keeps the new header aligned
        entries.append(entries[-1])
    return cache.OLD_HEADER.pack(cache.OLD_MAGIC, len(entries)) + b"".join(entries)


def _extension(start: int, generator: bytes, level_offsets: list[int]) -> bytes:
    levels = struct.pack(f"<{len(level_offsets)}I", *level_offsets)
    count = 2 if levels else 1
    levels_start = start + cache.EXTENSION.size + count * cache.SECTION.size
    directory = cache.EXTENSION.pack(cache.EXTENSION_MAGIC, count)
    directory += cache.SECTION.pack(cache.GENERATOR_TAG, levels_start + len(levels), len(generator))
    if levels:
        directory += cache.SECTION.pack(cache.LEVELS_TAG, levels_start, len(levels))
    return directory + levels + generator
