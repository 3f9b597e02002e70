"""Turns a draft into a gzip layer. The same draft gives the same bytes."""

import gzip
import hashlib
import stat
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from imagepatch.targets.oci import media
from imagepatch.targets.oci.descriptor import CHUNK_BYTES, Descriptor
from imagepatch.targets.oci.layers.draft import Draft
from imagepatch.targets.oci.layers.layer import Entry
from imagepatch.targets.oci.layers.scan import XATTR
from imagepatch.targets.oci.layers.streams import Forward
from imagepatch.targets.oci.storage import Blobs

_TYPES = {stat.S_IFDIR: tarfile.DIRTYPE, stat.S_IFLNK: tarfile.SYMTYPE, stat.S_IFREG: tarfile.REGTYPE}


class PackedLayer(Blobs):
    name = "the new image"

    def __init__(self, draft: Draft, path: Path) -> None:
        """It is kept in the file at `path`."""
        self._path = path
        with open(path, "wb") as file:
            packed = _Hashing(file)
            with gzip.GzipFile(
                filename="", mode="wb", fileobj=cast(IO[bytes], packed), compresslevel=6, mtime=0
            ) as zipped:
                plain = _Hashing(cast(IO[bytes], zipped))
                _write_tar(draft, cast(IO[bytes], plain))
        self.diff_id = plain.digest
        self.descriptor = Descriptor(media.OCI.gzip_layer, packed.digest, packed.tell())

    def _chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        with open(self._path, "rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk


def _write_tar(draft: Draft, file: IO[bytes]) -> None:
    with tarfile.TarFile(fileobj=file, mode="w", format=tarfile.PAX_FORMAT, encoding="utf-8") as archive:
        for path, entry in draft.walk():
            content = Forward(iter(draft.chunks(entry)))
            archive.addfile(_header(path, entry), cast(IO[bytes], content))
            content.is_at_end()  # only there does a blob notice that its source has changed


def _header(path: str, entry: Entry) -> tarfile.TarInfo:
    header = tarfile.TarInfo(path.removeprefix("/"))
    header.type = _TYPES[stat.S_IFMT(entry.mode)]
    header.mode = stat.S_IMODE(entry.mode)
    header.uid, header.gid, header.mtime, xattrs = entry.details
    header.size, header.linkname = entry.size, entry.link
    header.pax_headers = {XATTR + name: xattrs[name].decode(errors="surrogateescape") for name in sorted(xattrs)}
    return header


class _Hashing:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._hash, self._size = file, hashlib.sha256(), 0

    @property
    def digest(self) -> str:
        return f"sha256:{self._hash.hexdigest()}"

    def write(self, data: bytes) -> int:
        self._hash.update(data)
        self._size += len(data)
        return self._file.write(data)

    def tell(self) -> int:
        return self._size
