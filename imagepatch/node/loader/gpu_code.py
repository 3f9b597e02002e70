"""Reads which GPU architectures a library holds code for, from the headers of its fat binaries."""

import mmap
from collections.abc import Iterator
from typing import Any, NamedTuple

from imagepatch.node.loader.elf import Reader

_MAGIC = 0xBA55ED50
_HEADER = "I2xHQ"  # magic, its own size, the size of its entries
_ENTRY = "H2xIQ12xI8xQ"  # kind, the size of its header and of its code, architecture, flags
_ENTRY_SIZE = 48
_ALIGNMENT = 8
_MOST_PADDING = 4096
_MACHINE_CODE = 2  # any other kind is compiled on the node
_ONE_CHIP_ONLY = 1 << 20  # such as sm_90a
_ONE_FAMILY_ONLY = 1 << 21  # such as sm_100f
_ENTRIES_IN_MEMORY = 200


class GpuCode(NamedTuple):
    architecture: int  # 90 for sm_90
    is_machine_code: bool
    suffix: str = ""

    def runs_on(self, gpu: int) -> bool:
        if self.suffix == "a":
            return gpu == self.architecture
        stays_in_family = self.is_machine_code or self.suffix == "f"
        return gpu >= self.architecture and not (stays_in_family and gpu // 10 != self.architecture // 10)

    def __str__(self) -> str:
        return f"{'sm' if self.is_machine_code else 'compute'}_{self.architecture}{self.suffix}"


def parse_gpu_code(data: Any, gpu: int) -> set[GpuCode]:
    """All kinds of it, unless one runs on the GPU: a library has thousands of entries. Raises ElfError."""
    reader = Reader(data)
    section = reader.section_named(".nv_fatbin")
    found = set()
    for count, code in enumerate(_entries(reader, *section) if section else (), 1):
        found.add(code)
        if code.runs_on(gpu):
            break
        if isinstance(data, mmap.mmap) and count % _ENTRIES_IN_MEMORY == 0:
            data.madvise(mmap.MADV_DONTNEED)  # each entry has brought its neighbouring pages in
    return found


def _entries(reader: Reader, offset: int, size: int) -> Iterator[GpuCode]:
    end = offset + size
    padding = 0
    while offset + _ENTRY_SIZE <= end and padding < _MOST_PADDING:
        magic, header_size, length = reader.unpack(_HEADER, offset)
        if magic != _MAGIC or not header_size:
            offset, padding = offset + _ALIGNMENT, padding + _ALIGNMENT
            continue
        yield from _entries_of_one(reader, offset + header_size, min(offset + header_size + length, end))
        offset, padding = offset + header_size + length, 0


def _entries_of_one(reader: Reader, offset: int, end: int) -> Iterator[GpuCode]:
    while offset + _ENTRY_SIZE <= end:
        kind, header_size, length, architecture, flags = reader.unpack(_ENTRY, offset)
        if header_size < _ENTRY_SIZE:
            return
        suffix = "a" if flags & _ONE_CHIP_ONLY else ""
        yield GpuCode(architecture, kind == _MACHINE_CODE, "f" if flags & _ONE_FAMILY_ONLY else suffix)
        offset += header_size + length
