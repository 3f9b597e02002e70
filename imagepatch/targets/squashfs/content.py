"""One file of a squashfs file system, of which only the blocks that are asked for are read.

See "Fragment lookup table" in Linux's Documentation/filesystems/squashfs.rst.
"""

import itertools
import struct
from typing import NamedTuple

from imagepatch.targets.squashfs.volume import Cursor, Volume, size_on_disk

_NO_FRAGMENT = 0xFFFFFFFF


class Layout(NamedTuple):
    """Where a file's inode says that its content is."""

    start: int
    size: int
    fragment: int
    fragment_offset: int


class Content:
    """It has the `len`, the slices and the `find` of bytes, which is all that a parser uses."""

    def __init__(self, volume: Volume, layout: Layout, block_sizes: Cursor) -> None:
        self._volume, self._layout = volume, layout
        count, rest = divmod(layout.size, volume.block_size)
        if rest and layout.fragment == _NO_FRAGMENT:
            count += 1
        sizes = block_sizes.read(4 * count)
        self._stored_sizes = struct.unpack(f"<{count}I", sizes)
        self._positions = list(itertools.accumulate(map(size_on_disk, self._stored_sizes), initial=layout.start))

    def __len__(self) -> int:
        return self._layout.size

    def __getitem__(self, span: slice) -> bytes:
        start, end, _ = span.indices(len(self))
        pieces = []
        while start < end:
            index, offset = divmod(start, self._volume.block_size)
            piece = self._block(index)[offset : offset + end - start]
            pieces.append(piece)
            start += len(piece)
        return b"".join(pieces)

    def find(self, wanted: bytes, start: int, end: int) -> int:
        found = self[start:end].find(wanted)
        return start + found if found >= 0 else -1

    def _block(self, index: int) -> bytes:
        volume, layout = self._volume, self._layout
        size = min(volume.block_size, layout.size - index * volume.block_size)
        if index == len(self._stored_sizes):
            block = volume.fragment(layout.fragment)[layout.fragment_offset : layout.fragment_offset + size]
        elif size_on_disk(self._stored_sizes[index]) == 0:
            block = bytes(size)
        else:
            block = volume.data_block(self._positions[index], self._stored_sizes[index])
        if len(block) != size:
            raise volume.damaged("a block of a file has the wrong size")
        return block
