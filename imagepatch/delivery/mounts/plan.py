"""Plans a spec on an image, as it will run with the mounts and the variables."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.code.environments.discovery import find_environments
from imagepatch.code.environments.environment import Environment
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.delivery.mounts.choose import choose_mounts
from imagepatch.delivery.mounts.content import Content
from imagepatch.delivery.mounts.guards import Guards, make_guards
from imagepatch.delivery.mounts.sharing import ImportRoots
from imagepatch.delivery.mounts.witnesses import IMPORT_STAMPS, find_witnesses, is_covered
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.plan.trial import config_change_for, patches_lacking_packages
from imagepatch.spec.model import Spec
from imagepatch.targets.view import View


class MountPlan(NamedTuple):
    targets: list[str]
    guards: Guards
    content: Content  # of the targets, and of every launcher's guards
    variables: dict[str, str]
    notes: list[str]

    def targets_for(self, launcher: str) -> list[str]:
        guards = self.guards.targets.get(launcher, [])
        return [*self.targets, *(guard for guard in guards if not is_covered(guard, self.targets))]


def plan_mounts(spec: Spec, view: View, policy: Policy) -> tuple[Result, MountPlan | None]:
    """There is no plan unless the result is ok."""
    if lacking := patches_lacking_packages(spec, view, policy):
        message = f"{lacking[0].id} installs or removes a package, which mounts can't do"
        raise UsageError(message, f"use `imagepatch build`, or add --skip {lacking[0].id}")
    change = config_change_for(spec, view)
    variables = change.settings(view.config)
    running = dataclasses.replace(view.for_spec(spec), config=change.applied_to(view.config))
    result, changes, _ = plan_run(spec, running, policy)
    if not result.ok:
        return result, None
    environments = _environments(running)
    mounts = choose_mounts(view.tree, changes, _import_roots(running, environments))
    witnesses = find_witnesses(view.tree, mounts.targets, mounts.originals)
    guards = make_guards(mounts.tree, witnesses, variables, [environment.home for environment in environments])
    notes = list(mounts.notes)
    if change.entrypoint:
        start = " ".join(change.entrypoint)
        notes.append(f"a mount can't set the entrypoint; under Docker, start the job with bash or `{start}`")
    if mounts.targets and not witnesses:
        notes.append("no file here lets a job notice a newer image; run this before each job")
    elif mounts.targets and not any(witness.path in IMPORT_STAMPS for witness in witnesses):
        notes.append("a job can't notice a newer image that differs only under the mounts; run this before each job")
    return result, MountPlan(mounts.targets, guards, mounts.content | guards.content, variables, notes)


def _environments(view: View) -> Sequence[Environment]:
    try:
        return view.environments
    except UsageError:  # the plan has succeeded, so it needed no Python
        return []


def _import_roots(view: View, patched: Sequence[Environment]) -> ImportRoots:
    others = find_environments(view.tree, view.config.variables or {}, patched)
    return ImportRoots(
        patched={root for environment in patched for root in environment.roots},
        ruled_out={root for roots in view.ruled_out_roots for root in roots},
        others={root for environment in others for root in environment.roots},
    )
