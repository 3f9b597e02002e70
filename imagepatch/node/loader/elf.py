"""Reads what the loader reads in an ELF file. It takes small slices, so little of a large file is touched.

The layout is in the System V ABI: "ELF Header", "Program Header", "Note Section" and "Dynamic Section". The version
records are in the Linux Standard Base: "Symbol Versioning".
"""

import struct
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

I386 = 3
X86_64 = 62
ARM64 = 183

_MAGIC = b"\x7fELF"
_SHORTEST_HEADER = 52
_BITS_BY_CLASS = {1: 32, 2: 64}
_BYTE_ORDERS = {1: "<", 2: ">"}

# Named as in <elf.h>.
_ET_DYN = 3
_PT_LOAD, _PT_DYNAMIC, _PT_INTERP, _PT_NOTE, _PT_GNU_PROPERTY = 1, 2, 3, 4, 0x6474E553
_DT_NULL, _DT_NEEDED, _DT_STRTAB, _DT_SONAME, _DT_RPATH, _DT_RUNPATH = 0, 1, 5, 14, 15, 29
_DT_FLAGS_1, _DT_VERDEF, _DT_VERNEED = 0x6FFFFFFB, 0x6FFFFFFC, 0x6FFFFFFE
_DF_1_NODEFLIB = 0x800
_VER_FLG_WEAK = 2
_SHT_NOTE = 7
_NT_GNU_ABI_TAG = 1
_GNU_PROPERTY_X86_ISA_1_NEEDED = 0xC0008002

# The records, for `struct`; some differ between 32 and 64 bits. `x` skips a byte that we don't need.
_HEADER = {32: "16xHH8xIII2xHHHH", 64: "16xHH12xQQI2xHHHH"}  # see Reader.__init__
_SEGMENT = {32: "III4xI", 64: "I4xQQ8xQ"}  # see _Segment
_SECTION = {32: "II8xII", 64: "II16xQQ"}  # name, type, offset, size
_NAMES_INDEX_AT = {32: 50, 64: 62}  # in the header: which section holds the names of sections
_DYNAMIC_ENTRY = {32: "iI", 64: "qQ"}  # tag, value
_NEEDED_LIBRARY = "4xIII"  # name, distance to its first needed version, distance to the next library
_NEEDED_VERSION = "4xH2xII"  # flags, name, distance to the next
_DEFINED_VERSION = "12xII"  # distance to its name, distance to the next
_NOTE_HEADER = "II4x"  # size of the name, size of the content
_NOTE_HEADER_SIZE = 12
_ABI_NOTE = "III4x4I"  # size of the name, size of the content, type; the system, and three parts of its version
_ABI_NOTE_SIZE = 32
_GNU_NOTE_HEADER_SIZE = 16  # with the name
_PROPERTY = "III"  # type, size, first word
_PROPERTY_HEADER_SIZE = 8

# A corrupt file must not keep us busy.
_MAX_ENTRIES = 4096  # in any one table
_MAX_BYTES = 1 << 16  # in a string, or a run of notes
_MAX_NOTE_RUNS = 64


class ElfError(ValueError):
    pass


class Kind(NamedTuple):
    """A process can load only libraries of its own kind."""

    bits: int
    machine: int


class Elf(NamedTuple):
    kind: Kind
    interpreter: str | None = None
    soname: str | None = None
    needed: tuple[str, ...] = ()
    rpath: str | None = None
    runpath: str | None = None
    no_default_libs: bool = False
    version_needs: tuple[tuple[str, str], ...] = ()  # library and version; weak ones are left out
    versions: frozenset[str] = frozenset()
    # Only ldconfig asks for the rest.
    is_shared: bool = False  # not a program at a fixed address, nor a file of debugging symbols
    flags: int = 0  # e_flags
    oldest_kernel: int = 0  # a byte each for the system and the three parts of its version
    isa_level: int = 0  # 1 for x86-64-v2, and so on


class _Segment(NamedTuple):
    type: int
    offset: int  # in the file
    address: int  # in memory
    size: int  # in the file


class Reader:
    def __init__(self, data: Any) -> None:
        if len(data) == 0:
            raise ElfError("the file is empty")
        if len(data) < _SHORTEST_HEADER:
            raise ElfError("it is not an ELF file")
        magic, file_class, byte_order = struct.unpack("4sBB", data[:6])
        if magic != _MAGIC or file_class not in _BITS_BY_CLASS or byte_order not in _BYTE_ORDERS:
            raise ElfError("it is not an ELF file")
        self._data = data
        self.byte_order = _BYTE_ORDERS[byte_order]
        self._version_records_left = _MAX_ENTRIES
        self.bits = _BITS_BY_CLASS[file_class]
        (
            self.file_type,
            self.machine,
            segments_start,
            self._sections_start,
            self.flags,
            segment_size,
            segment_count,
            self._section_size,
            self._section_count,
        ) = self.unpack(_HEADER[self.bits], 0)
        self.segments = [
            _Segment._make(self.unpack(_SEGMENT[self.bits], segments_start + index * segment_size))
            for index in range(min(segment_count, _MAX_ENTRIES))
        ]

    def unpack(self, layout: str, offset: int) -> tuple[int, ...]:
        record = self.byte_order + layout
        try:
            return struct.unpack(record, self._data[offset : offset + struct.calcsize(record)])
        except struct.error:
            raise ElfError("it is cut short or corrupt") from None

    def string(self, offset: int) -> str:
        if offset < len(self._data):
            end = self._data.find(b"\0", offset, offset + _MAX_BYTES)
            if end >= 0:
                return str(self._data[offset:end], "utf-8", "surrogateescape")
        raise ElfError("a name in it is corrupt")

    def offset_of(self, address: int) -> int:
        for segment in self.segments:
            if segment.type == _PT_LOAD and segment.address <= address < segment.address + segment.size:
                return segment.offset + address - segment.address
        raise ElfError("its dynamic section points outside the file")

    def take(self, offset: int, size: int) -> bytes:
        if offset < 0 or size < 0 or offset + size > len(self._data):
            raise ElfError("it is cut short or corrupt")
        return bytes(self._data[offset : offset + size])

    def section_named(self, name: str) -> tuple[int, int] | None:
        """Its offset and size."""
        (names_index,) = self.unpack("H", _NAMES_INDEX_AT[self.bits])
        sections = list(self.sections())
        if names_index >= len(sections):
            return None
        _, _, names, _ = sections[names_index]
        return next(((offset, size) for at, _, offset, size in sections if self.string(names + at) == name), None)

    def sections(self) -> Iterator[tuple[int, ...]]:
        for index in range(min(self._section_count, _MAX_ENTRIES)):
            yield self.unpack(_SECTION[self.bits], self._sections_start + index * self._section_size)

    def spans(self, segment_type: int) -> Iterator[tuple[int, int]]:
        """The start and end of each such segment, as far as the file has it."""
        for segment in self.segments:
            if segment.type == segment_type:
                yield segment.offset, min(segment.offset + min(segment.size, _MAX_BYTES), len(self._data))

    def interpreter(self) -> str | None:
        for segment in self.segments:
            if segment.type == _PT_INTERP and segment.size:
                return self.string(segment.offset)
        return None

    def dynamic_entries(self) -> list[tuple[int, int]]:
        """Each tag with its value. A tag may come several times."""
        segments = [segment for segment in self.segments if segment.type == _PT_DYNAMIC]
        if not segments:
            return []
        layout = _DYNAMIC_ENTRY[self.bits]
        step = struct.calcsize(self.byte_order + layout)
        start = segments[0].offset
        end = start + min(segments[0].size, _MAX_ENTRIES * step)
        entries = []
        for offset in range(start, end, step):
            tag, value = self.unpack(layout, offset)
            if tag == _DT_NULL:
                break
            entries.append((tag, value))
        return entries

    def version_records(self, layout: str, offset: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The offset and the fields of each record in a chain. The last field is the distance to the next."""
        while self._version_records_left:
            self._version_records_left -= 1
            fields = self.unpack(layout, offset)
            yield offset, fields
            distance = fields[-1]
            if distance == 0:
                return
            offset += distance
        raise ElfError("its version tables are corrupt")


def parse_elf(data: Any) -> Elf:
    """`data` is bytes, or slices like them. Raises ElfError, and nothing else."""
    reader = Reader(data)
    for segment in reader.segments:
        if segment.type == _PT_LOAD and segment.size and segment.offset + segment.size > len(data):
            raise ElfError("it is cut short")
    kind = Kind(reader.bits, reader.machine)
    interpreter = reader.interpreter()
    entries = reader.dynamic_entries()
    tags = dict(entries)
    if _DT_STRTAB not in tags:
        return Elf(kind, interpreter)
    strings = reader.offset_of(tags[_DT_STRTAB])

    def string_of(tag: int) -> str | None:
        return reader.string(strings + tags[tag]) if tag in tags else None

    return Elf(
        kind=kind,
        interpreter=interpreter,
        version_needs=tuple(_version_needs(reader, tags.get(_DT_VERNEED), strings)),
        versions=frozenset(_defined_versions(reader, tags.get(_DT_VERDEF), strings)),
        soname=string_of(_DT_SONAME),
        rpath=string_of(_DT_RPATH),
        runpath=string_of(_DT_RUNPATH),
        needed=tuple(reader.string(strings + value) for tag, value in entries if tag == _DT_NEEDED),
        no_default_libs=bool(tags.get(_DT_FLAGS_1, 0) & _DF_1_NODEFLIB),
        is_shared=reader.file_type == _ET_DYN,
        flags=reader.flags,
        oldest_kernel=_oldest_kernel(reader),
        isa_level=_isa_level(reader),
    )


def _version_needs(reader: Reader, address: int | None, strings: int) -> Iterator[tuple[str, str]]:
    if address is None:
        return
    for offset, (library, to_first_version, _) in reader.version_records(_NEEDED_LIBRARY, reader.offset_of(address)):
        for _, (flags, version, _) in reader.version_records(_NEEDED_VERSION, offset + to_first_version):
            if not flags & _VER_FLG_WEAK:
                yield reader.string(strings + library), reader.string(strings + version)


def _defined_versions(reader: Reader, address: int | None, strings: int) -> Iterator[str]:
    if address is None:
        return
    for offset, (to_name, _) in reader.version_records(_DEFINED_VERSION, reader.offset_of(address)):
        (name,) = reader.unpack("I", offset + to_name)
        yield reader.string(strings + name)


def _oldest_kernel(reader: Reader) -> int:
    for offset, end in islice(reader.spans(_PT_NOTE), _MAX_NOTE_RUNS):
        while offset + _ABI_NOTE_SIZE <= end:
            name_size, content_size, note_type, system, major, minor, patch = reader.unpack(_ABI_NOTE, offset)
            if (name_size, content_size, note_type) == (4, 16, _NT_GNU_ABI_TAG):
                return int.from_bytes(bytes(part & 0xFF for part in (system, major, minor, patch)), "big")
            offset += _NOTE_HEADER_SIZE + _padded(name_size) + _padded(content_size)
    return 0


def _isa_level(reader: Reader) -> int:
    start, end = next(reader.spans(_PT_GNU_PROPERTY), (0, 0))
    offset = start + _GNU_NOTE_HEADER_SIZE
    while offset + struct.calcsize(_PROPERTY) <= end:
        property_type, size, levels = reader.unpack(_PROPERTY, offset)
        if property_type == _GNU_PROPERTY_X86_ISA_1_NEEDED and levels:
            return levels.bit_length() - 1
        offset += _PROPERTY_HEADER_SIZE + _padded(size, reader.bits // 8)
    return 0


def described_spans(data: Any) -> list[tuple[int, int]]:
    """The offset and size of the dynamic section, and then of the other segments that are parsed here."""
    segments = Reader(data).segments
    kinds = (_PT_DYNAMIC, _PT_INTERP, _PT_NOTE, _PT_GNU_PROPERTY)
    return [(segment.offset, segment.size) for kind in kinds for segment in segments if segment.type == kind]


def parse_notes(data: Any) -> list[bytes]:
    """The content of each note, from the sections too: one that is not loaded has no segment."""
    reader = Reader(data)
    runs = {(segment.offset, segment.size) for segment in reader.segments if segment.type == _PT_NOTE}
    runs |= {(offset, size) for _, section_type, offset, size in reader.sections() if section_type == _SHT_NOTE}
    notes = []
    for offset, size in sorted(runs)[:_MAX_NOTE_RUNS]:
        end = offset + min(size, _MAX_BYTES)
        while offset + _NOTE_HEADER_SIZE <= end:
            name_size, content_size = reader.unpack(_NOTE_HEADER, offset)
            content = offset + _NOTE_HEADER_SIZE + _padded(name_size)
            notes.append(bytes(data[content : min(content + content_size, end)]))
            offset = content + _padded(content_size)
    return notes


def _padded(size: int, unit: int = 4) -> int:
    """Rounded up to a multiple of the unit."""
    return (size + unit - 1) // unit * unit
