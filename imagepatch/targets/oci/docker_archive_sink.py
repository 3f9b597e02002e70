"""Writes an image into a file for `docker load`.

Layers are stored uncompressed, as `docker save` does. Older engines can't load zstd, and go-containerregistry, which
Kaniko and crane use, takes all layers to be packed like the first.
"""

import hashlib
import json
import os
import tarfile
from collections.abc import Iterator
from typing import Any

from imagepatch.core.errors import UsageError
from imagepatch.targets.oci import media
from imagepatch.targets.oci.address import HUB, FileAddress, registry_address
from imagepatch.targets.oci.archive_sink import ArchiveSink
from imagepatch.targets.oci.descriptor import DamagedImage, Descriptor, dump_json, member, parse_json, parts_of, strings
from imagepatch.targets.oci.docker_archive import LISTING, is_same_name, read_listing
from imagepatch.targets.oci.files import ArchiveFiles, from_the_top
from imagepatch.targets.oci.layers.streams import DAMAGE, decompressed
from imagepatch.targets.oci.layout import INDEX, NAME_ANNOTATION, TAG_ANNOTATION, LayoutIndex, blob_name
from imagepatch.targets.oci.storage import Blobs, Document


class DockerArchiveSink(ArchiveSink):
    def __init__(self, address: FileAddress, *, is_in_place: bool) -> None:
        if address.tag.startswith("@"):
            raise UsageError(f"--tag {address.text} names a number", "give the new image a NAME:TAG")
        super().__init__(address, is_in_place=is_in_place)
        self._unpacked: dict[str, Descriptor] = {}  # by the digest of the layer as it came
        self._diff_ids: list[str] = []

    def _refuse_other_kind(self) -> None:
        if self._old.size(LISTING) is None and self._old.size(INDEX) is not None:
            raise self._not_ours("holds an OCI layout", f"write oci-archive:{self._address.path}:TAG")
        if self._old.size(LISTING) is None:
            raise self._not_ours("is not an archive of images")

    def _read_listing(self) -> None:
        self._entries = read_listing(self._old) if self._old.size(LISTING) is not None else []
        self._names = self._names_to_write()
        # Older engines name a layer's file as they like. Using their names keeps us from storing it twice.
        self._old_layers = {diff_id: name for diff_id, name in self._layers_in_old() if name.endswith(".tar")}

    def _names_to_write(self) -> list[str]:
        """An address without a name stands for the only image there, which must be the base or have no name."""
        if self._address.tag:
            return [_short_name(self._address.tag)]
        names = [name for entry in self._entries for name in self._tags_of(entry)]
        if len(self._entries) > 1 or (names and not self._is_in_place):
            message = f"{self._address.path} holds other images: {', '.join(names) or 'without names'}"
            raise UsageError(message, f"name the new one, as in {self._address.text}:trainer:patched")
        return names

    def _tags_of(self, entry: Any) -> list[str]:
        return strings(entry, "RepoTags", self._address.text)

    def _layers_in_old(self) -> Iterator[tuple[str, str]]:
        image = self._address.text
        for entry in self._entries:
            config = parse_json(self._old.small(member(entry, "Config", str, image)), "a config", image)
            diff_ids = strings(member(config, "rootfs", dict, image), "diff_ids", image)
            yield from zip(diff_ids, strings(entry, "Layers", image), strict=False)

    def has(self, descriptor: Descriptor) -> bool:
        return descriptor.digest in self._unpacked or super().has(descriptor)

    def put_blob(self, descriptor: Descriptor, source: Blobs) -> None:
        if descriptor.media_type not in media.OCI_LAYER_OF:
            super().put_blob(descriptor, source)
            if descriptor.media_type == media.OCI.config:
                self._diff_ids = json.loads(source.document(descriptor).data)["rootfs"]["diff_ids"]
            return
        start, digest, size = self._file.tell(), hashlib.sha256(), 0
        self._file.write(bytes(tarfile.BLOCKSIZE))
        try:
            for chunk in decompressed(source.chunks(descriptor)):
                digest.update(chunk)
                size += self._file.write(chunk)
        except DAMAGE as error:
            raise DamagedImage(source.name, f"its layer {descriptor.short} can't be unpacked ({error})") from None
        self._write_padded([])
        layer = self._unpacked[descriptor.digest] = Descriptor(media.PLAIN_LAYER, f"sha256:{digest.hexdigest()}", size)
        self._file.seek(start)
        self._write_header(self._file_of(layer), size)
        self._file.seek(0, os.SEEK_END)

    def _file_of(self, layer: Descriptor) -> str:
        name = self._old_layers.get(layer.digest, "")
        return name if 0 < len(name.encode()) <= tarfile.LENGTH_NAME else blob_name(layer)

    def tag(self, top: Document) -> None:
        *packed, config = parts_of(top.data, self._address.text)
        layers = [self._unpacked[layer.digest] for layer in packed]
        if [layer.digest for layer in layers] != self._diff_ids:
            raise DamagedImage(
                "the base", "its layers don't have the digests that its config states, so no engine loads it"
            )
        staying = self._other_entries()
        ours = {
            "Config": blob_name(config),
            "RepoTags": self._names,
            "Layers": [self._file_of(each) for each in layers],
        }
        self._add_small(LISTING, dump_json([*staying, ours]))
        had, needed = self._files_of(self._entries), self._files_of(staying)
        if self._old.size(INDEX) is not None:  # newer engines save both lists, and may load by either
            index = LayoutIndex(self._old)
            others = self._list_in(index, top, layers)
            had, needed = had | self._members_of(index.entries), needed | self._members_of(others)
        self._replaced = had - needed

    def _is_ours(self, name: str) -> bool:
        return any(is_same_name(name, ours) for ours in self._names)

    def _other_entries(self) -> list[Any]:
        """An image that has other names too keeps those."""
        if not self._address.tag:
            return []
        staying = []
        for entry in self._entries:
            others = [name for name in self._tags_of(entry) if not self._is_ours(name)]
            if others or not self._tags_of(entry):
                staying.append({**entry, "RepoTags": others})
        return staying

    def _files_of(self, entries: list[Any]) -> set[str]:
        names: set[str] = set()
        for entry in entries:
            assert isinstance(self._old, ArchiveFiles)
            for name in (entry["Config"], *strings(entry, "Layers", self._address.text)):
                names.update(map(from_the_top, self._old.links_from(name)))
        return names

    def _list_in(self, index: LayoutIndex, top: Document, layers: list[Descriptor]) -> list[Descriptor]:
        """Returns the entries that stay."""
        fields = {**json.loads(top.data), "layers": [layer.as_json() for layer in layers]}
        manifest = Document.of(top.descriptor.media_type, dump_json(fields))
        self.put_manifest(manifest)
        staying = []
        if self._address.tag:
            staying = [
                entry for entry in index.entries if not self._is_ours(entry.annotations.get(NAME_ANNOTATION, ""))
            ]
        named = [manifest.descriptor._replace(others={"annotations": _annotations(name)}) for name in self._names]
        self._add_small(INDEX, index.dumped([*staying, *(named or [manifest.descriptor])]))
        return staying


def _short_name(name: str) -> str:
    """`docker load` wants the tag written out."""
    address = registry_address(name)
    if address.host == HUB:
        return f"{address.repository.removeprefix('library/')}:{address.tag}"
    return f"{address.host}/{address.repository}:{address.tag}"


def _annotations(name: str) -> dict[str, str]:
    address = registry_address(name)
    return {NAME_ANNOTATION: f"{address.host}/{address.repository}:{address.tag}", TAG_ANNOTATION: address.tag}
