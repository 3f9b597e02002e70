"""Decides what the new tag names: the one manifest, or an index with the platforms that stay.

See "Image Index Property Descriptions" in the image spec's image-index.md.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.targets.oci import media
from imagepatch.targets.oci.derived import Derived
from imagepatch.targets.oci.descriptor import Descriptor, dump_json
from imagepatch.targets.oci.image import Selection, is_attestation, is_index, manifests_of, platform_of, stated_platform
from imagepatch.targets.oci.platform import Platform
from imagepatch.targets.oci.storage import Document, Sink

_SUBJECT = "vnd.docker.reference.digest"  # the image that an attestation is about


class NewTag(NamedTuple):
    top: Document
    kept: list[Descriptor]  # what the tag had before, and still has
    notes: list[str]


class _OldTag(NamedTuple):
    top: Document | None  # if it is an index
    entries: list[Descriptor]  # each states its platform


def compose(bases: Selection, images: Sequence[Derived], sink: Sink, *, is_narrowed: bool) -> NewTag:
    """`is_narrowed` says that the user has named the platforms."""
    name = bases.source.name
    if not is_narrowed and all(image.is_unchanged for image in images):
        return NewTag(bases.top, [], [])
    built = [_with_platform(image.manifest.descriptor, image.base.platform) for image in images]
    old = _old_tag(bases, sink, is_narrowed=is_narrowed)
    entries = _merged(old.entries, built, [*old.entries, *bases.entries], name)
    kept = [entry for entry in entries if entry in old.entries and entry not in built]
    notes = _notes(bases, entries, kept)
    base_index = bases.top if is_index(bases.top, name) else None
    if old.top and entries == old.entries:
        return NewTag(old.top, kept, notes)
    if base_index and entries == bases.entries:
        return NewTag(base_index, kept, notes)
    indexes = [index for index in (base_index, old.top) if index]
    index = _index(entries, indexes)
    has_annotations = bool(indexes) and (built[0].annotations or "annotations" in json.loads(index.data))
    if len(entries) > 1 or has_annotations or (base_index and not is_narrowed):
        return NewTag(index.in_place_of(bases.top) if base_index else index, kept, notes)
    return NewTag(images[0].manifest, kept, notes)


def single(bases: Selection, image: Derived) -> NewTag:
    """For a place that can't hold an index."""
    return NewTag(image.manifest, [], _notes(bases, [image.manifest.descriptor], []))


def _old_tag(bases: Selection, sink: Sink, *, is_narrowed: bool) -> _OldTag:
    """A build of all platforms replaces the tag, unless that is the base itself."""
    has_others = any(not is_attestation(entry) for entry in _not_built(bases))
    current = sink.current() if is_narrowed or has_others else None
    if current is None:
        return _OldTag(None, [])
    source, top = current
    if not is_narrowed and top.data != bases.top.data:
        return _OldTag(None, [])
    if not is_index(top, source.name):
        entry = top.descriptor._replace(others={})
        return _OldTag(None, [_with_platform(entry, platform_of(entry, source))])
    entries = manifests_of(top, source)
    return _OldTag(
        top, [each if is_attestation(each) else _with_platform(each, platform_of(each, source)) for each in entries]
    )


def _not_built(bases: Selection) -> list[Descriptor]:
    built = {image.manifest.descriptor.digest for image in bases.images}
    return [entry for entry in bases.entries if entry.digest not in built]


def _with_platform(entry: Descriptor, platform: Platform) -> Descriptor:
    if stated_platform(entry, entry.digest).os:
        return entry
    return entry._replace(others={**entry.others, "platform": platform.as_json()})


def _merged(old: list[Descriptor], built: list[Descriptor], attested: list[Descriptor], name: str) -> list[Descriptor]:
    """A built image takes the place of the old one for its platform. An attestation stays while its image does."""
    waiting = list(built)
    entries = []
    for entry in old:
        if is_attestation(entry):
            continue
        platform = stated_platform(entry, name)
        rivals = [each for each in built if stated_platform(each, name).is_same_as(platform)]
        entries += [each for each in rivals if each in waiting] if rivals else [entry]
        waiting = [each for each in waiting if each not in rivals]
    entries += waiting
    digests = {entry.digest for entry in entries}
    for entry in attested:
        if is_attestation(entry) and entry.annotations.get(_SUBJECT) in digests and entry not in entries:
            entries.append(entry)
    return entries


def _index(entries: list[Descriptor], earlier: list[Document]) -> Document:
    """It has the annotations of the earlier indexes. Of two with one name, the first wins."""
    annotations: dict[str, str] = {}
    for index in earlier:
        annotations = {**(json.loads(index.data).get("annotations") or {}), **annotations}
    is_dockers = not annotations and all(entry.media_type == media.DOCKER.manifest for entry in entries)
    media_type = media.DOCKER.listing if is_dockers else media.OCI.listing
    fields = {"schemaVersion": 2, "mediaType": media_type, "manifests": [entry.as_json() for entry in entries]}
    if annotations:
        fields["annotations"] = annotations
    return Document.of(media_type, dump_json(fields))


def _notes(bases: Selection, entries: list[Descriptor], kept: list[Descriptor]) -> list[str]:
    name = bases.source.name
    staying = [str(stated_platform(entry, name)) for entry in kept if not is_attestation(entry)]
    left_out: list[str] = []
    for entry in _not_built(bases):
        what = "attestations" if is_attestation(entry) else str(stated_platform(entry, name))
        if entry not in entries and what not in (*staying, *left_out):
            left_out.append(what)
    notes = []
    if staying:
        notes.append(f"the tag keeps its image for {', '.join(staying)}, which this build has not looked at")
    if left_out:
        notes.append(f"the new image leaves out what the base has besides: {', '.join(left_out)}")
    return notes
