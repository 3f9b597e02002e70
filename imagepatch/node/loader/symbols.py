"""Reads the symbols that an ELF file defines and needs. Tables are taken whole, since some have 100,000 entries.

See "Symbol Table" and "Hash Table" in the System V ABI, and "Symbol Versioning" in the Linux Standard Base.
"""

import sys
from array import array
from collections.abc import KeysView
from typing import Any, NamedTuple

from imagepatch.node.loader.elf import ElfError, Reader

# Named as in <elf.h>.
_DT_PLTRELSZ, _DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_RELA, _DT_RELASZ, _DT_STRSZ, _DT_JMPREL = 2, 4, 5, 6, 7, 8, 10, 23
_DT_GNU_HASH, _DT_VERSYM, _DT_VERDEF, _DT_VERNEED = 0x6FFFFEF5, 0x6FFFFFF0, 0x6FFFFFFC, 0x6FFFFFFE
_STB_LOCAL, _STB_GLOBAL = 0, 1
_SYMBOL_SIZE = _RELOCATION_SIZE = 24
_GNU_HASH_HEADER = "IIII"  # buckets, the first symbol that is hashed, words of the Bloom filter, its shift
_NEEDED_LIBRARY = "4xIII"  # name, distance to its first needed version, distance to the next library
_NEEDED_VERSION = "6xHII"  # index, name, distance to the next
_DEFINED_VERSION = "4xH6xII"  # index, distance to its name, distance to the next
_HIDDEN = 0x8000  # in a version's index: it is not the default one
_FIRST_NAMED_VERSION = 2
_LARGEST_TABLE = 1 << 27


class Reference(NamedTuple):
    """A symbol that a file needs. `library` is the one that had its version when the file was linked."""

    name: str
    version: str = ""
    library: str = ""

    def __str__(self) -> str:
        return f"{self.name}, version {self.version}" if self.version else self.name


class Tables(NamedTuple):
    """As the file has them."""

    symbols: bytes = b""
    strings: bytes = b""
    version_indexes: bytes = b""
    versions: dict[int, tuple[str, str]] = {}  # noqa: RUF012 - by index: its name, and for a needed one its library
    first_hashed: int = 0  # undefined symbols come before that


class Definitions:
    def __init__(self, tables: Tables) -> None:
        self._versions = {index: name for index, (name, _) in tables.versions.items()}
        self._indexes: dict[str, int] = {}
        self._further: dict[str, list[int]] = {}  # for a name that has several versions
        strings = tables.strings.decode("latin-1")
        for offset, kind, section, index in _rows(tables, tables.first_hashed, None):
            if section and kind >> 4 != _STB_LOCAL:
                name = strings[offset : strings.find("\0", offset)]
                if self._indexes.setdefault(name, index) != index:
                    self._further.setdefault(name, []).append(index)

    @property
    def names(self) -> KeysView[str]:
        return self._indexes.keys()

    def supplies(self, reference: Reference) -> bool:
        """A definition without a version suits any reference, and a reference without one takes the default."""
        if reference.name not in self._indexes:
            return False
        indexes = [self._indexes[reference.name], *self._further.get(reference.name, ())]
        if not reference.version:
            return any(not index & _HIDDEN or index & ~_HIDDEN <= _FIRST_NAMED_VERSION for index in indexes)
        named = [self._versions.get(index & ~_HIDDEN) for index in indexes]
        return reference.version in named or any(index < _FIRST_NAMED_VERSION for index in indexes)


def parse_tables(data: Any) -> Tables:
    """Empty for a file that has none, or is not of a kind that we support. Raises ElfError, and nothing else."""
    reader = Reader(data)
    tags = dict(reader.dynamic_entries())
    if not _is_supported(reader) or not {_DT_SYMTAB, _DT_STRTAB, _DT_STRSZ} <= tags.keys():
        return Tables()
    first_hashed, count = _symbol_counts(reader, tags)
    strings = reader.offset_of(tags[_DT_STRTAB])

    def table(tag: int, size: int) -> bytes:
        if size > _LARGEST_TABLE:
            raise ElfError("its symbol tables are corrupt")
        return reader.take(reader.offset_of(tags[tag]), size) if tag in tags else b""

    return Tables(
        symbols=table(_DT_SYMTAB, count * _SYMBOL_SIZE),
        strings=table(_DT_STRTAB, tags[_DT_STRSZ]),
        version_indexes=table(_DT_VERSYM, count * 2),
        versions=_versions(reader, tags, strings),
        first_hashed=first_hashed,
    )


def references_in(tables: Tables) -> dict[Reference, int]:
    """Each with its index. Weak ones are left out, since they may stay undefined."""
    references = {}
    for number, (offset, kind, section, index) in enumerate(_rows(tables, 0, tables.first_hashed or None)):
        if not section and kind >> 4 == _STB_GLOBAL:
            name = tables.strings[offset : tables.strings.find(b"\0", offset)].decode("latin-1")
            version = tables.versions.get(index & ~_HIDDEN) if index & ~_HIDDEN >= _FIRST_NAMED_VERSION else None
            references[Reference(name, *(version or ()))] = number
    return references


def parse_relocated(data: Any) -> set[int]:
    """The indexes of the symbols that the loader looks up. A linker may leave others in the table."""
    reader = Reader(data)
    return _relocated(reader, dict(reader.dynamic_entries()))


def _is_supported(reader: Reader) -> bool:
    return reader.bits == 64 and reader.byte_order == "<" and sys.byteorder == "little"


def _rows(tables: Tables, start: int, end: int | None) -> "zip[tuple[int, int, int, int]]":
    """Of some symbols: the offset of the name, the binding and type, the section, and the index of the version."""
    symbols = memoryview(tables.symbols)
    names = symbols.cast("I")[::6][start:end]
    indexes = memoryview(tables.version_indexes).cast("H")[start:end] if tables.version_indexes else bytes(len(names))
    return zip(names, symbols[4::_SYMBOL_SIZE][start:end], symbols.cast("H")[3::12][start:end], indexes, strict=True)


def _symbol_counts(reader: Reader, tags: dict[int, int]) -> tuple[int, int]:
    """The index of the first hashed symbol, if those come last, and the number of all. Only a hash table tells."""
    if _DT_GNU_HASH not in tags:
        return 0, reader.unpack("4xI", reader.offset_of(tags[_DT_HASH]))[0] if _DT_HASH in tags else 0
    start = reader.offset_of(tags[_DT_GNU_HASH])
    bucket_count, first_hashed, bloom_words, _ = reader.unpack(_GNU_HASH_HEADER, start)
    buckets = start + 16 + 8 * bloom_words
    last = max(array("I", reader.take(buckets, 4 * bucket_count)), default=0)
    if last < first_hashed or not last:  # it defines nothing, and then the table says nothing
        return 0, max(_relocated(reader, tags), default=0) + 1
    chains = buckets + 4 * bucket_count
    while not reader.unpack("I", chains + 4 * (last - first_hashed))[0] & 1:
        last += 1
    return first_hashed, last + 1


def _relocated(reader: Reader, tags: dict[int, int]) -> set[int]:
    indexes: set[int] = set()
    for address, size in ((_DT_RELA, _DT_RELASZ), (_DT_JMPREL, _DT_PLTRELSZ)):
        length = tags.get(size, 0) // _RELOCATION_SIZE * _RELOCATION_SIZE
        if address in tags and length:
            indexes.update(memoryview(reader.take(reader.offset_of(tags[address]), length)).cast("I")[3::6])
    return indexes


def _versions(reader: Reader, tags: dict[int, int], strings: int) -> dict[int, tuple[str, str]]:
    versions = {}
    if _DT_VERDEF in tags:
        for offset, (index, to_name, _) in reader.version_records(_DEFINED_VERSION, reader.offset_of(tags[_DT_VERDEF])):
            versions[index] = reader.string(strings + reader.unpack("I", offset + to_name)[0]), ""
    if _DT_VERNEED in tags:
        libraries = reader.version_records(_NEEDED_LIBRARY, reader.offset_of(tags[_DT_VERNEED]))
        for offset, (library, to_first, _) in libraries:
            for _, (index, name, _) in reader.version_records(_NEEDED_VERSION, offset + to_first):
                versions[index & ~_HIDDEN] = reader.string(strings + name), reader.string(strings + library)
    return versions
