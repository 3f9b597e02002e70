"""Finds the environments that hold a patch's code, but that the run was not asked to patch."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from imagepatch.code.environments.discovery import find_environments
from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.modules import Modules
from imagepatch.core.drift import Drift
from imagepatch.core.errors import UsageError
from imagepatch.plan.edit.conditions import has_package_of
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger

_MOST_NAMED = 3


def mind_other_environments(planner: PatchPlanner, outcomes: Sequence[Outcome]) -> Outcome | None:
    """If one of them may be the one that runs, the first patch that it lacks, as drifted."""
    view = planner.view
    patches = [replace(outcome.patch, image_steps=()) for outcome in outcomes if outcome.patch.packaged_steps]
    if not patches:
        return None
    lacking: dict[str, list[str]] = {}
    for environment in find_environments(view.tree, view.config.variables or {}, view.environments):
        if view.is_ruled_out(environment):
            continue
        with contextlib.suppress(OSError, UsageError):  # it is closed to us, and so to the job
            for patch in _not_in_place(planner, patches, environment):
                lacking.setdefault(patch.id, []).append(environment.name)
    for outcome in outcomes:
        if outcome.patch.id in lacking:
            try:
                _report(planner, outcome, lacking[outcome.patch.id])
            except Drift as drift:
                return outcome.as_drifted(drift)
    return None


def _not_in_place(planner: PatchPlanner, patches: Sequence[Patch], environment: Environment) -> list[Patch]:
    """Those that have code to change there, whether or not they would apply."""
    modules = Modules(planner.overlay, environment)
    relevant = [patch for patch in patches if has_package_of(modules, patch)]
    if not relevant:
        return []
    view = planner.view.only(environment)
    trial = PatchPlanner(view, relevant, overlay=planner.overlay.copy(), ledger=Ledger(view.store), is_trial=True)
    outcomes = [trial.plan(patch) for patch in relevant]
    return [outcome.patch for outcome in outcomes if outcome.changes or _has_drifted_in_own_file(planner, outcome)]


def _has_drifted_in_own_file(planner: PatchPlanner, outcome: Outcome) -> bool:
    """Environments may share a file, and then the run has reported on it."""
    path = outcome.drift.path if outcome.drift else None
    if not path or not planner.overlay.is_file(path):
        return False
    return not any(each.modules.root_of(path) for each in planner.file_planners)


def _report(planner: PatchPlanner, outcome: Outcome, names: list[str]) -> None:
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    fix = "name that under `pythons` in the spec or with --python"
    if outcome.drift:
        if not any(has_package_of(each.modules, outcome.patch) for each in planner.file_planners):
            outcome.drift.fix = f"its package is in {listed}; {fix}"
        return
    fix += ", or rule it out under `pythons` with a leading `!`"
    if planner.view.knows_what_runs:
        outcome.warn(f"its code is not patched in {listed}; {fix}")
    else:
        found = f"it unpatched in {listed}, which may be the one that runs"
        outcome.object_to(Drift("its code in the patched environments only", found, fix=fix, code="other-environment"))
