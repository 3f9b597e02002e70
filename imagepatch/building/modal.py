"""Adds a spec to a Modal image."""

import hashlib
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeVar

from imagepatch.building.bundle import cached_bundle
from imagepatch.building.context import copy_spec, spec_root
from imagepatch.building.dockerfile import environment_lines
from imagepatch.building.dockerignore import DockerIgnore
from imagepatch.building.recipe import Recipe
from imagepatch.changes.config import ImageConfig
from imagepatch.core.cache import cache_folder
from imagepatch.core.errors import UsageError, machine_errors
from imagepatch.spec.config import config_change
from imagepatch.spec.model import Spec

_Image = TypeVar("_Image")


def modal_image(
    image: _Image,
    spec: Spec,
    *,
    overlays: Mapping[str, str] | None = None,
    entrypoint: Sequence[str] = (),
    strict: bool = False,
    pythons: Sequence[str] = (),
    python_versions: Sequence[str] = (),
    arch: Sequence[str] = (),
    after_overlay: bool = False,
) -> _Image:
    """A `modal.Image` with the patches, then the overlays (local folder to path in the image), then the patches again.

    If the spec has steps for nodes, the node runtime becomes the entrypoint, followed by `entrypoint`.
    `pythons` is as --python. `python_versions` and `arch` narrow the bundle, as in `imagepatch bundle`.
    With `after_overlay`, the image has the patches already, and commands of your own may have undone some.
    """
    change = config_change(spec.patches)
    recipe = Recipe(
        spec=spec,
        change=change,
        spec_root=spec_root(spec),
        mounts=False,
        strict=strict,
        final=ImageConfig(entrypoint=entrypoint),
        pythons=_listed(pythons),
    )
    command = recipe.apply_command
    if not all(word.isprintable() for word in command):
        message = "a param holds a line break, which Modal would read as a new instruction"
        raise UsageError(message, "put its value in a spec file")
    built: Any = image
    with machine_errors():
        bundle = cached_bundle(_listed(python_versions), _listed(arch))
        built = built.add_local_dir(bundle, f"{recipe.home}/tool", copy=True)
        if spec.files:
            built = built.add_local_dir(_cached_spec(spec), f"{recipe.home}/spec", copy=True)
    if not after_overlay:
        if lines := environment_lines(change, recipe.start):
            built = built.dockerfile_commands(lines)
        built = built.run_commands(shlex.join(command))
    for source, destination in (overlays or {}).items():
        built = built.add_local_dir(source, destination, copy=True, ignore=_left_out_of(source))
    if overlays or after_overlay:
        built = built.run_commands(shlex.join([*command, "--after-overlay"]))
    built = built.run_commands(f"rm -rf {recipe.home}")
    if change.entrypoint and (entrypoint or not after_overlay):
        built = built.entrypoint(change.chained(entrypoint))
    patched: _Image = built
    return patched


def _listed(given: Sequence[str]) -> list[str]:
    """One string is one entry, and not its letters."""
    return [given] if isinstance(given, str) else [str(entry) for entry in given]


def _cached_spec(spec: Spec) -> str:
    """Modal reads its files later, after we have returned."""
    identity = repr((spec_root(spec), spec.files, spec.patches))
    folder = cache_folder("specs", hashlib.sha256(identity.encode()).hexdigest()[:16])
    copy_spec(spec, folder)
    return folder


def _left_out_of(overlay: str) -> Callable[[PurePath], bool]:
    rules = DockerIgnore(overlay)
    return lambda path: ".git" in path.parts or rules.ignores(str(path))
