"""Builds without an engine: one new layer and a new config for each platform, verified before anything is sent."""

import dataclasses
import os
import tempfile
from pathlib import Path

from imagepatch.building.context import spec_root
from imagepatch.building.label import Inherited, with_label
from imagepatch.building.layer_overlay import copy_into
from imagepatch.building.order import Built, Order
from imagepatch.building.verification import Verified, verify_built
from imagepatch.changes.config import ImageConfig
from imagepatch.core.progress import SILENT
from imagepatch.core.results import Result
from imagepatch.images import media
from imagepatch.images.address import DOCKER_ARCHIVE, Address, FileAddress
from imagepatch.images.derived import Derived, derive, index_of
from imagepatch.images.image import Image, Selection
from imagepatch.images.layers.draft import Draft
from imagepatch.images.layers.pack import PackedLayer
from imagepatch.images.layers.stored import open_layers
from imagepatch.images.layers.tree import LayerTree
from imagepatch.images.open import open_sink
from imagepatch.images.publish import publish
from imagepatch.planning.policy import Policy
from imagepatch.planning.run import config_change_for, plan_run
from imagepatch.spec.identity import MOUNTED_AT, spec_name
from imagepatch.spec.model import Spec
from imagepatch.targets.image_view import image_view
from imagepatch.targets.stored import only_image, open_tree, shown_name
from imagepatch.writing.layer import LayerDestination


def build_in_layer(order: Order, bases: Selection, address: Address) -> Built:
    """The new image goes to `address`. Reports call it by the order's tag."""
    order = dataclasses.replace(order, spec=_as_in_a_build(order.spec))
    if isinstance(address, FileAddress) and address.transport == DOCKER_ARCHIVE:  # it can't hold an index
        bases = _narrowed_to_one(bases, order.base)
    family = _family(bases, address)
    with tempfile.TemporaryDirectory(prefix="imagepatch-") as scratch:
        images, results = [], []
        for number, base in enumerate(bases.images):
            build = _PlatformBuild(order, base, name=shown_name(order.tag, base, bases))
            image, result = build.run(family, layer_file=Path(scratch, str(number)))
            if image is None:
                return Built([result], was_stopped=True)
            images.append(image)
            results.append(_with_what_is_left_out(result, bases))
        built = Built(results)
        if not built.ok:
            return built
        is_index = len(images) > 1 or (bases.is_from_index and not order.access.platforms)
        top = index_of(images, family) if is_index else images[0].manifest
        with open_sink(address, insecure=order.access.insecure) as sink:
            publish(images, top, sink, order.access.progress)
    return built._replace(digest=top.descriptor.digest)


def _as_in_a_build(spec: Spec) -> Spec:
    """The record names each file as in an engine's build, so the folder of the checkout doesn't change the digest."""
    root = spec_root(spec)
    paths = [*spec.files, *filter(os.path.isdir, spec.sources)]
    names = {spec_name(path): os.path.normpath(f"{MOUNTED_AT}/spec/{os.path.relpath(path, root)}") for path in paths}
    patches = [
        dataclasses.replace(patch, spec=names.get(patch.spec, patch.spec), via=names.get(patch.via, patch.via))
        for patch in spec.patches
    ]
    return dataclasses.replace(spec, patches=tuple(patches), names=tuple(names.get(name, name) for name in spec.names))


def _narrowed_to_one(bases: Selection, name: str) -> Selection:
    kept = only_image(bases, name)
    others = [str(image.platform) for image in bases.images if image is not kept]
    return Selection([kept], left_out=(*others, *bases.left_out))


def _family(bases: Selection, address: Address) -> media.Family:
    """Docker's types stay in a registry. Tools that read layouts know only OCI's."""
    is_all_docker = all(image.family == media.DOCKER for image in bases.images)
    return media.DOCKER if is_all_docker and not isinstance(address, FileAddress) else media.OCI


def _with_what_is_left_out(result: Result, bases: Selection) -> Result:
    if not bases.left_out:
        return result
    note = f"the new image leaves out what the base has besides: {', '.join(bases.left_out)}"
    return dataclasses.replace(result, notes=(*result.notes, note))


class _PlatformBuild:
    """Takes the steps of the Dockerfile fragment, in their order."""

    def __init__(self, order: Order, base: Image, name: str) -> None:
        self._order, self._base, self._reference = order, base, order.reference(name)

    def run(self, family: media.Family, layer_file: Path) -> tuple[Derived | None, Result]:
        """Without an image, the result says what stopped the build."""
        order, base = self._order, self._base
        with open_tree(base, order.access.progress) as tree:
            view = image_view(tree, base.config, self._reference)
            change, inherited = config_change_for(order.spec, view), Inherited.from_base(view)
            config = change.applied_to(base.config)
            draft = Draft(tree, base.created)
            result = self._apply(draft, config, after_overlay=False)
            if result.ok and order.overlays:
                for overlay in order.overlays:
                    copy_into(draft, overlay, config.user)
                result = self._apply(draft, config, after_overlay=True)
            if not result.ok:
                return None, result
            layer = PackedLayer(draft, layer_file) if draft else None
            result, in_place = self._verify(tree, layer, config, inherited)
            return derive(base, layer, with_label(change, in_place), family), result

    def _apply(self, draft: Draft, config: ImageConfig, *, after_overlay: bool) -> Result:
        view = dataclasses.replace(image_view(draft.tree(), config, self._reference), is_being_built=True)
        policy = Policy(after_overlay=after_overlay, strict=self._order.strict, prune=self._order.prune)
        plan = plan_run(self._order.spec, view, policy)
        if plan.result.ok:
            assert view.store.folder
            LayerDestination(draft, view.store.folder).write(plan.changes)
        return plan.result

    def _verify(
        self, base: LayerTree, layer: PackedLayer | None, config: ImageConfig, inherited: Inherited
    ) -> Verified:
        """On the very bytes that will be sent."""
        if layer is None:
            return verify_built(image_view(base, config, self._reference), self._order, inherited)
        with open_layers(layer, [layer.descriptor], SILENT) as added:
            tree = LayerTree([*base.layers, *added])
            return verify_built(image_view(tree, config, self._reference), self._order, inherited)
