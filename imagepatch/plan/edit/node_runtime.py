"""Installs a patch's tasks for the node, a runtime that can carry them out, and the hooks that call it."""

import json
import posixpath
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.interpreter import version_in
from imagepatch.core.drift import Drift
from imagepatch.core.resources import shipped
from imagepatch.core.trees.file import File, read_entry, read_file
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.node import layout
from imagepatch.node.archive import is_whole_runtime, runtime_archive
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.image_config import BASES_BASH_ENV, BASH_ENV
from imagepatch.spec.steps.image.base import Image

_HOOKS = {
    layout.HOOK: "hook.sh",
    layout.BASH_HOOK: "bash-env.sh",
    layout.LOGIN_HOOK: "login.sh",
    layout.APPTAINER_HOOK: "apptainer.sh",
}
_HOMES = ("/root", "/home")  # launchers mount the user's own over these
_SYSTEM_PYTHONS = ("/usr/bin/python3", "/usr/local/bin/python3", "/usr/bin/python3.??", "/opt/conda/bin/python3")
_OLDEST_PYTHON = (3, 10)
_AT_HOME = (
    "the node runtime's Python is in a home folder, and nothing is decided where that is mounted over or closed to the "
    "user; install Python 3.10 or newer outside the home folders"
)
_TO_RENEW = "to get this release's, build again with it, or revert and apply again"


def install_tasks(image: Image, tasks: list[dict[str, Any]]) -> bool:
    """Returns whether they are new."""
    file = _tasks_file(image.patch, tasks)
    path = image.own_path(layout.TASKS + "/{}.json", lambda stored: _owner_of(stored) in (image.patch, None))
    are_new = read_file(image.tree, path) != file
    image.put(path, file)
    return are_new


def _tasks_file(patch: str, tasks: list[dict[str, Any]]) -> File:
    text = json.dumps({"version": layout.TASKS_FORMAT, "patch": patch, "tasks": tasks}, indent=1)
    return File(f"{text}\n".encode())


def _owner_of(tasks: str) -> str | None:
    """The id in a file of tasks, unless it is damaged."""
    try:
        return str(json.loads(tasks)["patch"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def install_runtime(image: Image, environments: Sequence[Environment], outcome: Outcome, *, must_renew: bool) -> bool:
    """Returns False if the image keeps that of another release, which can run the tasks that were written with it."""
    runtime = read_file(image.tree, layout.RUNTIME)
    program = (runtime.data or b"") if runtime.is_executable else b""
    if not program.endswith(runtime_archive()):
        lacks_hooks = _asks_for_hooks(image.variables) and not all(map(image.tree.is_file, _HOOKS))
        if is_whole_runtime(program) and not must_renew and not lacks_hooks:
            _keep_runtime(image, runtime, outcome)
            return False
        runtime = File(_launcher(image.tree, environments).encode() + runtime_archive(), 0o755)
    if (runtime.data or b"").startswith(b"#!/bin/sh"):
        outcome.notes.append(_AT_HOME)
    image.share(layout.RUNTIME, runtime)
    for path, name in _HOOKS.items():
        image.share(path, File(Path(shipped("templates"), "hooks", name).read_bytes()), as_long_as=layout.RUNTIME)
    image.share(_command_path(image), File.link_to(layout.RUNTIME), as_long_as=layout.RUNTIME)
    return True


def _asks_for_hooks(variables: Mapping[str, str]) -> bool:
    return variables.get(BASH_ENV) == layout.BASH_HOOK


def _keep_runtime(image: Image, runtime: File, outcome: Outcome) -> None:
    image.share(layout.RUNTIME, runtime)
    for path in (*_HOOKS, *layout.COMMANDS):
        if image.tree.entry_mode(path):
            image.share(path, read_entry(image.tree, path), as_long_as=layout.RUNTIME)
    limit = "" if image.tree.is_file(layout.HOOK) else ", though only through the entrypoint"
    outcome.notes.append(f"the node runtime is from another release of imagepatch, and still works{limit}; {_TO_RENEW}")


def _command_path(image: Image) -> str:
    usual, other = layout.COMMANDS
    for path in layout.COMMANDS:
        if image.tree.link(path) == layout.RUNTIME:
            return path
    folders = image.variables.get("PATH", "").split(":")
    return other if "/usr/bin" in folders and "/usr/local/bin" not in folders else usual


def _launcher(tree: Tree, environments: Sequence[Environment]) -> str:
    """The lines ahead of the archive. With -I -S, the image's packages and PYTHON* variables can't reach it."""
    candidates = [env.executable for env in environments]
    candidates += [tree.real(path) for pattern in _SYSTEM_PYTHONS for path in tree.glob(pattern)]
    pythons = [python for python in candidates if _can_run_runtime(tree, python)]
    for python in pythons:
        if not any(is_inside(python, home) for home in _HOMES):
            return f"#!{python} -IS\n"
    if not pythons:
        return "#!/usr/bin/env python3\n"
    script = Path(shipped("templates"), "runtime-launcher.sh").read_text(encoding="utf-8")
    return script.replace("@PYTHON@", shlex.quote(pythons[0]))


def _can_run_runtime(tree: Tree, python: str) -> bool:
    if not python or len(python.split()) > 1 or not tree.is_file(python):
        return False
    return (version_in(posixpath.basename(python)) or _OLDEST_PYTHON) >= _OLDEST_PYTHON


def check_bash_env(actual: Mapping[str, str], outcome: Outcome) -> None:
    if _asks_for_hooks(actual):
        return
    cost = "so a node's decisions won't reach what KubeRay and Ray start"
    if BASES_BASH_ENV in actual:
        found = actual.get(BASH_ENV) or "unset"
        fix = f"name your own file in {BASES_BASH_ENV}"
        outcome.object_to(
            Drift(f"{BASH_ENV}={layout.BASH_HOOK}", f"that it is {found}, {cost}", fix=fix, code="overridden")
        )
    else:
        outcome.notes.append(f"{BASH_ENV} is not {layout.BASH_HOOK}, {cost}; `build` and `dockerfile` set it")
