"""Writes an image into an OCI layout. The layout's other images stay.

See "Content" and "index.json file" in the image spec's image-layout.md.
"""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.trees.temporary import TEMPORARY
from imagepatch.targets.oci.address import FileAddress
from imagepatch.targets.oci.atomic_replace import locked, replacing
from imagepatch.targets.oci.descriptor import DamagedImage, Descriptor
from imagepatch.targets.oci.files import FolderFiles
from imagepatch.targets.oci.layout import INDEX, MARKER, MARKER_TEXT, LayoutIndex, LayoutSource, blob_name
from imagepatch.targets.oci.storage import Blobs, Document, Sink, Source


class LayoutSink(Sink):
    def __init__(self, address: FileAddress, *, is_in_place: bool) -> None:
        self._address, self._folder, self._is_in_place = address, Path(address.path), is_in_place
        if not self._folder.exists() or (self._folder.is_dir() and not any(self._folder.iterdir())):
            return
        if not (self._folder / MARKER).exists():
            raise UsageError(f"{address.path} exists, and is not an OCI layout", "name another folder")
        self._read()

    def _read(self) -> None:
        files = FolderFiles(self._address.path, self._address.text)
        self._stored, self._index = LayoutSource(self._address, files), LayoutIndex(files)
        self._tag = self._index.tag_to_write(self._address, is_in_place=self._is_in_place)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """The folder is a layout that other tools can read from the start."""
        self._folder.mkdir(parents=True, exist_ok=True)
        marker = self._folder / MARKER
        with locked(marker):
            self._read()
            if b"imageLayoutVersion" not in marker.read_bytes():
                marker.write_bytes(MARKER_TEXT)
            (self._folder / "blobs").mkdir(exist_ok=True)
            if not (self._folder / INDEX).exists():
                self._write(INDEX, [self._index.dumped([])])
            yield

    def current(self) -> tuple[Source, Document] | None:
        return self._stored.tagged(self._tag)

    def has(self, descriptor: Descriptor) -> bool:
        """A damaged blob counts as missing, and so it is written again."""
        try:
            for _ in self._stored.chunks(descriptor):
                pass
        except DamagedImage:
            return False
        return True

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        self._write(blob_name(descriptor), source.chunks(descriptor))

    def tag(self, top: Document) -> None:
        self.put_manifest(top)
        self._write(INDEX, [self._index.with_tag(top.descriptor, self._tag)])

    def _write(self, name: str, chunks: Iterable[bytes]) -> None:
        """It is staged outside `blobs`, where other tools take every file for a blob."""
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, staged=self._folder / TEMPORARY) as file:
            file.writelines(chunks)
