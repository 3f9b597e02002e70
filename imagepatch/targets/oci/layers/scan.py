"""Makes a layer's index. Names are only ever keys in it, and `..` stops at the top, so none leads outside.

See "File Types", "File Attributes" and "Whiteouts" in the image spec's layer.md.
"""

import posixpath
import stat
import tarfile
from collections.abc import Mapping

from imagepatch.core.limits import MIB
from imagepatch.core.trees.tree import Details
from imagepatch.targets.oci.files import from_the_top
from imagepatch.targets.oci.layers.cached_files import START_BYTES, worth_keeping
from imagepatch.targets.oci.layers.index import IndexWriter
from imagepatch.targets.oci.layers.layer import HEAD_BYTES, IN_LOWER_LAYER, Entry
from imagepatch.targets.oci.layers.unpack import Walk

XATTR = "SCHILY.xattr."  # ahead of an extended attribute's name, in a tar file
_SHARE_FOR_TEXT = 20  # a twentieth of the layer's size
_MOST_LINKS = 40
_LARGEST_NUMBER = 2**63 - 1
_KINDS = {
    tarfile.DIRTYPE: stat.S_IFDIR,
    tarfile.SYMTYPE: stat.S_IFLNK,
    tarfile.CHRTYPE: stat.S_IFCHR,
    tarfile.BLKTYPE: stat.S_IFBLK,
    tarfile.FIFOTYPE: stat.S_IFIFO,
}


def scan(walk: Walk, index: IndexWriter, packed_size: int) -> None:
    _Scan(walk, index, room=max(packed_size // _SHARE_FOR_TEXT, MIB)).run()


class _Scan:
    def __init__(self, walk: Walk, index: IndexWriter, room: int) -> None:
        self._walk, self._index, self._room = walk, index, room
        self._folders = {"/"}  # some that are known to be in the index, and not to be links

    def run(self) -> None:
        for number, info in enumerate(self._walk):
            folder, name = posixpath.split(from_the_top(info.name))
            if not name:
                continue
            folder = self._real_folder(folder)
            path = posixpath.join(folder, name)
            if path in self._folders and not info.isdir():
                self._folders = {"/"}
            self._index.add(folder, name, self._entry(path, info, number))
        self._index.finish()

    def _real_folder(self, folder: str, links_followed: int = 0) -> str:
        """As when the layer is unpacked by itself: its own links are followed, and missing folders are made."""
        if folder in self._folders:
            return folder
        above, name = posixpath.split(folder)
        above = self._real_folder(above, links_followed)
        entry = self._index.entry(above, name)
        if entry and stat.S_ISLNK(entry.mode):
            if links_followed >= _MOST_LINKS:
                raise tarfile.ReadError(f"the links above {folder} form a loop")
            return self._real_folder(from_the_top(posixpath.join(above, entry.link)), links_followed + 1)
        if entry is None:
            self._index.add(above, name, Entry(stat.S_IFDIR | 0o755, is_implied=True))
        real = posixpath.join(above, name)
        if len(self._folders) > 1000:
            self._folders = {"/"}
        self._folders.add(real)
        return real

    def _entry(self, path: str, info: tarfile.TarInfo, number: int) -> Entry:
        details = Details(info.uid, info.gid, int(info.mtime), _xattrs(info.pax_headers))
        if max(abs(details.uid), abs(details.gid), abs(details.mtime)) > _LARGEST_NUMBER:
            raise tarfile.ReadError(f"the owner or the date of {path} is out of range")
        entry = Entry(_KINDS.get(info.type, stat.S_IFREG) | (info.mode & 0o7777), details, info.linkname)
        if info.islnk():
            return self._hard_link(entry)
        if not stat.S_ISREG(entry.mode) or not info.size:
            return entry
        content = self._walk.content(info)
        start = content.read(START_BYTES)
        if info.size > HEAD_BYTES and (kept := worth_keeping(path, info.size, start, content, has_room=self._room > 0)):
            self._room -= self._index.keep(number, kept)
        return entry._replace(size=info.size, content=number, head=start[:HEAD_BYTES])

    def _hard_link(self, entry: Entry) -> Entry:
        target = from_the_top(entry.link)
        earlier = self._index.entry(*posixpath.split(target))
        if earlier and not stat.S_ISDIR(earlier.mode):
            return earlier
        return entry._replace(link=target, content=IN_LOWER_LAYER)


def _xattrs(headers: Mapping[str, str]) -> dict[str, bytes]:
    xattrs = {}
    for key, value in headers.items():
        if key.startswith(XATTR):
            xattrs[key.removeprefix(XATTR)] = value.encode(errors="surrogateescape")
    return xattrs
