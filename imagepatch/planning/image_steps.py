"""Plans a patch's steps on the image and the node."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from imagepatch.changes.actions import Action
from imagepatch.changes.config import ConfigChange
from imagepatch.core.errors import UsageError
from imagepatch.fs.file import LINK, File, read_entry, read_file
from imagepatch.fs.overlay import Overlay
from imagepatch.loader.path import VARIABLE, entries, tidy
from imagepatch.node import layout
from imagepatch.node.archive import is_whole_runtime, runtime_archive
from imagepatch.node.tasks import MARKER
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.view import View
from imagepatch.pyenv.environment import Environment
from imagepatch.spec.config import config_change
from imagepatch.spec.model import Patch
from imagepatch.steps.image.base import Image

_OTHER_RUNTIME = (
    "the node runtime is from another release of imagepatch, and still works; "
    "to get this release's, revert and apply again, or build from the unpatched image"
)


def plan_image_steps(view: View, overlay: Overlay, patches: Sequence[Patch], outcome: Outcome) -> None:
    """`patches` are all those of the run that are not skipped: together they decide the environment."""
    patch = outcome.patch
    image = _PlannedImage(view, overlay, outcome)
    own = config_change([patch])
    tasks = []
    for placed in patch.image_steps:
        outcome.failed_step = placed
        if task := placed.step.plan(image):
            tasks.append(task)
    if tasks:
        _install_tasks(image, tasks, outcome)
        _install_aliases(image, own.path.aliases)
    if view.config.variables is not None:
        _check_environment(view.config.variables, own, config_change(patches), outcome)
    elif not outcome.files and all(placed.step.config.sets_environment for placed in patch.image_steps):
        outcome.skipped = "it sets the environment, which a folder doesn't have"


class _PlannedImage(Image):
    def __init__(self, view: View, overlay: Overlay, outcome: Outcome) -> None:
        self.tree, self.patch, self.variables = overlay, outcome.patch.id, view.config.variables or {}
        self._view, self._overlay, self._outcome = view, overlay, outcome

    @cached_property
    def environments(self) -> tuple[Environment, ...]:
        try:
            return self._view.environments
        except UsageError:
            if self._view.is_narrowed:
                raise
            return ()  # these steps work on an image without Python too

    def import_roots(self) -> list[str]:
        return [root for env in self.environments for root in env.roots if root not in env.standard_library]

    def put(self, path: str, file: File) -> None:
        path = self.tree.entry(path)
        self._outcome.files[path] = ""
        read = read_entry if file.mode == LINK else read_file
        if read(self.tree, path) != file:
            self._overlay.put(path, file)

    def share(self, path: str, file: File) -> None:
        self._outcome.shared.add(self.tree.entry(path))
        self.put(path, file)

    def request(self, action: Action) -> None:
        self._outcome.actions.append(action)


def _install_tasks(image: _PlannedImage, tasks: list[dict[str, Any]], outcome: Outcome) -> None:
    """The patch's tasks for the node, and a runtime that can carry them out."""
    text = json.dumps({"version": layout.TASKS_FORMAT, "patch": image.patch, "tasks": tasks}, indent=1)
    file = File(f"{text}\n".encode())
    path = image.own_path(layout.TASKS + "/{}.json", lambda stored: _owner_of(stored) in (image.patch, None))
    are_new = read_file(image.tree, path) != file
    image.put(path, file)
    runtime = read_file(image.tree, layout.RUNTIME)
    program = (runtime.data or b"") if runtime.is_executable else b""
    if not program.endswith(runtime_archive()):
        # Another release's runtime can run the tasks that were written with it, but perhaps no newer ones.
        if is_whole_runtime(program) and not are_new:
            outcome.notes.append(_OTHER_RUNTIME)
        else:
            runtime = _new_runtime(image.environments)
    image.share(layout.RUNTIME, runtime)


def _owner_of(tasks: str) -> str | None:
    """The id in a file of tasks, unless it is damaged."""
    try:
        return str(json.loads(tasks)["patch"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def _new_runtime(environments: Sequence[Environment]) -> File:
    pythons = [env.executable for env in environments if env.executable and " " not in env.executable]
    # -I -S: the image's own packages and PYTHON* variables must not reach the runtime.
    command = f"{pythons[0]} -IS" if pythons else "/usr/bin/env python3"
    return File(f"#!{command}\n".encode() + runtime_archive(), 0o755)


def _install_aliases(image: Image, aliases: Sequence[str]) -> None:
    for alias in aliases:
        image.share(f"{layout.EMPTY}/.keep", File(b""))
        image.share(alias, File.link_to(image.tree.link(alias) or layout.OFF))  # a node may have switched it on


def _check_environment(actual: Mapping[str, str], own: ConfigChange, whole: ConfigChange, outcome: Outcome) -> None:
    """`own` is this patch's change, and `whole` that of the run."""
    # `imagepatch-node exec` puts real folders in the place of aliases that it can't write.
    is_settled_by_node = MARKER in actual and bool(own.path.aliases)
    if own.path and not is_settled_by_node:
        value = actual.get(VARIABLE, "")
        wanted = whole.path.ordered(value)
        if wanted != [tidy(entry) if entry else "" for entry in entries(value)]:
            outcome.unmet.append(f"{VARIABLE} is {value or 'unset'}, and should be {':'.join(wanted) or 'unset'}")
    for name in own.variables:
        if name not in actual:
            outcome.unmet.append(f"{name} is unset, and should be {whole.variables[name]}")
        elif actual[name] != whole.variables[name]:
            outcome.warn(f"{name} is {actual[name]}, which wins over the spec's {whole.variables[name]}")
