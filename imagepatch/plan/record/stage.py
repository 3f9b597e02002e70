"""The last stage: the verdicts for the report, and the change set with the new record."""

from dataclasses import replace

from imagepatch.core.results import Result
from imagepatch.plan.changeset import ChangeSet
from imagepatch.plan.check.checked import Checked
from imagepatch.plan.lost_patches import lost_files
from imagepatch.plan.record.change_set import change_set, recovery_only
from imagepatch.plan.record.claims import add_claims, notes_on_heirs
from imagepatch.plan.record.leftovers import leftover_result
from imagepatch.plan.record.verdict import Judge
from imagepatch.plan.request import Leftover
from imagepatch.plan.result import Plan, shown_changes
from imagepatch.spec.config import config_change


def record(checked: Checked) -> Plan:
    result = _result(checked)
    changes = _changes(checked) if result.ok else recovery_only(checked.selection.view)
    advice = {outcome.patch.id: outcome.advice for outcome in checked.outcomes if outcome.advice}
    return Plan(result, changes, advice)


def _result(checked: Checked) -> Result:
    view, policy = checked.selection.view, checked.selection.policy
    edits = checked.overlay.changes()
    changed = {edit.path for edit in edits}
    for outcome in checked.outcomes:
        if not changed.isdisjoint(outcome.replaced):  # an edit to a new package counts, even if it undoes a part
            changed |= outcome.replaced
    judge = Judge(view, policy, checked.selection.start, changed)
    notes = [*view.notes, *(note for outcome in checked.outcomes for note in outcome.notes)]
    if view.store.problem:
        notes.insert(0, f"{view.store.problem}; states come from the code alone")
    return Result(
        patches=tuple(judge.result(outcome) for outcome in checked.outcomes),
        goals=checked.goals,
        changes=shown_changes(view, checked.ledger, edits),
        notes=(*dict.fromkeys(notes), *notes_on_heirs(view, checked.ledger)),
        target=view.name,
        leftovers=tuple(leftover_result(leftover, view, policy) for leftover in _leftovers(checked)),
    )


def _leftovers(checked: Checked) -> list[Leftover]:
    """Without those that go with the old version of a package."""
    selection, histories = checked.selection, checked.ledger.histories
    return [
        leftover
        for leftover in selection.leftovers
        if leftover in selection.pruned or any(leftover.id in histories[path].patches for path in leftover.paths)
    ]


def _changes(checked: Checked) -> ChangeSet:
    view, outcomes = checked.selection.view, checked.outcomes
    overlay, ledger = checked.overlay, checked.ledger.copy()
    add_claims(overlay, ledger, outcomes)
    for outcome, paths in lost_files(view, outcomes).items():
        for path in paths:
            ledger.forget(overlay, path, [outcome.patch.id])
    actions = [action for outcome in outcomes for action in outcome.actions]
    config = config_change([outcome.patch for outcome in outcomes if not outcome.skipped])
    changes = change_set(view, overlay.copy(), ledger, actions, config)
    if changes.record and not (changes.files or changes.actions or view.store.was_cut_short):
        return replace(changes, is_optional=True)  # only the record changes
    return changes
