"""Goes through a layer's entries as it arrives. Nothing is written, and nothing is held for long."""

import contextlib
import queue
import tarfile
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import IO, cast

from imagepatch.core import limits
from imagepatch.core.errors import MachineError
from imagepatch.targets.oci.descriptor import DamagedImage
from imagepatch.targets.oci.layers.streams import DAMAGE, Forward, decompressed

_CHUNKS_AHEAD = 4
_POLL_SECONDS = 0.1
_UNREADABLE: tuple[type[Exception], ...] = (tarfile.TarError, *DAMAGE, RecursionError, ValueError)


class PastLimit(MachineError):
    def __init__(self, layer: str, limit: str) -> None:
        super().__init__(f"{layer} is past the limit of {limit}", "split it into several layers")


def refuse_large(size: int, layer: str) -> None:
    if size > limits.LAYER_BYTES:
        raise PastLimit(layer, f"{limits.LAYER_BYTES // limits.MIB // 1024} GiB for a layer")


class Walk:
    """Each member's content can be read until the next member is asked for."""

    def __init__(self, stream: Forward, layer: str) -> None:
        self._stream, self._layer = stream, layer
        self._archive: tarfile.TarFile | None = None

    def __iter__(self) -> Iterator[tarfile.TarInfo]:
        if self._stream.is_at_end():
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
def walking(chunks: Iterable[bytes], layer: str, is_cancelled: threading.Event) -> Iterator[Walk]:
    """When the block ends well, all of the chunks have been taken, and so their digest has been checked."""
    with contextlib.closing(_fetched_ahead(chunks, is_cancelled)) as arriving:
        try:
            yield Walk(Forward(decompressed(arriving)), layer)
        except _UNREADABLE as error:
            _drain(arriving)  # a wrong digest is the better explanation
            raise DamagedImage(layer, f"it is not a readable tar file ({error})") from None
        _drain(arriving)


def _drain(chunks: Iterator[bytes]) -> None:
    for _ in chunks:
        pass


def _fetched_ahead(chunks: Iterable[bytes], is_cancelled: threading.Event) -> Generator[bytes]:
    """Downloading and hashing get a thread of their own, which nobody has to wait for if it stalls."""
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
        while not is_cancelled.is_set():
            try:
                item = waiting.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, BaseException):
                raise item
            yield item
        raise CancelledError
    finally:
        is_abandoned.set()
        with contextlib.suppress(queue.Empty):
            waiting.get_nowait()  # so that a waiting `put` returns
