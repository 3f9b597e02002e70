"""From a layer's packed chunks to the file that tarfile reads. Bytes that are passed over are never copied."""

import itertools
import os
import tarfile
from collections.abc import Iterator
from typing import IO, cast

import zstandard
from isal import igzip_lib

from imagepatch.core import limits
from imagepatch.targets.oci import media
from imagepatch.targets.oci.descriptor import CHUNK_BYTES

# isal's stub calls its error an instance.
DAMAGE: tuple[type[Exception], ...] = (EOFError, zstandard.ZstdError, cast(type[Exception], igzip_lib.IsalError))
_LONGEST_READ = 16 * limits.MIB  # tarfile reads an extended header whole, whatever size it claims


def decompressed(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    chunks = itertools.chain([first], chunks)
    kind = media.layer_type_of(first)
    if kind == media.PLAIN_LAYER:
        yield from chunks
    elif kind == media.ZSTD_LAYER:
        reader = zstandard.ZstdDecompressor().stream_reader(cast(IO[bytes], Forward(chunks)), read_across_frames=True)
        yield from iter(lambda: reader.read(CHUNK_BYTES), b"")
    else:
        yield from _inflated(chunks)


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A layer may be many gzip members, as eStargz makes them. `igzip.open` would copy each byte again."""
    data = next(chunks)
    while data:
        member = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
        yield member.decompress(data, CHUNK_BYTES)
        while not member.eof:
            data = next(chunks, b"") if member.needs_input else b""
            if member.needs_input and not data:
                raise EOFError("its gzip stream is cut short")
            yield member.decompress(data, CHUNK_BYTES)
        data = member.unused_data or next(chunks, b"")


class Forward:
    """Chunks as a file that can only go forwards."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest, self._position = filter(None, chunks), memoryview(b""), 0
        self.last_read = b""

    def is_at_end(self) -> bool:
        if not self._rest:
            self._rest = memoryview(next(self._chunks, b""))
        return not self._rest

    def _take(self, size: int) -> Iterator[memoryview]:
        end = self._position + size
        while self._position < end and not self.is_at_end():
            count = end - self._position
            piece, self._rest = self._rest[:count], self._rest[count:]
            self._position += len(piece)
            yield piece

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, position: int, whence: int = os.SEEK_SET) -> None:
        if position < self._position:
            raise tarfile.ReadError("its entries overlap")
        for _ in self._take(position - self._position):
            pass
        if self._position < position:
            raise EOFError("it ends in the middle of an entry")

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LONGEST_READ:
            raise tarfile.ReadError("an entry's header is too long")
        self.last_read = b"".join(self._take(size))
        return self.last_read
