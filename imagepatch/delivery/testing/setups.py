"""The variables that make a process see the target with all patches, or without one. Nothing is written to it."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.core.results import PatchResult, Result
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.delivery.job.cache import write_hook
from imagepatch.delivery.job.environment import job_variables
from imagepatch.delivery.job.hook_files import changes_of, hook_files
from imagepatch.delivery.job.spec_copy import PLANNER, spec_files
from imagepatch.node.loader.path import VARIABLE, entries
from imagepatch.plan.policy import Policy
from imagepatch.plan.revert import plan_revert
from imagepatch.plan.run import plan_run
from imagepatch.plan.trial import applicable_patches, patches_lacking_packages
from imagepatch.spec import choice
from imagepatch.spec.config import config_change
from imagepatch.spec.model import Patch, Spec
from imagepatch.targets.record.store import Store
from imagepatch.targets.view import View


class Setup(NamedTuple):
    hook: str  # the entry for PYTHONPATH; empty if the spec changes no file
    variables: Mapping[str, str]


class Setups:
    """The hooks go into `scratch`."""

    def __init__(self, spec: Spec, view: View, policy: Policy, scratch: Path) -> None:
        self._spec, self._scratch = dataclasses.replace(spec, goals=()), scratch
        self.view = dataclasses.replace(view.for_spec(spec), is_only_code=True)
        self._lacking = _lacking_packages(spec, self.view, policy)
        self.planned = plan_run(self._spec, self.view, policy).result
        self._changes = changes_of(self.planned)
        results = {patch.id: patch for patch in self.planned.patches}
        self._applicable = [each for each in applicable_patches(spec, self.view) if results[each.id].state != "drifted"]
        # For each patch that applies, what keeps a run from having it. That is empty for most.
        self.obstacles = {patch.id: self._obstacle(patch, results[patch.id]) for patch in self._applicable}

    def _obstacle(self, patch: Patch, planned: PatchResult) -> str:
        if patch.id in self._lacking:
            return "it installs or removes a package, which a hook can't do; test it once it is applied"
        for change in self._changes:
            if change.path in planned.files and not change.path.endswith(".py"):
                return (
                    f"it changes {change.path}, and a hook can deliver only Python modules; test it once it is applied"
                )
        try:
            job_variables([patch], self.view, self.view.config.variables or {}, _unheard)
        except UsageError as error:
            return error.message
        return ""

    def why_not_without(self, patch: Patch) -> str:
        if patch.package_steps:
            return "a hook can't bring back the old package"
        for path, history in self.view.store.record.files.items():
            if patch.id in history.patches and not path.endswith((".py", ".pyi")):
                return f"a hook can't take it out of {path}"
        for refused in self._reverted.patches:
            if refused.severity == "error":
                return f"{refused.id} can't be taken out: {refused.message}"
        return ""

    @cached_property
    def with_all(self) -> Setup:
        return self._setup("all", self._changes, without="")

    def without(self, patch: Patch) -> Setup:
        """The others are planned anew on the original code. One that needs this patch drifts, and stays out."""
        original = Overlay(self.view.tree, changes_of(self._reverted))
        view = dataclasses.replace(self.view.on(original), store=Store())
        edits = changes_of(plan_run(choice.without(self._spec, [patch.id]), view, Policy()).result)
        changes = Overlay(self.view.tree, [*original.changes(), *edits]).changes()
        return self._setup(str(self._spec.patches.index(patch)), changes, without=patch.id)

    @cached_property
    def _reverted(self) -> Result:
        """The target without the spec's recorded edits."""
        files = self.view.store.record.files
        recorded = {
            patch for path, each in files.items() if self.view.covers(each.root, path) for patch in each.patches
        }
        ids = [
            patch.id
            for patch in self._spec.patches
            if patch.id in recorded and patch.file_steps and not patch.package_steps
        ]
        return plan_revert(ids, self.view, keep_changed=True).result if ids else Result(patches=())

    def _setup(self, name: str, changes: Sequence[FileChange], without: str) -> Setup:
        patches = [patch for patch in self._applicable if patch.id != without and not self.obstacles[patch.id]]
        inherited = _without_settings(self.view.config.variables or {}, self._applicable)
        variables = job_variables(patches, self.view, inherited, _unheard)
        if not any(patch.file_steps for patch in self._spec.patches):
            return Setup("", variables)
        modules = [change for change in changes if change.path.endswith(".py")]
        holders = [path for patch in self.planned.patches for path in patch.files if path.endswith(".py")]
        files = hook_files(self.view, self._spec.all_patches, modules, holders, PLANNER)
        write_hook({**files, **spec_files(self._spec, [without])}, self._scratch / name)
        return Setup(str(self._scratch / name), variables)


def _lacking_packages(spec: Spec, view: View, policy: Policy) -> set[str]:
    """The ids of the patches whose packages are not in place. Edits would then be tested on the wrong version."""
    lacking = patches_lacking_packages(spec, view, policy)
    for patch in lacking:
        if policy.of_drift(patch.on_drift) == "error" and any(other.file_steps for other in spec.patches):
            message = f"{patch.id} installs or removes a package, which a hook can't do"
            raise UsageError(message, f"test the result of `imagepatch build` or `apply`, or add --skip {patch.id}")
    return {patch.id for patch in lacking}


def _without_settings(variables: Mapping[str, str], patches: Sequence[Patch]) -> dict[str, str]:
    """A patched image has the spec's values already, and the user's own would hide them."""
    change = config_change(patches)
    kept = {name: value for name, value in variables.items() if name not in change.variables}
    if change.path and VARIABLE in kept:
        ours = (*change.path.prepend, *change.path.append)
        kept[VARIABLE] = os.pathsep.join(entry for entry in entries(kept[VARIABLE]) if entry not in ours)
    return kept


def _unheard(_decision: str) -> None:
    """A node's decisions would be printed for every run."""
