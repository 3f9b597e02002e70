"""Reads an OCI layout, in a folder or in a tar file. See the image spec's "Image Layout"."""

from collections.abc import Iterator

from imagepatch.core.errors import UsageError
from imagepatch.targets.oci import media
from imagepatch.targets.oci.address import FileAddress
from imagepatch.targets.oci.descriptor import Descriptor, dump_json, member, parse_json
from imagepatch.targets.oci.files import Files
from imagepatch.targets.oci.storage import Document, Source

INDEX = "index.json"
MARKER = "oci-layout"
MARKER_TEXT = dump_json({"imageLayoutVersion": "1.0.0"})
TAG_ANNOTATION = "org.opencontainers.image.ref.name"
NAME_ANNOTATION = "io.containerd.image.name"  # the whole name, under which Docker loads it
_OF_ONE_IMAGE = (TAG_ANNOTATION, NAME_ANNOTATION, "config.digest")
_SUBJECT_ANNOTATION = "io.containerd.manifest.subject"


def blob_name(descriptor: Descriptor) -> str:
    return "blobs/" + descriptor.digest.replace(":", "/")


class LayoutIndex:
    """A layout's list of images. One that is missing counts as empty."""

    def __init__(self, files: Files) -> None:
        name = files.image
        is_there = files.size(INDEX) is not None
        empty = {"schemaVersion": 2, "mediaType": media.OCI.listing}
        self._fields = parse_json(files.small(INDEX), INDEX, name) if is_there else empty
        self.entries = [Descriptor.parse(entry, name) for entry in member(self._fields, "manifests", list, name)]

    def by_tag(self) -> dict[str, list[Descriptor]]:
        """A signature or an SBOM is no image, and has no tag. Images that share a tag go by their whole names."""
        names: dict[str, set[str]] = {}
        for entry in self.entries:
            names.setdefault(entry.annotations.get(TAG_ANNOTATION, ""), set()).add(
                entry.annotations.get(NAME_ANNOTATION, "")
            )
        found: dict[str, list[Descriptor]] = {}
        for entry in self.entries:
            tag = entry.annotations.get(TAG_ANNOTATION, "")
            if len(names[tag]) > 1:
                tag = entry.annotations.get(NAME_ANNOTATION, tag)
            is_referrer = entry.is_artifact or _SUBJECT_ANNOTATION in entry.annotations
            if tag or not is_referrer:
                found.setdefault(tag, []).append(entry)
        return found

    def tag_to_write(self, address: FileAddress, *, is_in_place: bool) -> str:
        """An address without a tag stands for the only image there, which must be the base or have no name."""
        by_tag = self.by_tag()
        if address.tag or not by_tag:
            return address.tag
        if len(by_tag) == 1 and is_in_place:
            return next(iter(by_tag))
        if len(by_tag.get("", ())) == len(by_tag) == 1:
            return ""
        message = f"{address.path} holds other images: {', '.join(tag or 'without a tag' for tag in by_tag)}"
        raise UsageError(message, f"name the new one, as in {address.text}:patched")

    def with_tag(self, top: Descriptor, tag: str) -> bytes:
        """The annotations that name its base must go, or Docker would load it in that one's place."""
        replaced = self.by_tag().get(tag, [])
        annotations = {key: value for key, value in top.annotations.items() if key not in _OF_ONE_IMAGE}
        if replaced and NAME_ANNOTATION in replaced[0].annotations:
            annotations[NAME_ANNOTATION] = replaced[0].annotations[NAME_ANNOTATION]
        if tag:
            annotations[TAG_ANNOTATION] = tag
        others = {key: value for key, value in top.others.items() if key != "annotations"}
        if annotations:
            others["annotations"] = annotations
        return self.dumped([*(entry for entry in self.entries if entry not in replaced), top._replace(others=others)])

    def dumped(self, entries: list[Descriptor]) -> bytes:
        return dump_json({**self._fields, "manifests": [entry.as_json() for entry in entries]})


class LayoutSource(Source):
    def __init__(self, address: FileAddress, files: Files) -> None:
        self.name, self._tag, self._files = address.text, address.tag, files

    def _chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        return self._files.chunks(blob_name(descriptor))

    def top(self) -> Document:
        if self._files.size(INDEX) is None:
            hint = "check the path; for a file from `docker save`, write docker-archive:"
            raise UsageError(f"{self.name} is not an OCI layout: it has no {INDEX}", hint)
        by_tag = LayoutIndex(self._files).by_tag()
        if not self._tag and len(by_tag) == 1:
            return self._top_of(next(iter(by_tag.values())))
        if self._tag and self._tag in by_tag:
            return self._top_of(by_tag[self._tag])
        problem = f"has no image with the tag {self._tag}" if self._tag else "does not hold exactly one image"
        tags = ", ".join(filter(None, by_tag)) or "none"
        raise UsageError(f"{self.name} {problem}", f"name one of its tags after a colon: {tags}")

    def tagged(self, tag: str) -> tuple[Source, Document] | None:
        entries = LayoutIndex(self._files).by_tag().get(tag)
        return (self, self._top_of(entries)) if entries else None

    def _top_of(self, entries: list[Descriptor]) -> Document:
        if len(entries) == 1:
            return self.document(entries[0])
        # Several platforms under one tag, with no index of their own.
        fields = {"schemaVersion": 2, "manifests": [entry.as_json() for entry in entries]}
        return Document.of(media.OCI.listing, dump_json(fields))
