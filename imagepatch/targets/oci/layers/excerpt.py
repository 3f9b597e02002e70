"""The parts of a large file that a parser asks for, kept so that it can run again without the file."""

import contextlib
import struct
from collections.abc import Callable, Iterable
from typing import IO, Any

from imagepatch.core.limits import MIB
from imagepatch.node.loader.elf import ElfError, described_spans
from imagepatch.targets.oci.descriptor import CHUNK_BYTES

_BLOCK = 256
_NUMBER = struct.Struct("<I")
# A layer is read once, forwards, and a library says only near its end where its tables are. Linkers put them at the
# start, and patchelf moves them to the end.
_ENDS_HELD = 16 * MIB
_SPAN_HELD = MIB // 16


class Gap(Exception):
    """These bytes were not kept."""


class Excerpt:
    """Slices like bytes, or raises Gap."""

    def __init__(self, size: int, head: bytes = b"", dumped: bytes = b"") -> None:
        self._size, self._head = size, head
        self._blocks = {}
        for start in range(0, len(dumped), _NUMBER.size + _BLOCK):
            (number,) = _NUMBER.unpack_from(dumped, start)
            self._blocks[number] = dumped[start + _NUMBER.size : start + _NUMBER.size + _BLOCK]

    def dump(self) -> bytes:
        """Only the file's last block can be short, and it comes last."""
        return b"".join(_NUMBER.pack(number) + block for number, block in sorted(self._blocks.items()))

    def _block(self, number: int) -> bytes:
        if number not in self._blocks:
            raise Gap
        return self._blocks[number]

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self._size)
        if start >= stop or stop <= len(self._head):
            return self._head[start:stop]
        first, last = start // _BLOCK, (stop - 1) // _BLOCK
        data = self._block(first) if first == last else b"".join(map(self._block, range(first, last + 1)))
        return data[start - first * _BLOCK : stop - first * _BLOCK]

    def find(self, byte: bytes, start: int, stop: int) -> int:
        stop = min(stop, self._size)
        while start < stop:
            end = min(start - start % _BLOCK + _BLOCK, stop)
            found = self[start:end].find(byte)
            if found >= 0:
                return start + found
            start = end
        return -1


class _Recording(Excerpt):
    """Takes each block from the chunks that are held, when it is first asked for."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.chunks: dict[int, bytes] = {}

    def _block(self, number: int) -> bytes:
        chunk, start = divmod(number * _BLOCK, CHUNK_BYTES)
        if number not in self._blocks and chunk in self.chunks:
            self._blocks[number] = self.chunks[chunk][start : start + _BLOCK]
        return super()._block(number)


def take_excerpt(start: bytes, rest: IO[bytes], size: int, parsers: Iterable[Callable[[Any], object]]) -> Excerpt:
    """What the parsers touch of a file, of which `start` has been read already."""
    recording = _Recording(size)
    recording.chunks[0] = start + rest.read(CHUNK_BYTES - len(start))
    for number in _chunks_worth_holding(recording):
        rest.seek(number * CHUNK_BYTES)
        recording.chunks[number] = rest.read(CHUNK_BYTES)
    for parser in parsers:
        with contextlib.suppress(Gap, ElfError):
            parser(recording)
    return recording


def _chunks_worth_holding(file: Excerpt) -> list[int]:
    """Besides the first."""
    size = len(file)
    spans = [(0, _ENDS_HELD), (max(size - _ENDS_HELD, 0), _ENDS_HELD)]
    if size > 2 * _ENDS_HELD:
        with contextlib.suppress(Gap, ElfError):
            spans += [(start, min(length, _SPAN_HELD)) for start, length in described_spans(file)[:4]]
    numbers: set[int] = set()
    for start, length in spans:
        end = min(start + length, size)
        if start < end:
            numbers.update(range(start // CHUNK_BYTES, (end - 1) // CHUNK_BYTES + 1))
    return sorted(numbers - {0})
