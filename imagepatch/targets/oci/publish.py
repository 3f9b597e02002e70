"""Sends all that a new tag will point to."""

from collections.abc import Iterator, Sequence

from imagepatch.core.progress import Progress
from imagepatch.targets.oci import media
from imagepatch.targets.oci.derived import Derived
from imagepatch.targets.oci.descriptor import Descriptor, parts_of
from imagepatch.targets.oci.platform_index import NewTag
from imagepatch.targets.oci.storage import Blobs, Document, Held, Sink, Source


def send_parts(new: NewTag, images: Sequence[Derived], base: Source, sink: Sink, progress: Progress) -> None:
    """Whatever we have not made, and the tag did not have, comes from `base`."""
    made: dict[str, Blobs] = {}
    for image in images:
        made.update({document.descriptor.digest: Held(document) for document in (image.config, image.manifest)})
        if image.layer:
            made[image.layer.descriptor.digest] = _Announced(image.layer, "writing layer", progress)
    copied = _Announced(base, "copying layer", progress)

    def send_parts_of(document: Document) -> None:
        for part in parts_of(document.data, base.name):
            if part in new.kept or media.is_foreign(part.media_type):
                continue
            if part.media_type in media.DOCUMENTS:
                manifest = made.get(part.digest, base).document(part)
                send_parts_of(manifest)
                sink.put_manifest(manifest)
                continue
            source = made.get(part.digest, copied)
            if not sink.has(part) and not sink.mount(part, source):
                sink.put_blob(part, source)

    send_parts_of(new.top)


class _Announced(Blobs):
    def __init__(self, blobs: Blobs, doing: str, progress: Progress) -> None:
        self.name, self.repository = blobs.name, blobs.repository
        self._blobs, self._doing, self._progress = blobs, doing, progress

    def chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        what = f"{self._doing} {descriptor.short}"
        return self._progress.following(what, descriptor.size, self._blobs.chunks(descriptor))
