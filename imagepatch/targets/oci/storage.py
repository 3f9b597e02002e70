"""What every place that stores images offers. Sources and sinks know nothing of each other."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.targets.oci.address import RegistryAddress
from imagepatch.targets.oci.descriptor import Descriptor, small_document, verified


class Document(NamedTuple):
    """An index, a manifest or a config."""

    descriptor: Descriptor
    data: bytes

    @classmethod
    def of(cls, media_type: str, data: bytes) -> "Document":
        return cls(Descriptor.of(media_type, data), data)

    def in_place_of(self, old: "Document") -> "Document":
        return self._replace(descriptor=self.descriptor.in_place_of(old.descriptor))


class Blobs:
    """Content by digest. Several threads may read at once."""

    name: str  # for messages
    repository: RegistryAddress | None = None  # if a registry could mount its blobs

    def _chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        raise NotImplementedError

    def chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        """Raises at the end if they don't match the digest."""
        return verified(self._chunks(descriptor), descriptor, self.name)

    def document(self, descriptor: Descriptor) -> Document:
        return Document(descriptor, small_document(self.chunks(descriptor), descriptor.digest, self.name))


class Source(Blobs):
    stores_manifests = True  # or else it makes them up, and their digests mean nothing to anyone

    def top(self) -> Document:
        """The manifest or the index that the address names."""
        raise NotImplementedError


class Sink:
    """Takes blobs, then manifests. Only `tag` changes what the address names."""

    def writing(self) -> contextlib.AbstractContextManager[object]:
        """All other calls are made inside it."""
        return contextlib.nullcontext()

    def current(self) -> tuple[Source, Document] | None:
        """What the address names now, if the new image could be put beside it in an index."""
        return None

    def has(self, descriptor: Descriptor) -> bool:
        raise NotImplementedError

    def mount(self, descriptor: Descriptor, source: Blobs) -> bool:
        """Take the blob without copying it, if that can be done."""
        return False

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        raise NotImplementedError

    def put_manifest(self, manifest: Document) -> None:
        """One that an index will name."""
        self.put_blob(manifest.descriptor, Held(manifest))

    def tag(self, top: Document) -> None:
        raise NotImplementedError


class Held(Blobs):
    """One document, in memory."""

    name = "the new image"

    def __init__(self, document: Document) -> None:
        self._data = document.data

    def _chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        yield self._data
