"""Writes an image into a tar file of either kind, by way of a new file. The archive's other images stay."""

import contextlib
import os
import stat
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.trees.temporary import TEMPORARY
from imagepatch.targets.oci import media
from imagepatch.targets.oci.address import FileAddress
from imagepatch.targets.oci.atomic_replace import locked, replacing
from imagepatch.targets.oci.descriptor import DamagedImage, Descriptor, parts_of
from imagepatch.targets.oci.docker_archive import LISTING
from imagepatch.targets.oci.files import ArchiveFiles, Files, NoFiles, from_the_top
from imagepatch.targets.oci.layout import INDEX, MARKER, MARKER_TEXT, LayoutIndex, LayoutSource, blob_name
from imagepatch.targets.oci.storage import Blobs, Document, Sink, Source


class ArchiveSink(Sink):
    """Our members have no dates, so that the same image gives the same file."""

    def __init__(self, address: FileAddress, *, is_in_place: bool) -> None:
        self._address, self._is_in_place = address, is_in_place
        self._path = Path(os.path.realpath(address.path))
        self._written: set[str] = set()
        self._replaced: set[str] = set()  # members that only the image of this name has needed
        self._read()

    def _read(self) -> None:
        self._old: Files = NoFiles(self._address.text)
        if self._path.exists() and not self._path.is_file():
            raise UsageError(f"{self._address.path} exists, and is not a regular file", "name another file")
        if self._path.exists() and self._path.stat().st_size:
            try:
                self._old = ArchiveFiles(str(self._path), self._address.text, mode="r:")
            except DamagedImage:
                raise self._not_ours("is not a whole, uncompressed tar file") from None
            self._refuse_other_kind()
        self._read_listing()

    def _not_ours(self, problem: str, hint: str = "name another file, or remove this one") -> UsageError:
        return UsageError(f"{self._address.path} exists, and {problem}", hint)

    def _refuse_other_kind(self) -> None:
        raise NotImplementedError

    def _read_listing(self) -> None:
        raise NotImplementedError

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        is_new = not self._path.exists()
        with locked(self._path):
            try:
                self._read()
                with replacing(self._path, staged=self._path.with_name(f".{self._path.name}{TEMPORARY}")) as self._file:
                    os.fchmod(self._file.fileno(), stat.S_IMODE(self._path.stat().st_mode))
                    yield
                    self._copy_old_members()
                    self._file.write(bytes(2 * tarfile.BLOCKSIZE))
            finally:
                if is_new and not self._path.stat().st_size:
                    self._path.unlink()

    def _copy_old_members(self) -> None:
        if isinstance(self._old, ArchiveFiles):
            for name, header in self._old.members.items():
                if name not in self._written and name not in self._replaced:
                    self._file.write(header.tobuf())
                    self._write_padded(self._old.chunks(name) if header.isreg() else [])

    def has(self, descriptor: Descriptor) -> bool:
        return from_the_top(blob_name(descriptor)) in self._written

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        if not self.has(descriptor):
            self._add(blob_name(descriptor), descriptor.size, source.chunks(descriptor))

    def _add_small(self, name: str, data: bytes) -> None:
        self._add(name, len(data), [data])

    def _add(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        self._write_header(name, size)
        self._write_padded(chunks)

    def _write_header(self, name: str, size: int) -> None:
        """In GNU's format, a header is one block whatever the size, so it can be filled in afterwards."""
        header = tarfile.TarInfo(name)
        header.size = size
        self._file.write(header.tobuf(tarfile.GNU_FORMAT))
        self._written.add(from_the_top(name))

    def _write_padded(self, chunks: Iterable[bytes]) -> None:
        self._file.writelines(chunks)
        self._file.write(bytes(-self._file.tell() % tarfile.BLOCKSIZE))

    def _members_of(self, entries: Iterable[Descriptor]) -> set[str]:
        """The old members that these images need. An index may name platforms that were not saved."""
        names = set()
        for entry in entries:
            name = blob_name(entry)
            names.add(from_the_top(name))
            if entry.media_type in media.DOCUMENTS and self._old.size(name) is not None:
                names |= self._members_of(parts_of(self._old.small(name), self._address.text))
        return names


class OciArchiveSink(ArchiveSink):
    def _refuse_other_kind(self) -> None:
        if self._old.size(LISTING) is not None:
            raise self._not_ours("is from `docker save`", f"write docker-archive:{self._address.path}:NAME:TAG")
        if self._old.size(INDEX) is None:
            raise self._not_ours("is not an archive of images")

    def _read_listing(self) -> None:
        self._index = LayoutIndex(self._old)
        self._tag = self._index.tag_to_write(self._address, is_in_place=self._is_in_place)

    def current(self) -> tuple[Source, Document] | None:
        return LayoutSource(self._address, self._old).tagged(self._tag)

    def tag(self, top: Document) -> None:
        self.put_manifest(top)
        self._add_small(MARKER, MARKER_TEXT)
        self._add_small(INDEX, self._index.with_tag(top.descriptor, self._tag))
        replaced = self._index.by_tag().get(self._tag, [])
        staying = [entry for entry in self._index.entries if entry not in replaced]
        self._replaced = self._members_of(replaced) - self._members_of(
            [*staying, *parts_of(top.data, self._address.text)]
        )
