"""The hook for Ray's workers, which Ray itself uploads and puts on their PYTHONPATH."""

import os
import sys
import warnings

from imagepatch.core.errors import ImagepatchError, machine_errors
from imagepatch.core.results import Result
from imagepatch.delivery.job.cache import PACKAGE
from imagepatch.delivery.job.planning import JobPlan, cached_plan, plan_job
from imagepatch.delivery.job.views import view_of_process
from imagepatch.plan.policy import Policy
from imagepatch.spec.model import Spec
from imagepatch.targets.open import open_view
from imagepatch.targets.reference import Reference


class Drifted(ImagepatchError):
    exit_code = 1


def ray_module(spec: Spec, workers: Reference | None) -> str:
    """An entry for `py_modules`. Without a reference, the workers are taken to be like this process."""
    with machine_errors():
        plan = _plan(spec, workers)
    if isinstance(plan, Result):
        faults = [f"{patch.id}: {patch.message}" for patch in plan.patches if patch.severity == "error"]
        faults += [goal.message for goal in plan.goals if goal.severity == "error"]
        raise Drifted(f"the workers can't be patched: {'; '.join(faults)}", "see `imagepatch check`")
    for warning in plan.warnings:
        warnings.warn(warning, stacklevel=4)
    return os.path.join(plan.hook, PACKAGE)


def _plan(spec: Spec, workers: Reference | None) -> JobPlan | Result:
    if workers is None:
        return cached_plan(spec, view_of_process(sys.executable, sys.path), Policy(), only_installed=True)
    with open_view(workers) as view:
        return plan_job(
            spec, view.for_spec(spec), Policy(), only_installed=workers.kind == "folder" and not view.is_narrowed
        )
