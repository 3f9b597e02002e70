"""Plans a patch's steps on the image and the node."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from imagepatch.code.environments.environment import Environment
from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import LINK, File, read_entry, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.node import layout
from imagepatch.node.entrypoint import find_overruling
from imagepatch.node.loader.path import VARIABLE, entries, tidy
from imagepatch.node.marks import SET
from imagepatch.plan.edit.node_runtime import check_bash_env, install_runtime, install_tasks
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.actions import Action
from imagepatch.spec.config import config_change
from imagepatch.spec.image_config import ConfigChange, unhooked
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.image.base import NODE_ENTRYPOINT, Image
from imagepatch.targets.view import View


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
        _install_for_nodes(view, image, tasks, outcome)
        _install_aliases(image, own.path.aliases)
    if view.config.variables is not None:
        _check_environment(
            unhooked(view.config.variables),
            own,
            config_change(patches),
            outcome,
            is_final=view.is_being_built and "overridden" not in patch.accept,
        )
    elif not outcome.files and all(placed.step.config.sets_environment for placed in patch.image_steps):
        outcome.skipped = "it sets the environment, which a folder doesn't have"
        outcome.waits_for_image = True


class _PlannedImage(Image):
    def __init__(self, view: View, overlay: Overlay, outcome: Outcome) -> None:
        self.tree, self.patch, self.variables = overlay, outcome.patch.id, view.config.variables or {}
        self._view, self._overlay, self._outcome = view, overlay, outcome

    @cached_property
    def environments(self) -> tuple[Environment, ...]:
        try:
            return self._view.environments
        except UsageError:
            if self._view.is_narrowed or self._view.specs_pythons:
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

    def share(self, path: str, file: File, *, as_long_as: str = "") -> None:
        self._outcome.shared.add(self.tree.entry(path))
        if as_long_as:
            self._outcome.companions[self.tree.entry(path)] = self.tree.entry(as_long_as)
        self.put(path, file)

    def request(self, action: Action) -> None:
        self._outcome.actions.append(action)


def _install_for_nodes(view: View, image: _PlannedImage, tasks: list[dict[str, Any]], outcome: Outcome) -> None:
    are_new = install_tasks(image, tasks)
    is_current = install_runtime(image, image.environments, outcome, must_renew=are_new or view.is_being_built)
    if not is_current:
        return
    if view.config.variables is not None:
        check_bash_env(view.config.variables, outcome)
    if any(task["do"] == "cuda-compat" for task in tasks):
        outcome.deferred.append(lambda: _check_entrypoint(view, image, outcome))  # a later patch may mend it


def _check_entrypoint(view: View, image: Image, outcome: Outcome) -> None:
    command = view.config.whole_command
    if tuple(command[: len(NODE_ENTRYPOINT)]) == NODE_ENTRYPOINT:
        command = command[len(NODE_ENTRYPOINT) :]
    overruling = find_overruling(image.tree, image.variables, command) if command else None
    if overruling and not overruling.handover:
        fix = "take that line out with a `text` step"
        outcome.object_to(Drift("the node's choice to stand", f"that {overruling.warning}", fix=fix, code="overridden"))


def _install_aliases(image: Image, aliases: Sequence[str]) -> None:
    for alias in aliases:
        image.share(f"{layout.EMPTY}/.keep", File(b""))
        image.share(alias, File.link_to(image.tree.link(alias) or layout.OFF))  # a node may have switched it on


def _check_environment(
    actual: Mapping[str, str], own: ConfigChange, whole: ConfigChange, outcome: Outcome, *, is_final: bool
) -> None:
    """`own` is this patch's change, and `whole` that of the run."""
    if own.path and not (whole.path.aliases and SET + VARIABLE in actual):  # the node runtime has set it
        value = actual.get(VARIABLE, "")
        wanted = whole.path.ordered(value)
        found = [tidy(entry) if entry else "" for entry in entries(value)]
        if wanted != found:
            outcome.unmet.append(f"{VARIABLE} is {value or 'unset'}, and should be {':'.join(wanted) or 'unset'}")
        if is_final and wanted != list(dict.fromkeys(filter(None, found))):  # it is more than untidy
            outcome.overridden = _overridden(VARIABLE, ":".join(wanted), value)
    for name in own.variables:
        if name not in actual:
            outcome.unmet.append(f"{name} is unset, and should be {whole.variables[name]}")
        elif actual[name] != whole.variables[name] and "overridden" not in outcome.patch.accept:
            outcome.unmet.append(f"{name} is {actual[name]}, and should be {whole.variables[name]}")
            outcome.overridden = _overridden(name, whole.variables[name], actual[name])


def _overridden(name: str, wanted: str, value: str) -> Drift:
    fix = "set it in the image with `imagepatch build`, or `dockerfile --from`, and take out what sets it afterwards"
    return Drift(f"{name}={wanted}", f"{name}={value}", fix=fix, code="overridden")
