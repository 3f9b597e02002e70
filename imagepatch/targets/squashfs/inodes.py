"""The inodes of a squashfs file system, and the lists of its folders.

See the `squashfs_*_inode` and `squashfs_dir_*` structs in Linux's fs/squashfs/squashfs_fs.h.
"""

import os
import stat
import struct
from typing import NamedTuple

from imagepatch.targets.squashfs.content import Content, Layout
from imagepatch.targets.squashfs.volume import Cursor, Volume

# The types from 1 to 7. Those from 8 to 14 are the same again, in an extended form with wider fields.
_TYPES = (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK, stat.S_IFBLK, stat.S_IFCHR, stat.S_IFIFO, stat.S_IFSOCK)

# `x` skips a byte that we don't need.
_HEADER = struct.Struct("<HH4xII")  # type, permissions, mtime, number
_FOLDER = struct.Struct("<I4xHH4x")  # block, size, offset
_EXTENDED_FOLDER = struct.Struct("<4xII6xH4x")  # size, block, offset
_FILE = struct.Struct("<IIII")  # start, fragment, offset in it, size
_EXTENDED_FILE = struct.Struct("<QQ12xII4x")  # see Layout
_LINK = struct.Struct("<4xI")  # size of the destination
_RUN = struct.Struct("<III")  # entries less one, the block of their inodes, the base of their numbers
_ENTRY = struct.Struct("<Hh2xH")  # offset in that block, distance from that base, size of the name less one

_DOT_ENTRIES_SIZE = 3  # a folder's size counts "." and "..", which are not stored
_MAX_RUN = 256
_MAX_NAME = 256
_MAX_DESTINATION = 1 << 16
_MAX_FILE = (1 << 63) - 1


class Address(NamedTuple):
    """Where an inode is in its table, and the number that it must have."""

    block: int
    offset: int
    number: int | None = None

    @classmethod
    def of_root(cls, volume: Volume) -> "Address":
        return cls(*divmod(volume.root, 1 << 16))


class Inode:
    def __init__(self, volume: Volume, address: Address) -> None:
        self._volume, self._address = volume, address
        header = volume.in_inode_table(address.block, address.offset)
        kind, permissions, self.mtime, self.number = header.unpack(_HEADER)
        if not 1 <= kind <= 2 * len(_TYPES) or address.number not in (None, self.number):
            raise volume.damaged("a name leads to no inode")
        self._is_extended, index = divmod(kind - 1, len(_TYPES))
        self.mode: int = _TYPES[index] | stat.S_IMODE(permissions)

    def _body(self) -> Cursor:
        cursor = self._volume.in_inode_table(self._address.block, self._address.offset)
        cursor.read(_HEADER.size)
        return cursor

    def destination(self) -> str:
        """Of a link."""
        body = self._body()
        (size,) = body.unpack(_LINK)
        if size > _MAX_DESTINATION:
            raise self._volume.damaged("a link is too long")
        return os.fsdecode(body.read(size))

    def content(self) -> Content:
        """Of a regular file."""
        body = self._body()
        if self._is_extended:
            start, size, fragment, offset = body.unpack(_EXTENDED_FILE)
        else:
            start, fragment, offset, size = body.unpack(_FILE)
        if size > _MAX_FILE:
            raise self._volume.damaged("a file has an impossible size")
        return Content(self._volume, Layout(start, size, fragment, offset), body)

    def entries(self) -> dict[str, Address]:
        """Of a folder."""
        if self._is_extended:
            size, block, offset = self._body().unpack(_EXTENDED_FOLDER)
        else:
            block, size, offset = self._body().unpack(_FOLDER)
        return _read_entries(self._volume, self._volume.in_folder_table(block, offset), size - _DOT_ENTRIES_SIZE)


def _read_entries(volume: Volume, cursor: Cursor, size: int) -> dict[str, Address]:
    """They come in runs, whose inodes share a block."""
    entries = {}
    while size > 0:
        last, block, base = cursor.unpack(_RUN)
        if last >= _MAX_RUN:
            raise volume.damaged("a folder's list is malformed")
        size -= _RUN.size
        for _ in range(last + 1):
            offset, distance, name_end = cursor.unpack(_ENTRY)
            name = os.fsdecode(cursor.read(name_end + 1))
            if name_end >= _MAX_NAME or name in (".", "..") or "/" in name or "\0" in name or name in entries:
                raise volume.damaged("a folder holds an impossible name")
            entries[name] = Address(block, offset, base + distance)
            size -= _ENTRY.size + name_end + 1
    if size < 0:
        raise volume.damaged("a folder's list has the wrong size")
    return entries
