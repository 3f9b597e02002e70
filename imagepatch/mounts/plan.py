"""Plans a spec on an image, as it will run with the mounts and the variables."""

import dataclasses
from typing import NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.mounts.choose import Mounts, choose_mounts
from imagepatch.planning.policy import Policy
from imagepatch.planning.run import config_change_for, plan_run
from imagepatch.planning.view import View
from imagepatch.spec.model import Spec


class MountPlan(NamedTuple):
    result: Result
    mounts: Mounts | None  # None unless the result is ok
    variables: dict[str, str]


def plan_mounts(spec: Spec, view: View, policy: Policy) -> MountPlan:
    change = config_change_for(spec, view)
    variables = change.settings(view.config)
    running = dataclasses.replace(view.for_spec(spec), config=change.applied_to(view.config))
    result, changes, _ = plan_run(spec, running, policy)
    if not result.ok:
        return MountPlan(result, None, variables)
    mounts = choose_mounts(view.tree, changes, _import_roots(running))
    if change.entrypoint:
        start = " ".join(change.entrypoint)
        mounts.notes.append(f"a mount can't set the entrypoint; under Docker, start the job with bash or `{start}`")
    return MountPlan(result, mounts, variables)


def _import_roots(view: View) -> list[str]:
    try:
        return [root for environment in view.environments for root in environment.roots]
    except UsageError:  # the plan has succeeded, so it needed no Python
        return []
