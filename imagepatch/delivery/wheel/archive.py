"""Writes a zip file, and copies members from another without unpacking them, which `zipfile` can't do.

Sections are those of PKWARE's APPNOTE.TXT 6.3.10.
"""

import stat
import struct
import zipfile
import zlib
from typing import IO

_LOCAL_HEADER = struct.Struct("<4s5H3L2H")  # 4.3.7
_CENTRAL_HEADER = struct.Struct("<4s6H3L5H2L")  # 4.3.12
_ZIP64_END = struct.Struct("<4sQ2H2L4Q")  # 4.3.14
_ZIP64_LOCATOR = struct.Struct("<4sLQL")  # 4.3.15
_END = struct.Struct("<4s4H2LH")  # 4.3.16
_LOCAL_SIGNATURE = b"PK\3\4"
_COMPRESSION_FLAGS, _UTF8_FLAG = 0b110, 0x800  # 4.4.4
_PLAIN_VERSION, _ZIP64_VERSION, _UNIX = 20, 45, 3  # 4.4.2 and 4.4.3
_SEE_ZIP64, _SEE_ZIP64_COUNT = 0xFFFFFFFF, 0xFFFF  # 4.4.1.4
_ZIP64_FROM = 1 << 31  # as in `zipfile`, since some readers take the plain fields as signed
_CHUNK_BYTES = 1 << 20


class ZipWriter:
    """The same calls give the same bytes. Members get no data descriptor, and no extra field but zip64's."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._directory: list[bytes] = []

    def add(self, name: str, data: bytes, mode: int) -> None:
        """It is not compressed, since zlib's output differs between its builds."""
        member = zipfile.ZipInfo(date_time=(1980, 1, 1, 0, 0, 0))
        member.create_system, member.external_attr = _UNIX, (stat.S_IFREG | mode) << 16
        member.CRC, member.file_size, member.compress_size = zlib.crc32(data), len(data), len(data)
        self._start(name, member)
        self._file.write(data)

    def copy(self, name: str, member: zipfile.ZipInfo, source: IO[bytes]) -> None:
        """Raises BadZipFile if the member is not where its archive says."""
        source.seek(member.header_offset)
        signature, *_, name_length, extra_length = _LOCAL_HEADER.unpack(_read(source, _LOCAL_HEADER.size))
        if signature != _LOCAL_SIGNATURE:
            raise zipfile.BadZipFile("its header is missing")
        _read(source, name_length + extra_length)
        self._start(name, member)
        for done in range(0, member.compress_size, _CHUNK_BYTES):
            self._file.write(_read(source, min(_CHUNK_BYTES, member.compress_size - done)))

    def finish(self) -> None:
        start, count = self._file.tell(), len(self._directory)
        self._file.writelines(self._directory)
        end = self._file.tell()
        size = end - start
        if end >= _ZIP64_FROM or count >= _SEE_ZIP64_COUNT:
            rest, version = _ZIP64_END.size - 12, _ZIP64_VERSION
            self._file.write(_ZIP64_END.pack(b"PK\6\6", rest, version, version, 0, 0, count, count, size, start))
            self._file.write(_ZIP64_LOCATOR.pack(b"PK\6\7", 0, end, 1))
        count, start = min(count, _SEE_ZIP64_COUNT), min(start, _SEE_ZIP64)
        self._file.write(_END.pack(b"PK\5\6", 0, 0, count, count, size, start, 0))

    def _start(self, name: str, member: zipfile.ZipInfo) -> None:
        """Writes the member's header, and keeps its entry for the central directory."""
        encoded, offset = name.encode(), self._file.tell()
        sizes = (member.compress_size, member.file_size)
        version = max(member.extract_version, _PLAIN_VERSION)
        local_extra = central_extra = b""
        if max(*sizes, offset) >= _ZIP64_FROM:
            local_extra = _zip64_field(member.file_size, member.compress_size)
            central_extra = _zip64_field(member.file_size, member.compress_size, offset)
            sizes, offset, version = (_SEE_ZIP64, _SEE_ZIP64), _SEE_ZIP64, max(version, _ZIP64_VERSION)
        flags = member.flag_bits & _COMPRESSION_FLAGS
        if not name.isascii():
            flags |= _UTF8_FLAG
        shared = (version, flags, member.compress_type, *_dos_time_and_date(member), member.CRC, *sizes, len(encoded))
        self._file.write(_LOCAL_HEADER.pack(_LOCAL_SIGNATURE, *shared, len(local_extra)) + encoded + local_extra)
        made_by = member.create_system << 8 | version
        header = _CENTRAL_HEADER.pack(
            b"PK\1\2", made_by, *shared, len(central_extra), 0, 0, 0, member.external_attr, offset
        )
        self._directory.append(header + encoded + central_extra)


def _read(source: IO[bytes], size: int) -> bytes:
    data = source.read(size)
    if len(data) < size:
        raise zipfile.BadZipFile("it is cut short")
    return data


def _zip64_field(*values: int) -> bytes:
    """4.5.3."""
    return struct.pack(f"<2H{len(values)}Q", 1, 8 * len(values), *values)


def _dos_time_and_date(member: zipfile.ZipInfo) -> tuple[int, int]:
    """4.4.6."""
    year, month, day, hour, minute, second = member.date_time
    return hour << 11 | minute << 5 | second // 2, (year - 1980) << 9 | month << 5 | day
