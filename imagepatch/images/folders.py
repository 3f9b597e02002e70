"""The files of an image on this machine: in a folder, or in a tar file."""

import contextlib
import os
import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from typing import IO

from imagepatch.core.errors import UsageError
from imagepatch.images.descriptor import CHUNK_BYTES, DamagedImage, small_document

_MOST_MEMBERS = 100_000
_MOST_LINKS = 8


class Files:
    image: str  # for messages

    def size(self, name: str) -> int | None:
        """None if there is no such regular file."""
        raise NotImplementedError

    def _open(self, name: str) -> contextlib.AbstractContextManager[IO[bytes]]:
        raise NotImplementedError

    def chunks(self, name: str) -> Iterator[bytes]:
        if self.size(name) is None:
            raise DamagedImage(self.image, f"it has no file {name}")
        with self._open(name) as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    def small(self, name: str) -> bytes:
        return small_document(self.chunks(name), name, self.image)


class FolderFiles(Files):
    """Its names are our own, or are made from checked digests."""

    def __init__(self, folder: str, image: str) -> None:
        if not os.path.isdir(folder):
            raise UsageError(f"{image}: there is no folder {folder}", "check the path; for a file, write oci-archive:")
        self._folder, self.image = folder, image

    def size(self, name: str) -> int | None:
        path = os.path.join(self._folder, name)
        return os.path.getsize(path) if os.path.isfile(path) else None

    def _open(self, name: str) -> IO[bytes]:
        return open(os.path.join(self._folder, name), "rb")


class ArchiveFiles(Files):
    """Nothing is unpacked, so a name or a link can lead only to another member."""

    def __init__(self, path: str, image: str) -> None:
        if not os.path.isfile(path):
            raise UsageError(f"{image}: there is no file {path}", "check the path; for a folder, write oci:")
        self._path, self.image = path, image
        self._members: dict[str, tarfile.TarInfo] = {}
        with self._archive() as archive:
            for count, info in enumerate(archive):
                if count >= _MOST_MEMBERS:
                    raise DamagedImage(image, f"it has more than the limit of {_MOST_MEMBERS:,} files")
                self._members[from_the_top(info.name)] = info

    @contextlib.contextmanager
    def _archive(self) -> Iterator[tarfile.TarFile]:
        """Each reader has its own, since they run side by side."""
        try:
            with tarfile.open(self._path) as archive:
                yield archive
        except (tarfile.TarError, EOFError, zlib.error):
            raise DamagedImage(self.image, "it is not a tar file, or it is cut short") from None

    def _member(self, name: str) -> tarfile.TarInfo | None:
        """`docker save` stores a repeated layer as a link."""
        for _ in range(_MOST_LINKS):
            info = self._members.get(from_the_top(name))
            if info is None or info.isreg():
                return info
            name = posixpath.join(posixpath.dirname(name), info.linkname) if info.issym() else info.linkname
        return None

    def size(self, name: str) -> int | None:
        info = self._member(name)
        return info.size if info else None

    @contextlib.contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        with self._archive() as archive:
            info = self._member(name)
            file = archive.extractfile(info) if info else None
            assert file
            yield file


def from_the_top(name: str) -> str:
    """A name in a tar file, as an absolute path. `..` stops at the top."""
    return posixpath.normpath("/" + name.lstrip("/"))
