"""A spec's environment for launchers: a plain mapping, shell lines, and Ray."""

import copy
import re
from collections.abc import Mapping
from typing import Any

from imagepatch.core.errors import UsageError
from imagepatch.delivery.templates import render
from imagepatch.node.loader.path import VARIABLE, entries
from imagepatch.spec.config import config_change
from imagepatch.spec.model import Spec
from imagepatch.targets.reference import Reference

# Ray turns an unset ${NAME} into an empty entry, which is the working directory. It leaves an unset $NAME as it is.
_NODES_OWN = f"${VARIABLE}"


def environment(spec: Spec, inherited: Mapping[str, str] | None = None) -> dict[str, str]:
    """The variables that the spec sets on every node. Values in `inherited` win, and its loader path is kept."""
    return config_change(spec.patches).environment(inherited or {})


def shell_lines(spec: Spec) -> str:
    """For `eval`. They order the loader path of the machine that runs them."""
    change = config_change(spec.patches)
    return render("environment.sh.j2", rule=change.path, variables=change.variables)


def ray_runtime_env(
    spec: Spec, runtime_env: Mapping[str, Any] | None = None, *, image: str | None = None
) -> dict[str, Any]:
    """A copy of `runtime_env` with the spec's patches and variables.

    Your values win, and each node keeps its own loader path.
    The patches are planned on this Python's packages, or on those of the workers' `image`.
    """
    return runtime_env_for(spec, runtime_env, Reference("image", image) if image else None)


def runtime_env_for(spec: Spec, runtime_env: Mapping[str, Any] | None, workers: Reference | None) -> dict[str, Any]:
    merged = copy.deepcopy(dict(runtime_env or {}))
    given = dict(merged.get("env_vars") or {})
    for name, value in environment(spec).items():
        is_used = name == VARIABLE or name not in given
        if is_used and re.search(r"\$[\w{]", value):
            raise UsageError(f"Ray would expand the `$` in {name}={value}", "set that variable in the image instead")
    given_path = [entry.replace(f"${{{VARIABLE}}}", _NODES_OWN) for entry in entries(given.get(VARIABLE))]
    ours = environment(spec, {**given, VARIABLE: ":".join([*given_path, _NODES_OWN])})
    if any(patch.file_steps for patch in spec.patches):
        from imagepatch.delivery.job.ray import ray_module

        hook = ray_module(spec, workers)
        merged["py_modules"] = [hook, *(module for module in merged.get("py_modules") or () if module != hook)]
    return {**merged, "env_vars": {**given, **ours}}
