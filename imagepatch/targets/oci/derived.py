"""The config and the manifest of a patched image. They hold no date and no name of this run.

See "Properties" in the image spec's config.md, for `config`, `rootfs` and `history`.
"""

import copy
import json
from typing import Any, NamedTuple

from imagepatch.code.environments.interpreter import STANDARD_PATH
from imagepatch.core import limits
from imagepatch.core.errors import UsageError
from imagepatch.spec.image_config import ConfigChange
from imagepatch.targets.oci import media
from imagepatch.targets.oci.descriptor import Descriptor, dump_json, member
from imagepatch.targets.oci.image import Image
from imagepatch.targets.oci.layers.pack import PackedLayer
from imagepatch.targets.oci.storage import Document

BASE_LABEL = "org.opencontainers.image.base.digest"
_BASE_NAME_LABEL = "org.opencontainers.image.base.name"


class Derived(NamedTuple):
    base: Image
    layer: PackedLayer | None  # None if only the config changes
    config: Document
    manifest: Document

    @property
    def is_unchanged(self) -> bool:
        return self.manifest is self.base.manifest


def derive(base: Image, layer: PackedLayer | None, change: ConfigChange, family: media.Family) -> Derived:
    """With nothing to do, the base's own documents are kept, and so is its digest."""
    layers = [_in_family(descriptor, family) for descriptor in base.layers]
    if layer:
        layers.append(layer.descriptor._replace(media_type=family.gzip_layer))
    _refuse_too_deep(len(layers), base)
    if layer or not change.is_made_in(base.config):
        config = Document.of(family.config, dump_json(_config(base, layer, change)))
    elif base.family == family and base.source.stores_manifests:
        return Derived(base, None, base.config_file, base.manifest)
    else:
        config = Document.of(family.config, base.config_file.data)
    fields = {
        **json.loads(base.manifest.data),
        "mediaType": family.manifest,
        "config": config.descriptor.in_place_of(base.config_file.descriptor).as_json(),
        "layers": [descriptor.as_json() for descriptor in layers],
    }
    return Derived(base, layer, config, Document.of(family.manifest, dump_json(fields)).in_place_of(base.manifest))


def _refuse_too_deep(count: int, base: Image) -> None:
    if count > limits.IMAGE_LAYERS:
        message = f"{base.source.name} would have {count} layers, and Docker can run at most {limits.IMAGE_LAYERS}"
        raise UsageError(message, "squash the base's layers, or patch it with `imagepatch mounts`")


def _in_family(layer: Descriptor, family: media.Family) -> Descriptor:
    if family == media.OCI:
        return layer._replace(media_type=media.OCI_LAYER_OF[layer.media_type])
    return layer


def _config(base: Image, layer: PackedLayer | None, change: ConfigChange) -> dict[str, Any]:
    config = copy.deepcopy(base.stored_config)
    config["config"] = _settings(base, change)
    config["history"] = _history(base, has_layer=layer is not None)
    if layer:
        diff_ids = member(member(config, "rootfs", dict, base.source.name), "diff_ids", list, base.source.name)
        config["rootfs"] = {"type": "layers", "diff_ids": [*diff_ids, layer.diff_id]}
    return config


def _settings(base: Image, change: ConfigChange) -> dict[str, Any]:
    settings = dict(member(base.stored_config, "config", dict, base.source.name))
    changed = change.applied_to(base.config)
    variables = dict(changed.variables or {})
    if "PATH" not in variables:  # as every builder does
        variables = {"PATH": STANDARD_PATH, **variables}
    settings["Env"] = [f"{name}={value}" for name, value in variables.items()]
    if change.entrypoint:
        settings["Entrypoint"] = changed.entrypoint
    labels = {**member(settings, "Labels", dict, base.source.name), **change.labels, BASE_LABEL: base.digest}
    labels.pop(_BASE_NAME_LABEL, None)  # it names the base's own base
    settings["Labels"] = labels
    return settings


def _history(base: Image, *, has_layer: bool) -> list[Any]:
    """Each layer must have its entry, or ours would be taken to describe a lower one."""
    name = base.source.name
    history = list(member(base.stored_config, "history", list, name))
    described = sum(not member(entry, "empty_layer", bool, name) for entry in history)
    dated = {}
    if created := member(base.stored_config, "created", str, name):
        dated["created"] = created
    history += [dated] * (len(base.layers) - described)
    ours: dict[str, Any] = {**dated, "created_by": "imagepatch build"}
    if not has_layer:
        ours["empty_layer"] = True
    return [*history, ours]
