"""A spec's environment for launchers: a plain mapping, Ray and Modal."""

import copy
import hashlib
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from imagepatch.core.errors import UsageError, machine_errors
from imagepatch.loader.path import VARIABLE, entries
from imagepatch.spec.model import Spec
from imagepatch.spec.settings import settings_of

_Image = TypeVar("_Image")
# Ray turns an unset ${NAME} into an empty entry, which is the working directory. It leaves an unset $NAME as it is.
_NODES_OWN = f"${VARIABLE}"


def environment(spec: Spec, inherited: Mapping[str, str] | None = None) -> dict[str, str]:
    """The variables that the spec sets on every node. Values in `inherited` win, and its loader path is kept."""
    settings, inherited = settings_of(spec.patches), inherited or {}
    path = {VARIABLE: ":".join(settings.path.ordered(inherited.get(VARIABLE)))} if settings.path else {}
    return {**path, **{name: inherited.get(name, value) for name, value in settings.variables.items()}}


def ray_runtime_env(spec: Spec, runtime_env: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A copy of `runtime_env` with the spec's variables. Yours win, and each node keeps its own loader path."""
    merged = copy.deepcopy(dict(runtime_env or {}))
    given = dict(merged.get("env_vars") or {})
    theirs = [entry.replace(f"${{{VARIABLE}}}", _NODES_OWN) for entry in entries(given.get(VARIABLE))]
    for name, value in environment(spec).items():
        if re.search(r"\$[\w{]", value) and (name == VARIABLE or name not in given):
            raise UsageError(f"Ray would expand the `$` in {name}={value}", "set that variable in the image instead")
    ours = environment(spec, {**given, VARIABLE: ":".join([*theirs, _NODES_OWN])})
    return {**merged, "env_vars": {**given, **ours}}


def modal_image(
    image: _Image,
    spec: Spec,
    *,
    overlays: Mapping[str, str] | None = None,
    entrypoint: Sequence[str] = (),
    strict: bool = False,
) -> _Image:
    """A `modal.Image` with the patches, then the overlays (local folder to path in the image), then the patches again.

    If the spec has steps for nodes, the node runtime becomes the entrypoint, followed by `entrypoint`.
    """
    from imagepatch.building.bundle import cached_bundle
    from imagepatch.building.context import DockerIgnore, copy_spec, spec_root
    from imagepatch.building.fragment import COPIED_TO, Recipe, apply_command, chained, path_value
    from imagepatch.building.render import render
    from imagepatch.targets.download import cache_folder
    from imagepatch.targets.engine import Base

    settings = settings_of(spec.patches)
    result: Any = image
    with machine_errors():
        result = result.add_local_dir(cached_bundle(), f"{COPIED_TO}/tool", copy=True)
        if spec.files:
            folder = cache_folder(
                "specs", hashlib.sha256(repr((spec_root(spec), spec.files, spec.patches)).encode()).hexdigest()[:16]
            )
            copy_spec(spec, folder)
            result = result.add_local_dir(folder, f"{COPIED_TO}/spec", copy=True)
    path = path_value(settings.path, Base()) if settings.path else None
    if lines := render("environment.Dockerfile.j2", path=path, variables=settings.variables).splitlines():
        result = result.dockerfile_commands(lines)
    command = apply_command(Recipe(spec, spec.patches, spec_root(spec), (), mounts=False, strict=strict))
    if not all(part.isprintable() for part in command):
        raise UsageError(
            "a param holds a line break, which Modal would read as a new instruction", "put its value in a spec file"
        )
    result = result.run_commands(shlex.join(command))
    for source, destination in (overlays or {}).items():
        rules = DockerIgnore(source)
        result = result.add_local_dir(
            source, destination, copy=True, ignore=lambda p, rules=rules: ".git" in p.parts or rules.ignores(str(p))
        )
    if overlays:
        result = result.run_commands(shlex.join([*command, "--after-overlay"]))
    result = result.run_commands(f"rm -rf {COPIED_TO}")
    patched: _Image = result.entrypoint(chained(entrypoint)) if settings.needs_node else result
    return patched
