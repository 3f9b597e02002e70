"""Builds without an engine: one new layer and a new config for each platform, verified before anything is sent."""

import dataclasses
import os
import tempfile
import time
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.progress import SILENT
from imagepatch.core.results import Result
from imagepatch.delivery.build_context import spec_root
from imagepatch.delivery.build_request import Built, Order
from imagepatch.delivery.label import Inherited, with_label
from imagepatch.delivery.layer.destination import LayerDestination
from imagepatch.delivery.layer.overlay import copy_into
from imagepatch.delivery.operations import Apply, Configure, CopyOverlay, Verify, operations
from imagepatch.delivery.verification import Verified, verify_built
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.plan.trial import config_change_for
from imagepatch.spec.identity import MOUNTED_AT, spec_name
from imagepatch.spec.model import Patch, Spec
from imagepatch.targets.image_view import image_view
from imagepatch.targets.oci import media
from imagepatch.targets.oci.address import DOCKER_ARCHIVE, Address, FileAddress
from imagepatch.targets.oci.derived import Derived, derive
from imagepatch.targets.oci.image import Image, Selection
from imagepatch.targets.oci.layers.draft import Draft
from imagepatch.targets.oci.layers.pack import PackedLayer
from imagepatch.targets.oci.layers.stored import open_layers
from imagepatch.targets.oci.layers.tree import LayerTree
from imagepatch.targets.oci.platform_index import NewTag, compose, single
from imagepatch.targets.oci.publish import send_parts
from imagepatch.targets.oci.storage import Sink
from imagepatch.targets.oci_image import only_image, open_tree, shown_name
from imagepatch.targets.view import View


def build_in_layer(order: Order, bases: Selection, address: Address, sink: Sink) -> Built:
    """The new image goes to `sink`, which is at `address`. Reports call it by the order's tag."""
    order = dataclasses.replace(order, spec=_as_in_a_build(order.spec))
    holds_one_platform = isinstance(address, FileAddress) and address.transport == DOCKER_ARCHIVE
    if holds_one_platform:
        bases = bases._replace(images=[only_image(bases, order.base)])
    family, now = _family(bases, address), _time_of_build()
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        images, results = [], []
        for number, base in enumerate(bases.images):
            with open_tree(base, order.access.progress) as tree:
                build = _PlatformBuild(order, base, Draft(tree, base.created, now), shown_name(order.tag, base, bases))
                image, result = build.run(family, layer_file=Path(scratch, str(number)))
            if image is None:
                return Built([result], was_stopped=True)
            images.append(image)
            results.append(result)
        built = Built(results)
        if not built.ok:
            return built
        with sink.writing():
            new = _publish(order, bases, images, sink, holds_one_platform=holds_one_platform)
    if any(base.config.triggers for base in bases.images):
        built = built.with_notes(["the base's ONBUILD triggers were not run, and the new image keeps them"])
    return built.with_notes(new.notes)._replace(digest=new.top.descriptor.digest)


def _publish(order: Order, bases: Selection, images: list[Derived], sink: Sink, *, holds_one_platform: bool) -> NewTag:
    """The tag moves last."""
    is_narrowed = bool(order.access.platforms) and not holds_one_platform
    new = single(bases, images[0]) if holds_one_platform else compose(bases, images, sink, is_narrowed=is_narrowed)
    send_parts(new, images, bases.source, sink, order.access.progress)
    # A registry has no lock, and the build of another platform may have ended during our upload.
    if is_narrowed and (latest := compose(bases, images, sink, is_narrowed=True)) != new:
        new = latest
        send_parts(new, images, bases.source, sink, order.access.progress)
    sink.tag(new.top)
    return new


def _time_of_build() -> int:
    given = os.environ.get("SOURCE_DATE_EPOCH")
    if not given:
        return int(time.time())
    if not (given.isascii() and given.isdecimal()):
        raise UsageError(f"SOURCE_DATE_EPOCH is {given!r}", "set it to a whole number of seconds since 1970")
    return int(given)


def _as_in_a_build(spec: Spec) -> Spec:
    """The record names each file as in an engine's build, so the folder of the checkout doesn't change the digest."""
    root = spec_root(spec)
    paths = [*spec.files, *filter(os.path.isdir, spec.sources)]
    names = {spec_name(path): os.path.normpath(f"{MOUNTED_AT}/spec/{os.path.relpath(path, root)}") for path in paths}

    def renamed(patch: Patch) -> Patch:
        return dataclasses.replace(patch, spec=names.get(patch.spec, patch.spec), via=names.get(patch.via, patch.via))

    return dataclasses.replace(
        spec,
        patches=tuple(map(renamed, spec.patches)),
        skipped=tuple(map(renamed, spec.skipped)),
        names=tuple(names.get(name, name) for name in spec.names),
    )


def _family(bases: Selection, address: Address) -> media.Family:
    """Docker's types stay in a registry. Tools that read layouts know only OCI's."""
    is_all_docker = all(image.family == media.DOCKER for image in bases.images)
    return media.DOCKER if is_all_docker and not isinstance(address, FileAddress) else media.OCI


class _PlatformBuild:
    def __init__(self, order: Order, base: Image, draft: Draft, name: str) -> None:
        self._order, self._base, self._draft, self._reference = order, base, draft, order.reference(name)
        self._config = base.config

    def run(self, family: media.Family, layer_file: Path) -> tuple[Derived | None, Result]:
        """Without an image, the result says what stopped the build."""
        before = self._view(self._draft.base)
        change, inherited = config_change_for(self._order.spec, before), Inherited.from_base(before)
        for operation in operations(self._order.spec, self._order.overlays):
            match operation:
                case Configure():
                    self._config = change.applied_to(self._config)
                case CopyOverlay(overlay):
                    copy_into(self._draft, overlay, self._config.user)
                case Apply(after_overlay):
                    result = self._apply(after_overlay)
                    if not result.ok:
                        return None, result
                case Verify():
                    layer = PackedLayer(self._draft, layer_file) if self._draft.changes_base() else None
                    result, in_place = self._verify(layer, inherited)
        return derive(self._base, layer, with_label(change, in_place), family), result

    def _view(self, tree: LayerTree) -> View:
        return image_view(tree, self._config, self._reference, architecture=self._base.platform.architecture)

    def _apply(self, after_overlay: bool) -> Result:
        view = dataclasses.replace(self._view(self._draft.tree()), is_being_built=True)
        policy = Policy(after_overlay=after_overlay, strict=self._order.strict, prune=self._order.prune)
        plan = plan_run(self._order.spec, view, policy)
        if plan.result.ok:
            assert view.store.folder
            LayerDestination(self._draft, view.store.folder).write(plan.changes)
        return plan.result

    def _verify(self, layer: PackedLayer | None, inherited: Inherited) -> Verified:
        """On the very bytes that will be sent."""
        base = self._draft.base
        if layer is None:
            return verify_built(self._view(base), self._order, inherited)
        with open_layers(layer, [layer.descriptor], SILENT) as added:
            return verify_built(self._view(LayerTree([*base.layers, *added])), self._order, inherited)
