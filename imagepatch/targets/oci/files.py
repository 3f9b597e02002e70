"""The files of an image on this machine: in a folder, or in a tar file."""

import contextlib
import os
import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from typing import IO, Literal

from imagepatch.core.errors import UsageError
from imagepatch.targets.oci.descriptor import CHUNK_BYTES, DamagedImage, small_document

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


class NoFiles(Files):
    def __init__(self, image: str) -> None:
        self.image = image

    def size(self, name: str) -> int | None:
        return None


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

    def __init__(self, path: str, image: str, mode: Literal["r", "r:"] = "r") -> None:
        """`mode` is tarfile's."""
        if not os.path.isfile(path):
            raise UsageError(f"{image}: there is no file {path}", "check the path; for a folder, write oci:")
        self._path, self._mode, self.image = path, mode, image
        self.members: dict[str, tarfile.TarInfo] = {}
        with self._archive() as archive:
            for count, info in enumerate(archive):
                if count >= _MOST_MEMBERS:
                    raise DamagedImage(image, f"it has more than the limit of {_MOST_MEMBERS:,} files")
                self.members[from_the_top(info.name)] = info

    @contextlib.contextmanager
    def _archive(self) -> Iterator[tarfile.TarFile]:
        """Each reader has its own, since they run side by side."""
        try:
            with tarfile.open(self._path, self._mode) as archive:
                yield archive
        except (tarfile.TarError, EOFError, zlib.error):
            raise DamagedImage(self.image, "it is not a tar file, or it is cut short") from None

    def links_from(self, name: str) -> list[str]:
        """The name, and each that it leads to. `docker save` stores a repeated layer as a link."""
        names = [name]
        while len(names) < _MOST_LINKS:
            info = self.members.get(from_the_top(names[-1]))
            if info is None or not (info.issym() or info.islnk()):
                break
            names.append(posixpath.join(posixpath.dirname(names[-1]), info.linkname) if info.issym() else info.linkname)
        return names

    def _member(self, name: str) -> tarfile.TarInfo | None:
        info = self.members.get(from_the_top(self.links_from(name)[-1]))
        return info if info and info.isreg() else None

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
