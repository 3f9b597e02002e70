"""The blocks of a squashfs 4.0 file system. The format is described in Linux's fs/squashfs/squashfs_fs.h.

File content is in data blocks, and the ends of files share blocks that are called fragments. Inodes, folders and the
list of fragments are tables, which are cut into metadata blocks of 8 KiB. Each block is compressed by itself.
"""

import functools
import struct
from typing import Any, NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.core.limits import MIB
from imagepatch.targets.squashfs.compression import Decompressor
from imagepatch.targets.squashfs.region import Region

MAGIC = b"hsqs"

_SUPERBLOCK = struct.Struct("<12xIIHH4xHHQQ16xQQQ8x")  # see _Superblock; `x` skips a byte that we don't need
_BLOCK_BITS = range(12, 21)
_PLAIN_DATA = 1 << 24  # set in the stored size of a block that is not compressed
_PLAIN_METADATA = 1 << 15
_METADATA_SIZE = 8192
_METADATA_HEADER = struct.Struct("<H")
_POSITION = struct.Struct("<Q")
_FRAGMENT = struct.Struct("<QI4x")  # position, stored size
_DATA_CACHE_BYTES = 16 * MIB
_METADATA_CACHE_BYTES = 4 * MIB


class _Superblock(NamedTuple):
    block_size: int
    fragment_count: int
    compression: int
    block_bits: int
    major: int
    minor: int
    root: int
    bytes_used: int
    inode_table: int
    folder_table: int
    fragment_index: int


class Volume:
    def __init__(self, region: Region) -> None:
        header = _Superblock._make(region.part(0, _SUPERBLOCK.size).unpack(_SUPERBLOCK, 0))
        if (header.major, header.minor) != (4, 0):
            message = f"{region.name} is squashfs {header.major}.{header.minor}, and only 4.0 can be read"
            raise UsageError(message, "make it again with a current mksquashfs")
        if header.block_bits not in _BLOCK_BITS or header.block_size != 1 << header.block_bits:
            raise region.damaged("its block size is impossible")
        if not header.inode_table < header.folder_table <= header.bytes_used:
            raise region.damaged("its tables are out of order")
        self._header = header
        self._region = region.part(0, header.bytes_used)
        self._decompressor = Decompressor(self._region, header.compression)
        self.block_size = header.block_size
        self.root = header.root
        self.damaged = region.damaged
        self.data_block = functools.lru_cache(_DATA_CACHE_BYTES // self.block_size)(self._data_block)
        self.metadata_block = functools.lru_cache(_METADATA_CACHE_BYTES // _METADATA_SIZE)(self._metadata_block)

    def _data_block(self, position: int, stored_size: int) -> bytes:
        size = size_on_disk(stored_size)
        if size > self.block_size:
            raise self.damaged("a block of a file is too large")
        if stored_size & _PLAIN_DATA:
            return self._region.read(position, size)
        return self._decompressor.block(position, size, self.block_size)

    def _metadata_block(self, position: int) -> tuple[bytes, int]:
        """Its content, and the position of the next one."""
        (stored_size,) = self._region.unpack(_METADATA_HEADER, position)
        start, size = position + _METADATA_HEADER.size, stored_size & ~_PLAIN_METADATA
        if not 0 < size <= _METADATA_SIZE:
            raise self.damaged("a block of its tables has an impossible size")
        if stored_size & _PLAIN_METADATA:
            return self._region.read(start, size), start + size
        return self._decompressor.block(start, size, _METADATA_SIZE), start + size

    def in_inode_table(self, block: int, offset: int) -> "Cursor":
        return Cursor(self, self._header.inode_table + block, offset, end=self._header.folder_table)

    def in_folder_table(self, block: int, offset: int) -> "Cursor":
        return Cursor(self, self._header.folder_table + block, offset, end=self._region.size)

    def fragment(self, number: int) -> bytes:
        if number >= self._header.fragment_count:
            raise self.damaged("a file ends in a fragment that doesn't exist")
        block, offset = divmod(number * _FRAGMENT.size, _METADATA_SIZE)
        (position,) = self._region.unpack(_POSITION, self._header.fragment_index + block * _POSITION.size)
        return self.data_block(*Cursor(self, position, offset, end=self._region.size).unpack(_FRAGMENT))


class Cursor:
    """Reads on through a table, from one metadata block into the next."""

    def __init__(self, volume: Volume, position: int, offset: int, *, end: int) -> None:
        self._volume, self._position, self._offset, self._end = volume, position, offset, end

    def read(self, size: int) -> bytes:
        pieces = []
        while size > 0:
            if self._position >= self._end:
                raise self._volume.damaged("an entry runs past the end of its table")
            block, following = self._volume.metadata_block(self._position)
            piece = block[self._offset : self._offset + size]
            if not piece:
                raise self._volume.damaged("an entry starts past the end of its block")
            pieces.append(piece)
            size -= len(piece)
            self._offset += len(piece)
            if self._offset == len(block):
                self._position, self._offset = following, 0
        return b"".join(pieces)

    def unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack(self.read(layout.size))


def size_on_disk(stored_size: int) -> int:
    """Of a data block. It is 0 for a hole in a sparse file."""
    return stored_size & ~_PLAIN_DATA
