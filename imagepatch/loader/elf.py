"""Reads what the loader reads in an ELF file. `struct` on a mapped file touches only a few pages of it."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

X86_64, ARM64 = 62, 183
_LOAD, _DYNAMIC, _INTERP, _NOTE = 1, 2, 3, 4
_NEEDED, _STRTAB, _SONAME, _RPATH, _RUNPATH = 1, 5, 14, 15, 29
_FLAGS_1, _VERDEF, _VERNEED = 0x6FFFFFFB, 0x6FFFFFFC, 0x6FFFFFFE
_NO_DEFAULT_LIBS, _WEAK_VERSION, _NOTE_SECTION = 0x800, 2, 7
_MOST = 4096  # entries in any one table, and bytes in a string; a corrupt file must not keep us busy


class ElfError(ValueError):
    pass


class Elf(NamedTuple):
    kind: tuple[int, int]  # bits, and machine
    interpreter: str | None = None
    soname: str | None = None
    needed: tuple[str, ...] = ()
    rpath: str | None = None
    runpath: str | None = None
    no_default_libs: bool = False
    version_needs: tuple[tuple[str, str], ...] = ()  # library and version; weak ones are left out
    versions: frozenset[str] = frozenset()


class _Reader:
    def __init__(self, data: Any) -> None:
        if data[:4] != b"\x7fELF" or len(data) < 52 or data[4] not in (1, 2) or data[5] not in (1, 2):
            raise ElfError("the file is empty" if not len(data) else "it is not an ELF file")
        self.data, self.wide, self.order = data, data[4] == 2, "<" if data[5] == 1 else ">"
        header = self.unpack("HHIQQQIHHHHH" if self.wide else "HHIIIIIHHHHH", 16)
        self.machine, self.sections = header[1], (header[5], header[10], header[11])
        self.segments = []  # type, offset, address, size
        for index in range(min(header[9], _MOST)):
            fields = self.unpack("IIQQQQ" if self.wide else "IIIII", header[4] + index * header[8])
            self.segments.append((fields[0], *fields[2:4], fields[5]) if self.wide else (*fields[:3], fields[4]))

    def unpack(self, layout: str, offset: int) -> tuple[int, ...]:
        try:
            return struct.unpack_from(self.order + layout, self.data, offset)
        except (struct.error, OverflowError):
            raise ElfError("it is cut short or corrupt") from None

    def string(self, offset: int) -> str:
        end = self.data.find(b"\0", offset, offset + 16 * _MOST) if offset < len(self.data) else -1
        if end < 0:
            raise ElfError("a name in it is corrupt")
        return bytes(self.data[offset:end]).decode(errors="surrogateescape")

    def offset_of(self, address: int) -> int:
        for kind, offset, start, size in self.segments:
            if kind == _LOAD and start <= address < start + size:
                return offset + address - start
        raise ElfError("its dynamic section points outside the file")

    def dynamic(self) -> Iterator[tuple[int, ...]]:
        step = 16 if self.wide else 8
        for _, offset, _, size in [segment for segment in self.segments if segment[0] == _DYNAMIC][:1]:
            for at in range(offset, offset + min(size, _MOST * step), step):
                if not (entry := self.unpack("qQ" if self.wide else "iI", at))[0]:
                    return
                yield entry

    def chain(self, layout: str, offset: int, budget: Iterator[int]) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Records whose last field is the distance to the next."""
        for _ in budget:
            fields = self.unpack(layout, offset)
            yield offset, fields
            if not fields[-1]:
                return
            offset += fields[-1]
        raise ElfError("its version tables are corrupt")


def parse_elf(data: Any) -> Elf:
    """`data` is bytes or a mapped file. Raises ElfError, and nothing else."""
    reader = _Reader(data)
    kind = (64 if reader.wide else 32, reader.machine)
    if any(type_ == _LOAD and size and offset + size > len(data) for type_, offset, _, size in reader.segments):
        raise ElfError("it is cut short")
    interpreter = next((reader.string(at) for type_, at, _, size in reader.segments if type_ == _INTERP and size), None)
    entries = list(reader.dynamic())
    tags = {entry[0]: entry[1] for entry in entries}
    if _STRTAB not in tags:
        return Elf(kind, interpreter)
    strings, budget = reader.offset_of(tags[_STRTAB]), iter(range(_MOST))
    needs, versions = [], set()
    if _VERNEED in tags:
        for at, (_, _, file, first, _) in reader.chain("HHIII", reader.offset_of(tags[_VERNEED]), budget):
            for _, (_, flags, _, name, _) in reader.chain("IHHII", at + first, budget):
                if not flags & _WEAK_VERSION:
                    needs.append((reader.string(strings + file), reader.string(strings + name)))
    if _VERDEF in tags:
        for at, fields in reader.chain("HHHHIII", reader.offset_of(tags[_VERDEF]), budget):
            versions.add(reader.string(strings + reader.unpack("I", at + fields[5])[0]))
    soname, rpath, runpath = (
        reader.string(strings + tags[tag]) if tag in tags else None for tag in (_SONAME, _RPATH, _RUNPATH)
    )
    needed = tuple(reader.string(strings + value) for tag, value in entries if tag == _NEEDED)
    no_defaults = bool(tags.get(_FLAGS_1, 0) & _NO_DEFAULT_LIBS)
    return Elf(kind, interpreter, soname, needed, rpath, runpath, no_defaults, tuple(needs), frozenset(versions))


def parse_notes(data: Any) -> list[bytes]:
    """The content of each note, from the sections too: one that is not loaded has no segment."""
    reader = _Reader(data)
    spans = {(offset, size) for kind, offset, _, size in reader.segments if kind == _NOTE}
    start, step, count = reader.sections
    for index in range(min(count, _MOST)):
        fields = reader.unpack("IIQQQQ" if reader.wide else "IIIIII", start + index * step)
        if fields[1] == _NOTE_SECTION:
            spans.add((fields[4], fields[5]))
    notes = []
    for offset, size in sorted(spans)[:64]:
        end = offset + min(size, 16 * _MOST)
        while offset + 12 <= end:
            name_size, content_size, _ = reader.unpack("III", offset)
            content = offset + 12 + (name_size + 3) // 4 * 4
            notes.append(bytes(data[content : min(content + content_size, end)]))
            offset = content + (content_size + 3) // 4 * 4
    return notes
