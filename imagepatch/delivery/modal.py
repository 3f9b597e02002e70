"""Adds a spec to a Modal image."""

import hashlib
import os
import posixpath
import shlex
import warnings
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, TypeVar

from imagepatch.core.cache import cache_folder
from imagepatch.core.errors import UsageError, machine_errors
from imagepatch.delivery.build_context import copy_spec, spec_root
from imagepatch.delivery.bundle import cached_bundle
from imagepatch.delivery.dockerfile.caveats import caveats
from imagepatch.delivery.dockerfile.fragment import environment_lines
from imagepatch.delivery.dockerfile.recipe import Recipe
from imagepatch.delivery.operations import Apply, Configure, CopyOverlay, RunTests, operations
from imagepatch.delivery.overlay import Overlay, read_overlay
from imagepatch.spec.config import config_change
from imagepatch.spec.image_config import ImageConfig
from imagepatch.spec.model import Spec
from imagepatch.targets.python_platform import PythonPlatform
from imagepatch.targets.wanted_wheel import IN_BUNDLE, find_wheel

_Image = TypeVar("_Image")


def modal_image(
    image: _Image,
    spec: Spec,
    *,
    overlays: Mapping[str, str] | None = None,
    entrypoint: Sequence[str] | None = None,
    strict: bool = False,
    pythons: Sequence[str] = (),
    python_versions: Sequence[str] = (),
    arch: Sequence[str] = (),
    after_overlay: bool = False,
) -> _Image:
    """A `modal.Image` with the patches, then the overlays (local path to path in the image), then the patches again.

    If the spec has steps for nodes, give the base's own `entrypoint`, or `[]`. The node runtime goes ahead of it.
    `pythons` is as --python. `python_versions` and `arch` narrow the bundle, as in `imagepatch bundle`.
    With `after_overlay`, the image has the patches already, and commands of your own may have undone some.
    """
    change = config_change(spec.patches)
    if change.entrypoint and entrypoint is None and not after_overlay:
        message = "the node runtime must become the image's entrypoint, which would drop the base's own"
        raise UsageError(message, "give that as `entrypoint`, or `entrypoint=[]` if the base has none")
    with machine_errors():
        copies = [_overlay(source, destination) for source, destination in (overlays or {}).items()]
        recipe = Recipe(
            spec=spec,
            change=change,
            operations=operations(spec, copies, is_patched=after_overlay),
            spec_root=spec_root(spec),
            bundle=cached_bundle(_listed(python_versions), _listed(arch)),
            mounts=False,
            strict=strict,
            final=ImageConfig(entrypoint=entrypoint),
            pythons=_listed(pythons),
        )
        built = _rendered(image, recipe, _wheels(spec, _listed(python_versions), _listed(arch)))
    remarks = [note for overlay in copies for note in overlay.notes]
    if not after_overlay:
        remarks += caveats(recipe, cure="`imagepatch build` can read the base")
    for remark in remarks:
        warnings.warn(remark, stacklevel=2)
    if change.entrypoint and entrypoint is not None:
        built = built.entrypoint(change.chained(entrypoint))
    patched: _Image = built
    return patched


def _overlay(source: str, destination: str) -> Overlay:
    if not os.fspath(destination).startswith("/"):
        raise UsageError(f"the overlay {source} goes to {destination}", "give an absolute path in the image")
    return read_overlay(Overlay(os.path.expanduser(source), os.fspath(destination)))


def _wheels(spec: Spec, pythons: Sequence[str], machines: Sequence[str]) -> list[str]:
    """We can't read the base, so the user must say which Python it has."""
    steps = spec.steps_that_download
    if steps and not pythons:
        message = f"{steps[0].origin}: its wheel is downloaded ahead, and depends on the image's Python"
        raise UsageError(message, 'name that, as in `python_versions=["3.12"]`')
    platforms = [PythonPlatform(python, machine) for python in pythons for machine in machines or ["x86_64"]]
    paths = [find_wheel(placed.step.wanted, platform).path for placed in steps for platform in platforms]
    return list({os.path.basename(path): path for path in paths}.values())


def _rendered(image: Any, recipe: Recipe, wheels: Sequence[str]) -> Any:
    image = image.add_local_dir(recipe.bundle, f"{recipe.home}/tool", copy=True)
    for wheel in wheels:
        image = image.add_local_file(wheel, f"{recipe.home}/tool/{IN_BUNDLE}/{os.path.basename(wheel)}", copy=True)
    if recipe.spec.files:
        image = image.add_local_dir(_cached_spec(recipe.spec), f"{recipe.home}/spec", copy=True)
    for operation in recipe.operations:
        match operation:
            case Configure():
                if lines := environment_lines(recipe.change, recipe.start):
                    image = image.dockerfile_commands(lines)
            case Apply() | RunTests():
                image = image.run_commands(_line(recipe.command(operation)))
            case CopyOverlay(overlay):
                image = _with_overlay(image, overlay)
    return image.run_commands(f"rm -rf {recipe.home}")


def _line(words: Sequence[str]) -> str:
    for word in words:
        if not word.isprintable():
            message = f"{word!r} holds a line break, which Modal would read as a new instruction"
            raise UsageError(message, "put a param's value in a spec file, or rename the file")
    return shlex.join(words)


def _with_overlay(image: Any, overlay: Overlay) -> Any:
    """Modal uploads only files. It would drop a link to a folder, and upload whatever a link to a file leads to."""
    if not os.path.isdir(overlay.source):
        return image.add_local_file(overlay.source, overlay.destination, copy=True)
    files, commands = set(), []
    parents = {posixpath.dirname(relative) for relative in overlay.entries}
    for relative in overlay.entries:
        path, place = os.path.join(overlay.source, relative), posixpath.join(overlay.destination, relative)
        if os.path.islink(path):
            commands += [["mkdir", "-p", posixpath.dirname(place)], ["ln", "-sfnT", "--", os.readlink(path), place]]
        elif os.path.isfile(path):
            files.add(relative)
        elif os.path.isdir(path) and relative not in parents:
            commands.append(["mkdir", "-p", place])

    def is_left_out(path: PurePath) -> bool:
        return str(path) not in files and str(path) not in parents

    image = image.add_local_dir(overlay.source, overlay.destination, copy=True, ignore=is_left_out)
    return image.run_commands(" && ".join(map(_line, commands))) if commands else image


def _listed(given: Sequence[str]) -> list[str]:
    """One string is one entry, and not its letters."""
    return [given] if isinstance(given, str) else [str(entry) for entry in given]


def _cached_spec(spec: Spec) -> str:
    """Modal reads its files later, after we have returned."""
    identity = repr((spec_root(spec), spec.files, spec.patches))
    folder = cache_folder("specs", hashlib.sha256(identity.encode()).hexdigest()[:16])
    copy_spec(spec, folder)
    return folder
