"""Plans a spec for a job. With a plan in the cache that still holds, the planner is not even imported."""

import dataclasses
import hashlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch import __version__
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Result
from imagepatch.delivery.job import cache
from imagepatch.delivery.job.read_log import LoggedFolder, is_current
from imagepatch.delivery.job.spec_copy import PLANNER, spec_files
from imagepatch.plan.policy import Policy
from imagepatch.spec.model import Spec
from imagepatch.targets.record.store import RECORD
from imagepatch.targets.view import View


class JobPlan(NamedTuple):
    hook: str  # the entry for PYTHONPATH; empty if the spec changes no file
    hook_files: list[str]
    applicable: list[str]  # the ids of the patches that their own conditions don't rule out
    warnings: list[str]


def cached_plan(spec: Spec, view: View, policy: Policy, *, only_installed: bool = False) -> JobPlan | Result:
    """For a view of this machine. If a patch has drifted, the report is returned."""
    if not any(patch.file_steps or patch.package_steps or patch.has_conditions for patch in spec.all_patches):
        return JobPlan("", [], [patch.id for patch in spec.patches], [])
    identity = (__version__, PLANNER, spec_files(spec), [patch.author for patch in spec.patches], view.environments)
    key = hashlib.sha256(repr((identity, str(view.store.folder), policy, only_installed)).encode()).hexdigest()[:24]
    if plan := _from_cache(key):
        return plan
    with cache.one_at_a_time(key):
        if plan := _from_cache(key):
            return plan
        tree = LoggedFolder()
        tree.note("file", os.path.join(str(view.store.folder), RECORD))
        planned = plan_job(spec, view.on(tree), policy, only_installed=only_installed)
        if isinstance(planned, JobPlan):
            cache.write_entry(key, {"plan": planned, "reads": tree.log})
        return planned


def _from_cache(key: str) -> JobPlan | None:
    entry = cache.read_entry(key)
    if entry is None or not is_current(entry["reads"]):
        return None
    plan = JobPlan(*entry["plan"])
    return plan if not plan.hook or cache.is_whole(plan.hook, plan.hook_files) else None


def plan_job(spec: Spec, view: View, policy: Policy, *, only_installed: bool = False) -> JobPlan | Result:
    from imagepatch.delivery.job.hook_files import changes_of, hook_files, refuse_other_files
    from imagepatch.plan.run import plan_run
    from imagepatch.plan.trial import applicable_patches, installed_patches, patches_lacking_packages

    # A job's other Pythons are not the ones whose packages the spec speaks of.
    if lacking := [] if only_installed else patches_lacking_packages(spec, view, policy):
        message = f"{lacking[0].id} installs or removes a package, and a job's environment stays as it is"
        patch = lacking[0].id
        raise UsageError(
            message, f"put it in first, with `imagepatch build` or `apply --only {patch}`, or add --skip {patch}"
        )
    view = dataclasses.replace(view, is_only_code=True)
    planned = spec
    if only_installed:  # a patch whose package isn't there is left to the Pythons that have it
        planned = dataclasses.replace(spec, patches=installed_patches(spec, view), goals=())
    result = plan_run(planned, view, policy).result
    if not result.ok:
        return result
    applicable = [patch.id for patch in applicable_patches(planned, view)]
    if not any(patch.file_steps for patch in spec.all_patches):
        return JobPlan("", [], applicable, [])
    changes = changes_of(result)
    refuse_other_files(changes)
    holders = [path for patch in result.patches for path in patch.files if path.endswith(".py")]
    files = {**hook_files(view, spec.all_patches, changes, holders, PLANNER), **spec_files(spec)}
    return JobPlan(cache.store_hook(files), list(files), applicable, list(_warnings(result)))


def _warnings(result: Result) -> Iterator[str]:
    for patch in (*result.patches, *result.leftovers):
        if patch.state == "drifted":
            yield f"{patch.id} is not applied: {patch.message}"
        yield from (f"{patch.id}: {warning}" for warning in patch.warnings)
    yield from (goal.message for goal in result.goals if not goal.ok)
