"""The one way from a reference to a view."""

import contextlib
import dataclasses
from collections.abc import Iterator

from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View


@contextlib.contextmanager
def open_view(reference: Reference) -> Iterator[View]:
    """The view can be read until the block ends."""
    with _opened(reference) as view:
        if reference.state and not view.store.folder:
            note = f"--state means nothing for --{reference.kind}: upstream's own code has no record"
            view = dataclasses.replace(view, notes=(*view.notes, note))
        yield view


def each_view(reference: Reference) -> Iterator[View]:
    """One for each platform of the target. A view can be read until the next is asked for."""
    if reference.kind == "image":
        from imagepatch.targets.oci.address import has_transport

        if has_transport(reference.name):
            from imagepatch.targets.oci_image import each_platform

            yield from each_platform(reference)
            return
    with open_view(reference) as view:
        yield view


def _opened(reference: Reference) -> contextlib.AbstractContextManager[View]:
    """Each kind's code is loaded only for a target of that kind."""
    if reference.kind == "folder":
        from imagepatch.targets.folder import folder_view

        return contextlib.nullcontext(folder_view(reference))
    if reference.kind == "image":
        from imagepatch.targets.image import open_image

        return open_image(reference)
    if reference.kind == "git":
        from imagepatch.targets.git import open_git

        return open_git(reference)
    from imagepatch.targets.wheel import open_release, open_wheel

    return open_wheel(reference.name) if reference.kind == "wheel" else open_release(reference.name)
