"""Checks what a run takes out for good, and finds what more it has to."""

from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.lost_patches import lost_files
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.request import Leftover
from imagepatch.targets.view import View


def find_obstacles(edited: Edited) -> dict[str, Drift]:
    """For each pruned patch that the edited code still needs, why."""
    if not edited.selection.pruned:
        return {}
    from imagepatch.plan.check.needed_packages import breakages
    from imagepatch.plan.check.still_needed import still_needed

    view, remaining = edited.selection.view, edited.ledger.histories
    drifts = list(still_needed(view, edited.overlay.changes(), remaining))
    drifts += [each.refusal for each in breakages(view, edited.overlay, remaining) if each.users]
    obstacles = {}
    for leftover in edited.selection.pruned:
        for drift in drifts:
            if drift.path in leftover.paths:
                drift.fix = f"put {leftover.id} back in the spec, or take out what needs it"
                obstacles[leftover.id] = drift
    return obstacles


def find_half_lost(view: View, outcomes: Sequence[Outcome]) -> dict[Outcome, Leftover]:
    """What is left of drifted patches in files that the overlay didn't replace. Half a patch may do harm."""
    drifted = [outcome for outcome in outcomes if outcome.drift]
    lost = lost_files(view, drifted)
    half_lost = {}
    for outcome in drifted:
        has_moved = outcome.drift and outcome.drift.code == "moved"
        if (outcome in lost or has_moved) and (leftover := _still_in_files(view, outcome)):
            half_lost[outcome] = leftover
    return half_lost


def _still_in_files(view: View, outcome: Outcome) -> Leftover | None:
    stages, paths = set(), []
    for path, history in view.store.record.files.items():
        own = {stage for stage in history.stages if stage.author == outcome.patch.author}
        if own and history.latest.is_at(view.tree, path) and view.covers(history.root, path):
            stages |= own
            paths.append(path)
    return Leftover(outcome.patch.id, frozenset(stages), tuple(paths)) if paths else None
