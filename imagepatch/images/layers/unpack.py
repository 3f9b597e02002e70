"""Goes through a layer's entries as it arrives. Nothing is written, and nothing is held for long."""

import contextlib
import io
import os
import queue
import tarfile
import threading
from collections.abc import Generator, Iterable, Iterator
from typing import IO, Any, cast

import zstandard
from isal import igzip, igzip_lib

from imagepatch.core import limits
from imagepatch.core.errors import MachineError
from imagepatch.images import media
from imagepatch.images.descriptor import CHUNK_BYTES, DamagedImage

_CHUNKS_AHEAD = 4
_LONGEST_READ = 16 * limits.MIB  # tarfile reads an extended header whole, whatever size it claims
_UNREADABLE = (
    tarfile.TarError,
    EOFError,
    igzip.BadGzipFile,
    cast(type[Exception], igzip_lib.IsalError),  # its stub calls it an instance
    zstandard.ZstdError,
    RecursionError,
    ValueError,
)


class PastLimit(MachineError):
    def __init__(self, layer: str, limit: str) -> None:
        super().__init__(f"{layer} is past the limit of {limit}", "split it into several layers")


def refuse_large(size: int, layer: str) -> None:
    if size > limits.LAYER_BYTES:
        raise PastLimit(layer, f"{limits.LAYER_BYTES // limits.MIB // 1024} GiB for a layer")


class Walk:
    """Each member's content can be read until the next member is asked for."""

    def __init__(self, stream: "_Forward", layer: str) -> None:
        self._stream, self._layer = stream, layer
        self._archive: tarfile.TarFile | None = None

    def __iter__(self) -> Iterator[tarfile.TarInfo]:
        if self._stream.is_empty():
            return
        archive = self._archive = tarfile.TarFile(fileobj=cast(IO[bytes], self._stream), encoding="utf-8")
        count = 0
        while info := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            count += 1
            if count > limits.LAYER_ENTRIES:
                raise PastLimit(self._layer, f"{limits.LAYER_ENTRIES:,} entries for a layer")
            if len(info.name) > limits.LAYER_NAME_BYTES or len(info.linkname) > limits.LAYER_NAME_BYTES:
                raise PastLimit(self._layer, f"{limits.LAYER_NAME_BYTES:,} bytes for a name")
            if info.size < 0:
                raise tarfile.ReadError("an entry has a negative size")
            refuse_large(info.offset_data + info.size, self._layer)
            yield info
        if any(self._stream.last_read):  # tarfile takes a damaged header for the end
            raise tarfile.ReadError("an entry's header is damaged")

    def content(self, info: tarfile.TarInfo) -> IO[bytes]:
        assert self._archive
        return cast(IO[bytes], self._archive.extractfile(info))


@contextlib.contextmanager
def walking(chunks: Iterable[bytes], layer: str) -> Iterator[Walk]:
    """When the block ends well, all of the chunks have been taken, and so their digest has been checked."""
    with contextlib.closing(_fetched_ahead(chunks)) as arriving:
        try:
            yield Walk(_Forward(_decompressed(arriving)), layer)
        except _UNREADABLE as error:
            _drain(arriving)  # a wrong digest is the better explanation
            raise DamagedImage(layer, f"it is not a readable tar file ({error})") from None
        _drain(arriving)


def _drain(chunks: Iterator[bytes]) -> None:
    for _ in chunks:
        pass


def _fetched_ahead(chunks: Iterable[bytes]) -> Generator[bytes]:
    """Downloading and hashing get a thread of their own."""
    waiting: queue.Queue[bytes | BaseException | None] = queue.Queue(_CHUNKS_AHEAD)
    is_abandoned = threading.Event()

    def fetch() -> None:
        try:
            for chunk in chunks:
                waiting.put(chunk)
                if is_abandoned.is_set():
                    return
            waiting.put(None)
        except BaseException as error:
            waiting.put(error)

    threading.Thread(target=fetch, daemon=True).start()
    try:
        while (item := waiting.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        is_abandoned.set()
        with contextlib.suppress(queue.Empty):
            waiting.get_nowait()  # so that a waiting `put` returns


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            self._rest = memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count


def _decompressed(chunks: Iterator[bytes]) -> io.BufferedReader:
    packed: io.BufferedReader = io.BufferedReader(_ChunkReader(chunks))
    kind = media.layer_type_of(packed.peek(4))
    if kind == media.PLAIN_LAYER:
        return packed
    unpacked: Any
    if kind == media.ZSTD_LAYER:
        unpacked = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    else:
        unpacked = igzip.IGzipFile(fileobj=packed)  # type: ignore[no-untyped-call]
    return io.BufferedReader(unpacked, CHUNK_BYTES)


class _Forward:
    """A stream as the file that tarfile wants. Its own stream mode copies every byte several times."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream, self._position = stream, 0
        self._skipped = memoryview(bytearray(CHUNK_BYTES))
        self.last_read = b""

    def is_empty(self) -> bool:
        return not self._stream.peek(1)

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, position: int, whence: int = os.SEEK_SET) -> None:
        if position < self._position:
            raise tarfile.ReadError("its entries overlap")
        while self._position < position:
            count = self._stream.readinto(self._skipped[: position - self._position])
            if not count:
                raise EOFError("it ends in the middle of an entry")
            self._position += count

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LONGEST_READ:
            raise tarfile.ReadError("an entry's header is too long")
        self.last_read = self._stream.read(size)
        self._position += len(self.last_read)
        return self.last_read
