"""Sends patched images to a sink. The tag moves last."""

from collections.abc import Iterator, Sequence

from imagepatch.core.progress import Progress
from imagepatch.images.derived import Derived
from imagepatch.images.descriptor import Descriptor
from imagepatch.images.storage import Blobs, Document, Held, Sink


def publish(images: Sequence[Derived], top: Document, sink: Sink, progress: Progress) -> None:
    """`top` is the one image's manifest, or the index of them all."""
    for image in images:
        for descriptor in image.base.layers:
            _send(descriptor, _Announced(image.base.source, "copying layer", progress), sink)
        if image.layer:
            _send(image.layer.descriptor, _Announced(image.layer, "writing layer", progress), sink)
        _send(image.config.descriptor, Held(image.config), sink)
        if image.manifest != top:
            sink.put_manifest(image.manifest)
    sink.tag(top)


def _send(descriptor: Descriptor, source: Blobs, sink: Sink) -> None:
    if not sink.has(descriptor) and not sink.mount(descriptor, source):
        sink.put_blob(descriptor, source)


class _Announced(Blobs):
    def __init__(self, blobs: Blobs, doing: str, progress: Progress) -> None:
        self.name, self.repository = blobs.name, blobs.repository
        self._blobs, self._doing, self._progress = blobs, doing, progress

    def chunks(self, descriptor: Descriptor) -> Iterator[bytes]:
        what = f"{self._doing} {descriptor.short}"
        return self._progress.following(what, descriptor.size, self._blobs.chunks(descriptor))
