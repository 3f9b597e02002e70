"""Rebases one patch, and edits the draft to match."""

import contextlib
from typing import NamedTuple

from imagepatch.authoring.draft import Draft
from imagepatch.authoring.update.diff_step import rebase_diff
from imagepatch.authoring.update.other_steps import NeedsFix, StepRebaser
from imagepatch.authoring.update.rebase_state import RebaseInputs, RebaseState
from imagepatch.authoring.update.result import Finding
from imagepatch.authoring.update.step_groups import groups_of, is_diff, sections_of
from imagepatch.core.drift import Drift
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.plan.outcome import Advice
from imagepatch.spec.editing import NotEditable
from imagepatch.spec.model import Patch

_MOST_FIXES_PER_STEP = 3


class RebasedPatch(NamedTuple):
    draft: Draft
    state: RebaseState


def rebase_patch(inputs: RebaseInputs, draft: Draft, patch: Patch) -> RebasedPatch:
    """Only a pass over all the steps that needs no fix counts. After a fix, the rest are just searched for more."""
    overlay = inputs.new.overlay
    mark = overlay.mark()
    fixes: list[Finding] = []
    refused: dict[int, str] = {}
    stopped_at: NeedsFix | None = None
    while True:
        if not stopped_at:
            overlay.roll_back(mark)
        with_params = draft.entries_with_params(patch)
        params = {placed.entry: placed.params for placed in patch.steps if placed.entry in with_params}
        state = RebaseState(inputs, patch, inputs.new.applier(patch), params, findings=list(fixes))
        try:
            _rebase_steps(state, refused, stopped_at)
            if not stopped_at:
                return _written(draft, state)
            stopped_at = None
        except NeedsFix as needs_fix:
            stopped_at = None if inputs.earlier or needs_fix.placed.is_in_alternative else needs_fix
            try:
                if len(fixes) >= _MOST_FIXES_PER_STEP * len(patch.steps):
                    raise NotEditable("the fixes undo each other")
                draft = draft.with_fix(needs_fix.advice)
            except NotEditable as reason:
                refused[needs_fix.placed.number] = f"{needs_fix.advice.words} by hand, since {reason}"
                continue
            changed = _changed_steps(patch, needs_fix.advice.patch)
            if min(changed, default=0) < needs_fix.placed.number:
                stopped_at = None
            patch = draft.patch(patch.id)
            fixes.append(_fix(inputs, needs_fix.advice, changed))


def _changed_steps(old: Patch, new: Patch) -> set[int]:
    before = {placed.number: (placed.step, placed.location) for placed in old.file_steps}
    return {placed.number for placed in new.file_steps if before.get(placed.number) != (placed.step, placed.location)}


def _rebase_steps(state: RebaseState, refused: dict[int, str], stopped_at: NeedsFix | None) -> None:
    first = stopped_at.placed.number if stopped_at else 0
    for section in sections_of(state.patch):
        if not (remaining := [placed for placed in section if placed.number >= first]):
            continue
        for group in groups_of(_to_rebase(state, remaining)):
            if is_diff(group[0]):
                rebase_diff(state, group)
            elif stopped_at and group[0].number == first:
                StepRebaser(state, refused).rebase(group, stopped_at.clean)
            else:
                StepRebaser(state, refused).rebase(group)


def _to_rebase(state: RebaseState, section: list[Placed]) -> list[Placed]:
    """Of a `one_of`, the alternative that the old version took. If one fits the new version, that is put in instead."""
    if not section[0].is_in_alternative:
        return section
    route = state.applier.route(section)
    with contextlib.suppress(Drift):
        state.applier.put(route)
        return []
    chosen = {placed.number for placed in state.inputs.old.routes.get(state.patch.id, route)}
    return [placed for placed in section if placed.number in chosen]


def _fix(inputs: RebaseInputs, advice: Advice, changed: set[int]) -> Finding:
    remarks = [advice.words, advice.news]
    if not _still_fits_old(inputs, advice.patch, changed):
        remarks.append(f"it no longer applies to {inputs.old.version.view.name}")
    return Finding("fixed", "; ".join(filter(None, remarks)), certainty="medium")


def _still_fits_old(inputs: RebaseInputs, patch: Patch, changed: set[int]) -> bool:
    """The steps that edit only other files than the changed ones do are passed over."""

    def files_of(number: int) -> set[str]:
        return {effect.path for effect in inputs.old.effects(patch.id, number)}

    files = {path for number in changed for path in files_of(number)}
    with contextlib.suppress(Drift):
        applier = inputs.old.applier_before(patch)
        route = applier.route(patch.file_steps)
        applier.put([each for each in route if each.number in changed or not files.isdisjoint(files_of(each.number))])
        return True
    return False


def _written(draft: Draft, state: RebaseState) -> RebasedPatch:
    patch = state.patch
    entries = {placed.entry for placed in patch.steps}
    removed = {entry for entry, steps in state.steps.items() if not steps}
    is_empty = entries <= state.no_ops | removed
    try:
        if not (is_empty or state.files or state.steps):
            return RebasedPatch(draft, state)
        if not is_empty:
            return RebasedPatch(
                draft.with_files(state.files).with_steps(patch, state.steps).discarding(patch, state.emptied_diffs),
                state,
            )
        if not any(finding.kind in ("dropped", "resolved") for finding in state.findings):
            state.findings.append(Finding("dropped", "taken upstream", certainty="high"))
        return RebasedPatch(draft.without(patch).discarding(patch, state.emptied_diffs), state)
    except NotEditable as reason:
        _leave_unwritten(state, reason)
        return RebasedPatch(draft, state)


def _leave_unwritten(state: RebaseState, reason: NotEditable) -> None:
    """The proof says whether the patch can do without the edit."""
    unwritten = [finding for finding in state.findings if finding.kind in ("carried", "dropped", "resolved")]
    state.findings = [finding for finding in state.findings if finding not in unwritten]
    if any(finding.kind == "dropped" for finding in unwritten):
        state.findings.append(Finding("note", "upstream has it, in part or whole"))
    state.findings.append(Finding("note", f"it is left as it is, since {reason}"))
    state.conflicts += state.resolved
    state.resolved = []
