"""What the hook runs for a copy of a package that it has no plan for. It prints the folder of the new plan."""

import dataclasses
import os
import sys

from imagepatch.core.errors import ImagepatchError, machine_errors
from imagepatch.core.results import Result
from imagepatch.delivery.job.cache import PACKAGE, store_hook
from imagepatch.delivery.job.planning import cached_plan
from imagepatch.delivery.job.spec_copy import PLANNER, load_copy
from imagepatch.delivery.job.views import view_of_process
from imagepatch.plan.policy import Policy


def main() -> None:
    folder, python, *paths = sys.argv[1:]
    try:
        with machine_errors():
            hook = _hook_for(folder, python, paths)
    except ImagepatchError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(os.fsencode(os.path.join(hook, PACKAGE)))


def _hook_for(folder: str, python: str, paths: list[str]) -> str:
    spec = load_copy(folder)
    view = view_of_process(python, paths).for_spec(spec)
    if view.is_ruled_out(view.environments[0]):
        from imagepatch.delivery.job.hook_files import hook_files

        return store_hook(hook_files(view, spec.all_patches, [], [], PLANNER))
    plan = cached_plan(dataclasses.replace(spec, pythons=()), view, Policy(), only_installed=True)
    if isinstance(plan, Result):
        sys.exit("\n".join(f"{patch.id}: {patch.message}" for patch in plan.patches if patch.severity == "error"))
    for warning in plan.warnings:
        print(f"imagepatch: warning: {warning}", file=sys.stderr)
    return plan.hook
