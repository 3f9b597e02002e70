"""Chooses how to build, by where the base is and where the new image goes."""

import os
import re
import tempfile
from collections.abc import Callable

from imagepatch.core.errors import UsageError
from imagepatch.delivery.build_request import Built, Order
from imagepatch.delivery.engine import build_in_engine, tag_if_sound
from imagepatch.delivery.layer.builder import build_in_layer
from imagepatch.targets import engine
from imagepatch.targets.image import refuse_platform
from imagepatch.targets.oci.address import (
    DOCKER_ARCHIVE,
    Address,
    FileAddress,
    RegistryAddress,
    has_transport,
    is_squashed,
    needs_engine,
    parse_address,
)
from imagepatch.targets.oci.image import Selection
from imagepatch.targets.oci.open import open_sink
from imagepatch.targets.oci_image import select

_ENGINE_TAG = re.compile(r"(?:[\w.-]+(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*(?::\w[\w.-]{0,127})?")


def build(order: Order, progress: Callable[[str], None]) -> Built:
    """`progress` gets each line of an engine's output."""
    _refuse_impossible(order)
    notes = [note for overlay in order.overlays for note in overlay.notes]
    base = engine.inspect(order.base) if needs_engine(order.base) else None
    # FROM would run the triggers, on our build context, and then drop them.
    if base and needs_engine(order.tag) and not base.config.triggers:
        return build_in_engine(order, progress).with_notes(notes)
    if has_transport(order.tag):
        if order.spec.has_tests:
            notes.append("the spec's tests were not run, since that needs an engine; see `imagepatch test --image`")
        return _build_layer(order, parse_address(order.tag)).with_notes(notes)
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch, engine.temporary_tag() as image:
        archive = os.path.join(scratch, "new.tar")
        built = _build_layer(order, FileAddress(order.tag, DOCKER_ARCHIVE, archive, image))
        if built.ok:
            engine.load(archive, order.tag)
            built = tag_if_sound(image, built.results[0], order, progress)
    return built.with_notes(notes)


def _build_layer(order: Order, address: Address) -> Built:
    base = parse_address(order.base) if has_transport(order.base) else None
    sink = open_sink(address, base, order.access.progress, insecure=order.access.insecure)
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        return build_in_layer(order, _bases(order, scratch), address, sink)


def _bases(order: Order, scratch: str) -> Selection:
    reference = order.reference(order.base)
    if has_transport(order.base):
        return select(reference)
    refuse_platform(reference)
    archive = os.path.join(scratch, "base.tar")
    engine.save(order.base, archive)
    return select(reference._replace(name=DOCKER_ARCHIVE + archive))


def _refuse_impossible(order: Order) -> None:
    for name in (order.base, order.tag):
        if is_squashed(name):
            message = f"{name} is a squashfs image, which has no layers to add to"
            raise UsageError(message, "use `imagepatch mounts`, or patch the image that it was made from")
    if has_transport(order.tag):
        address = parse_address(order.tag)
        if isinstance(address, RegistryAddress) and address.digest:
            raise UsageError(f"--tag {order.tag} names a digest, which only the content decides", "name a tag")
    elif not _ENGINE_TAG.fullmatch(order.tag):
        raise UsageError(f"--tag {order.tag} is not a valid image name", "use lower case, as in team/trainer:patched")
