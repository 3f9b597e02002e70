"""Reads an OCI layout, in a folder or in a tar file."""

from collections.abc import Iterator
from typing import Any

from imagepatch.core.errors import UsageError
from imagepatch.images import media
from imagepatch.images.address import FileAddress
from imagepatch.images.descriptor import Descriptor, dump_json, member, parse_json
from imagepatch.images.folders import Files
from imagepatch.images.storage import Document, Source

INDEX = "index.json"
MARKER = "oci-layout"
TAG_ANNOTATION = "org.opencontainers.image.ref.name"


def blob_name(descriptor: Descriptor) -> str:
    return "blobs/" + descriptor.digest.replace(":", "/")


def tag_of(entry: Any, image: str) -> str:
    return member(member(entry, "annotations", dict, image), TAG_ANNOTATION, str, image)


class LayoutSource(Source):
    def __init__(self, address: FileAddress, files: Files) -> None:
        self.name, self._tag, self._files = address.text, address.tag, files

    def _chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        return self._files.chunks(blob_name(descriptor))

    def top(self) -> Document:
        entries = self._named_entries()
        if len(entries) == 1:
            return self.document(Descriptor.parse(entries[0], self.name))
        # Several platforms under one tag, with no index of their own.
        return Document.of(media.OCI.listing, dump_json({"schemaVersion": 2, "manifests": entries}))

    def _named_entries(self) -> list[Any]:
        if self._files.size(INDEX) is None:
            hint = "check the path; for a file from `docker save`, write docker-archive:"
            raise UsageError(f"{self.name} is not an OCI layout: it has no {INDEX}", hint)
        index = parse_json(self._files.small(INDEX), INDEX, self.name)
        by_tag: dict[str, list[Any]] = {}
        for entry in member(index, "manifests", list, self.name):
            by_tag.setdefault(tag_of(entry, self.name), []).append(entry)
        if not self._tag and len(by_tag) == 1:
            return next(iter(by_tag.values()))
        if self._tag and self._tag in by_tag:
            return by_tag[self._tag]
        problem = f"has no image with the tag {self._tag}" if self._tag else "does not hold exactly one image"
        tags = ", ".join(filter(None, by_tag)) or "none"
        raise UsageError(f"{self.name} {problem}", f"name one of its tags after a colon: {tags}")
