"""The six compressions of squashfs. A library is imported only when a file needs it."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from imagepatch.core.errors import MachineError
from imagepatch.targets.squashfs.region import Region

_XZ_MEMORY = 64 << 20  # a real dictionary is no larger than a block


def _gzip(data: bytes, limit: int) -> bytes:
    import zlib

    stream = zlib.decompressobj()
    plain = stream.decompress(data, limit + 1)
    if not stream.eof:
        raise ValueError("the stream has no end")
    return plain


def _xz_or_lzma(data: bytes, limit: int) -> bytes:
    import lzma

    stream = lzma.LZMADecompressor(memlimit=_XZ_MEMORY)
    plain = stream.decompress(data, limit + 1)
    if not stream.eof:
        raise ValueError("the stream has no end")
    return plain


def _lzo(data: bytes, limit: int) -> bytes:
    import lzallright

    return lzallright.LZOCompressor.decompress(data, limit)


def _lz4(data: bytes, limit: int) -> bytes:
    import lz4.block

    return bytes(lz4.block.decompress(data, uncompressed_size=limit))


def _zstd(data: bytes, limit: int) -> bytes:
    import zstandard

    if zstandard.frame_content_size(data) > limit:  # the library would reserve that much
        raise ValueError("the frame is too large")
    return zstandard.decompress(data, limit)


class _Compression(NamedTuple):
    name: str
    module: str
    decompress: Callable[[bytes, int], bytes]


_BY_NUMBER = {
    1: _Compression("gzip", "zlib", _gzip),
    2: _Compression("lzma", "lzma", _xz_or_lzma),
    3: _Compression("lzo", "lzallright", _lzo),
    4: _Compression("xz", "lzma", _xz_or_lzma),
    5: _Compression("lz4", "lz4", _lz4),
    6: _Compression("zstd", "zstandard", _zstd),
}


class Decompressor:
    """For the compression that has this number in the superblock."""

    def __init__(self, region: Region, number: int) -> None:
        if number not in _BY_NUMBER:
            raise region.damaged(f"it names an unknown compression, number {number}")
        self._region = region
        self._compression = _BY_NUMBER[number]
        name, module, _ = self._compression
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise MachineError(
                f"{region.name} is compressed with {name}, and this Python can't import `{module}`",
                "install imagepatch with pip, on a Python that has zlib and lzma; a bundle leaves such modules out",
            ) from error

    def block(self, offset: int, size: int, limit: int) -> bytes:
        """The content of the block that is stored there, which is at most `limit` bytes."""
        data = self._region.read(offset, size)
        where = f"the {self._compression.name} block at byte {self._region.start + offset:,}"
        try:
            plain = self._compression.decompress(data, limit)
        except Exception as error:  # each library has errors of its own
            raise self._region.damaged(f"{where} can't be decompressed") from error
        if len(plain) > limit:
            raise self._region.damaged(f"{where} is too large")
        return plain
