"""Reads a file from `docker save`. It has no manifest of a registry's kind, so one is made up.

See "Combined Image JSON + Filesystem Changeset Format" in the Docker Image Specification.
"""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from imagepatch.core.errors import UsageError
from imagepatch.targets.oci import media
from imagepatch.targets.oci.address import FileAddress, registry_address
from imagepatch.targets.oci.descriptor import DamagedImage, Descriptor, dump_json, member, parse_json, strings
from imagepatch.targets.oci.files import Files
from imagepatch.targets.oci.storage import Document, Source

LISTING = "manifest.json"
_NAMED_BY_DIGEST = re.compile(r"(?:blobs/sha256/|sha256:)?([0-9a-f]{64})(?:\.json)?")


class DockerArchiveSource(Source):
    stores_manifests = False

    def __init__(self, address: FileAddress, files: Files) -> None:
        self.name, self._tag, self._files = address.text, address.tag, files
        self._names: dict[str, str] = {}  # by digest

    def _chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        return self._files.chunks(self._names[descriptor.digest])

    def top(self) -> Document:
        entry = self._named_entry()
        config = self._described(media.OCI.config, member(entry, "Config", str, self.name))
        stored = parse_json(self.document(config).data, "its config", self.name)
        diff_ids = strings(member(stored, "rootfs", dict, self.name), "diff_ids", self.name)
        names = strings(entry, "Layers", self.name)
        if len(names) != len(diff_ids):
            raise DamagedImage(self.name, f"its config and its {LISTING} disagree on the number of layers")
        layers = [self._layer(name, diff_id).as_json() for name, diff_id in zip(names, diff_ids, strict=True)]
        manifest = {"schemaVersion": 2, "config": config.as_json(), "layers": layers}
        return Document.of(media.OCI.manifest, dump_json(manifest))

    def _named_entry(self) -> Any:
        if self._files.size(LISTING) is None:
            hint = "check the path; for a tar file of an OCI layout, write oci-archive:"
            raise UsageError(f"{self.name} is not from `docker save`: it has no {LISTING}", hint)
        entries = read_listing(self._files)
        if not self._tag and len(entries) == 1:
            return entries[0]
        offered = []
        for number, entry in enumerate(entries):
            tags = strings(entry, "RepoTags", self.name)
            if self._tag == f"@{number}" or any(is_same_name(tag, self._tag) for tag in tags):
                return entry
            offered += tags or [f"@{number}"]
        problem = f"has no image {self._tag}" if self._tag else "does not hold exactly one image"
        raise UsageError(f"{self.name} {problem}", f"name one after a colon: {', '.join(offered) or 'it has none'}")

    def _layer(self, name: str, diff_id: str) -> Descriptor:
        media_type = media.layer_type_of(next(self._files.chunks(name), b""))
        return self._described(media_type, name, digest=diff_id if media_type == media.PLAIN_LAYER else "")

    def _described(self, media_type: str, name: str, digest: str = "") -> Descriptor:
        fields = {"mediaType": media_type, "digest": digest or self._digest_of(name), "size": self._files.size(name)}
        descriptor = Descriptor.parse(fields, self.name)
        self._names[descriptor.digest] = name
        return descriptor

    def _digest_of(self, name: str) -> str:
        if named := _NAMED_BY_DIGEST.fullmatch(name):
            return f"sha256:{named[1]}"
        digest = hashlib.sha256()
        for chunk in self._files.chunks(name):
            digest.update(chunk)
        return f"sha256:{digest.hexdigest()}"


def read_listing(files: Files) -> list[Any]:
    entries = parse_json(files.small(LISTING), LISTING, files.image)
    if not isinstance(entries, list):
        raise DamagedImage(files.image, f"its {LISTING} is not a list")
    return entries


def is_same_name(stored: str, given: str) -> bool:
    """Either may leave out the default host or tag."""
    if not stored or not given or given.startswith("@"):
        return False
    return registry_address(stored)._replace(text="") == registry_address(given)._replace(text="")
