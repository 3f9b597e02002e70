"""An image in a registry, a layout or an archive. Nothing of it is run or unpacked."""

import contextlib
from collections.abc import Iterator

from imagepatch.core.errors import UsageError
from imagepatch.core.progress import Progress
from imagepatch.targets.image_view import image_view
from imagepatch.targets.oci.address import parse_address
from imagepatch.targets.oci.image import Image, Selection, select_images
from imagepatch.targets.oci.layers.stored import open_layers
from imagepatch.targets.oci.layers.tree import LayerTree
from imagepatch.targets.oci.open import open_source
from imagepatch.targets.oci.platform import Platform
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View


def select(reference: Reference) -> Selection:
    """The image of each platform that was asked for. No layer is read yet."""
    platforms = [Platform.parse(text) for given in reference.access.platforms for text in given.split(",")]
    source = open_source(parse_address(reference.name), reference.access.progress, insecure=reference.access.insecure)
    return select_images(source, platforms)


def only_image(selection: Selection, name: str) -> Image:
    """For work that is done on one platform. Of several, that is this machine's."""
    images = selection.images
    if len(images) > 1:
        images = [image for image in images if Platform.of_this_machine().covers(image.platform)]
    if len(images) != 1:
        platforms = ", ".join(str(image.platform) for image in selection.images)
        raise UsageError(f"{name} has several platforms: {platforms}", "name one with --platform")
    return images[0]


def shown_name(name: str, image: Image, selection: Selection) -> str:
    return f"{name} ({image.platform})" if len(selection.images) > 1 else name


@contextlib.contextmanager
def open_tree(image: Image, progress: Progress) -> Iterator[LayerTree]:
    with open_layers(image.source, image.layers, progress) as layers:
        yield LayerTree(layers)


@contextlib.contextmanager
def open_stored(reference: Reference) -> Iterator[View]:
    """The view of its only platform, or else of this machine's."""
    selection = select(reference)
    image = only_image(selection, reference.name)
    notes = []
    if len(selection.images) > 1:
        notes.append(f"{reference.name} has several platforms; this is {image.platform}, and --platform picks another")
    with open_tree(image, reference.access.progress) as tree:
        yield image_view(tree, image.config, reference, notes, architecture=image.platform.architecture)


def each_platform(reference: Reference) -> Iterator[View]:
    """A view can be read until the next is asked for."""
    selection = select(reference)
    for image in selection.images:
        name = shown_name(reference.name, image, selection)
        with open_tree(image, reference.access.progress) as tree:
            yield image_view(
                tree, image.config, reference._replace(name=name), architecture=image.platform.architecture
            )
