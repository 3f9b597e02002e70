"""Writes an image into an OCI layout or a tar file. What the address names changes by one rename, at the end."""

import contextlib
import fcntl
import json
import os
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from imagepatch.core.errors import UsageError
from imagepatch.fs.folder import errors_name
from imagepatch.fs.temporary import temporary_beside
from imagepatch.images import media
from imagepatch.images.address import DOCKER_ARCHIVE, HUB, FileAddress, registry_address
from imagepatch.images.descriptor import Descriptor, dump_json, member, parse_json
from imagepatch.images.docker_archive import LISTING
from imagepatch.images.layout import INDEX, MARKER, TAG_ANNOTATION, blob_name, tag_of
from imagepatch.images.storage import Blobs, Document, Sink

_MARKER_TEXT = dump_json({"imageLayoutVersion": "1.0.0"})


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the path's place if the block ends well."""
    staged = Path(temporary_beside(str(path)))
    try:
        with errors_name(str(path)):
            file = open(staged, "xb")  # noqa: SIM115 (errors in the caller's block are not this file's)
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(staged, path)
    finally:
        staged.unlink(missing_ok=True)


def _index_entry(top: Document, tag: str) -> dict[str, Any]:
    entry = top.descriptor.as_json()
    if tag:
        entry["annotations"] = {TAG_ANNOTATION: tag}
    return entry


def _index(entries: list[Any]) -> dict[str, Any]:
    return {"schemaVersion": 2, "mediaType": media.OCI.listing, "manifests": entries}


class LayoutSink(Sink):
    """The layout's other images stay."""

    def __init__(self, address: FileAddress) -> None:
        self._address, self._folder = address, Path(address.path)
        is_free = not self._folder.exists() or (self._folder.is_dir() and not any(self._folder.iterdir()))
        if not is_free and not (self._folder / MARKER).exists():
            raise UsageError(f"{address.path} exists, and is not an OCI layout", "name another folder")

    def has(self, descriptor: Descriptor) -> bool:
        path = self._folder / blob_name(descriptor)
        return path.is_file() and path.stat().st_size == descriptor.size

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        if not (self._folder / MARKER).exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / MARKER).write_bytes(_MARKER_TEXT)
        path = self._folder / blob_name(descriptor)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.writelines(source.chunks(descriptor))

    def tag(self, top: Document) -> None:
        self.put_manifest(top)
        name, tag = self._address.text, self._address.tag
        path = self._folder / INDEX
        with open(self._folder / MARKER, "r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # another run may be adding its own tag
            index = parse_json(path.read_bytes(), INDEX, name) if path.exists() else _index([])
            others = [entry for entry in member(index, "manifests", list, name) if tag_of(entry, name) != tag]
            with replacing(path) as file:
                file.write(dump_json({**index, "manifests": [*others, _index_entry(top, tag)]}))


class ArchiveSink(Sink):
    """Writes a new tar file of either kind. It has no dates, so that the same image gives the same file."""

    def __init__(self, address: FileAddress, file: IO[bytes]) -> None:
        self._address, self._file = address, file
        self._digests: set[str] = set()
        self._repo_tags = [_repo_tag(address.tag)] if address.transport == DOCKER_ARCHIVE and address.tag else []

    def has(self, descriptor: Descriptor) -> bool:
        return descriptor.digest in self._digests

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        self._add(blob_name(descriptor), descriptor.size, source.chunks(descriptor))
        self._digests.add(descriptor.digest)

    def tag(self, top: Document) -> None:
        if self._address.transport == DOCKER_ARCHIVE:
            self._add_small(LISTING, dump_json([self._docker_entry(top)]))
        else:
            self.put_manifest(top)
            self._add_small(MARKER, _MARKER_TEXT)
            self._add_small(INDEX, dump_json(_index([_index_entry(top, self._address.tag)])))
        self._file.write(bytes(2 * tarfile.BLOCKSIZE))

    def _docker_entry(self, manifest: Document) -> dict[str, Any]:
        fields = json.loads(manifest.data)
        pointers = [Descriptor.parse(pointer, self._address.text) for pointer in (fields["config"], *fields["layers"])]
        config, *layers = map(blob_name, pointers)
        return {"Config": config, "RepoTags": self._repo_tags, "Layers": layers}

    def _add_small(self, name: str, data: bytes) -> None:
        self._add(name, len(data), [data])

    def _add(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        header = tarfile.TarInfo(name)
        header.size = size
        self._file.write(header.tobuf())
        self._file.writelines(chunks)
        self._file.write(bytes(-size % tarfile.BLOCKSIZE))


def _repo_tag(name: str) -> str:
    """`docker load` wants the tag written out."""
    address = registry_address(name)
    host = "" if address.host == HUB else f"{address.host}/"
    return f"{host}{address.repository}:{address.tag}"
