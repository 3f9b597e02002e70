"""Tries the patches in the environments that the run was not asked to patch."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from imagepatch.core.errors import UsageError
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.locate.locator import Locator
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger


def unpatched_environments(
    planner: PatchPlanner, patches: Sequence[Patch], others: Sequence[Locator]
) -> dict[str, list[str]]:
    """For a patch's id, the names of those that have its code, and lack the patch."""
    on_files = [replace(patch, image_steps=()) for patch in patches if patch.packaged_steps]
    lacking: dict[str, list[str]] = {}
    for locator in others:
        with contextlib.suppress(OSError, UsageError):  # it is closed to us, and so to the job
            for patch in _not_in_place(planner, on_files, locator.on(planner.overlay)):
                lacking.setdefault(patch.id, []).append(locator.modules.environment.name)
    return lacking


def _not_in_place(planner: PatchPlanner, patches: Sequence[Patch], locator: Locator) -> list[Patch]:
    """Those that have code to change there, whether or not they would apply."""
    relevant = [patch for patch in patches if locator.has_package_of(patch)]
    if not relevant:
        return []
    view = planner.view.only(locator.modules.environment)
    trial = PatchPlanner(
        view, relevant, [locator], overlay=planner.overlay.copy(), ledger=Ledger(view.store), is_trial=True
    )
    outcomes = [trial.plan(patch) for patch in relevant]
    return [outcome.patch for outcome in outcomes if outcome.changes or _has_drifted_in_own_file(planner, outcome)]


def _has_drifted_in_own_file(planner: PatchPlanner, outcome: Outcome) -> bool:
    """Environments may share a file, and then the run has reported on it."""
    path = outcome.drift.path if outcome.drift else None
    if not path or not planner.overlay.is_file(path):
        return False
    return not any(each.modules.root_of(path) for each in planner.file_planners)
