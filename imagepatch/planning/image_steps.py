"""Plans a patch's steps on the image and the node."""

import json
from collections.abc import Sequence

from imagepatch.core.errors import UsageError
from imagepatch.fs.file import LINK, File, read_entry, read_file
from imagepatch.loader.path import VARIABLE, entries, tidy
from imagepatch.node import layout
from imagepatch.node.archive import is_whole_runtime, runtime_archive
from imagepatch.node.tasks import MARKER
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.view import View
from imagepatch.planning.workspace import Workspace
from imagepatch.pyenv.environment import Environment
from imagepatch.spec.model import Patch
from imagepatch.spec.settings import settings_of
from imagepatch.steps.image.base import Image, ImageStep


def plan_image_steps(view: View, workspace: Workspace, patches: Sequence[Patch], outcome: Outcome) -> None:
    """`patches` are all those of the run that are not skipped: together they decide the environment."""
    patch = outcome.patch

    def put(path: str, file: File) -> None:
        path = workspace.entry(path)
        outcome.files[path] = ""
        if (read_entry if file.mode == LINK else read_file)(workspace, path) != file:
            workspace.put(path, file)

    def share(path: str, file: File) -> None:
        outcome.shared.add(workspace.entry(path))
        put(path, file)

    def import_roots() -> list[str]:
        return [root for env in _environments(view) for root in env.roots if root not in env.standard_library]

    image = Image(workspace, patch.id, view.variables or {}, import_roots, put, share, outcome.commands.append)
    tasks = []
    for number, placed in enumerate(patch.steps):
        if isinstance(placed.step, ImageStep):
            outcome.failed_step = number
            if task := placed.step.plan(image):
                tasks.append(task)
    if tasks:
        text = json.dumps({"version": layout.TASKS_FORMAT, "patch": patch.id, "tasks": tasks}, indent=1)
        path, file = f"{layout.TASKS}/{patch.id.replace('/', '_')}.json", File(f"{text}\n".encode())
        has_new_tasks = read_file(workspace, path) != file
        put(path, file)
        _install_runtime(view, image, settings_of([patch]).path.aliases, has_new_tasks)
    if view.variables is not None:
        _check_environment(view, patches, outcome)
    elif not outcome.files and not any(
        isinstance(placed.step, ImageStep) and not _is_setting(placed.step) for placed in patch.steps
    ):
        outcome.skipped = "it sets the environment, which a folder doesn't have"


def _is_setting(step: ImageStep) -> bool:
    return bool(step.path_rule or step.variables)


def _environments(view: View) -> tuple[Environment, ...]:
    try:
        return view.environments
    except UsageError:
        if view.is_narrowed:
            raise
        return ()  # these steps work on an image without Python too


def _install_runtime(view: View, image: Image, aliases: Sequence[str], has_new_tasks: bool) -> None:
    archive, installed = runtime_archive(), read_file(image.tree, layout.RUNTIME)
    program = installed.data or b""
    # Another release's runtime can run the tasks that were written with it, but perhaps no newer ones.
    is_enough = program.endswith(archive) or (is_whole_runtime(program) and not has_new_tasks)
    if not (is_enough and installed.mode & 0o100):
        pythons = [env.executable for env in _environments(view) if env.executable and " " not in env.executable]
        # -I -S: the image's own packages and PYTHON* variables must not reach the runtime.
        command = f"{pythons[0]} -IS" if pythons else "/usr/bin/env python3"
        installed = File(f"#!{command}\n".encode() + archive, 0o755)
    image.share(layout.RUNTIME, installed)
    for alias in aliases:
        image.share(f"{layout.EMPTY}/.keep", File(b""))
        image.share(alias, File.link_to(image.tree.link(alias) or layout.OFF))  # a node may have switched it on


def _check_environment(view: View, patches: Sequence[Patch], outcome: Outcome) -> None:
    own, whole, actual = settings_of([outcome.patch]), settings_of(patches), view.variables or {}
    if own.path:
        value = actual.get(VARIABLE, "")
        wanted = whole.path.ordered(value)
        # `imagepatch-node exec` puts real folders in the place of aliases that it can't write.
        settled = MARKER in actual and own.path.aliases
        if wanted != [entry and tidy(entry) for entry in entries(value)] and not settled:
            outcome.unmet.append(f"{VARIABLE} is {value or 'unset'}, and should be {':'.join(wanted) or 'unset'}")
    for name in own.variables:
        if name not in actual:
            outcome.unmet.append(f"{name} is unset, and should be {whole.variables[name]}")
        elif actual[name] != whole.variables[name]:
            outcome.warn(f"{name} is {actual[name]}, which wins over the spec's {whole.variables[name]}")
