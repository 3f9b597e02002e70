"""Carries one patch, and edits the draft to match."""

import contextlib
from typing import NamedTuple

from imagepatch.authoring.draft import Draft
from imagepatch.authoring.update.diff_step import carry_diff
from imagepatch.authoring.update.other_steps import Mendable, StepCarrier
from imagepatch.authoring.update.patch_state import Setting, Work
from imagepatch.authoring.update.result import Finding
from imagepatch.authoring.update.step_groups import groups_of, is_diff, sections_of
from imagepatch.core.drift import Drift
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.plan.outcome import Advice
from imagepatch.spec.editing import NotEditable
from imagepatch.spec.model import Patch

_MOST_FIXES_PER_STEP = 3


class Carriage(NamedTuple):
    draft: Draft
    work: Work


def carry_patch(setting: Setting, draft: Draft, patch: Patch) -> Carriage:
    overlay = setting.new.overlay
    mark = overlay.mark()
    fixes: list[Finding] = []
    refused: dict[int, str] = {}
    while True:
        with_params = draft.entries_with_params(patch)
        params = {placed.entry: placed.params for placed in patch.steps if placed.entry in with_params}
        work = Work(setting, patch, setting.new.bench(patch), params, findings=list(fixes))
        try:
            _carry_steps(work, refused)
            return _written(draft, work)
        except Mendable as mendable:
            overlay.roll_back(mark)
            try:
                if len(fixes) >= _MOST_FIXES_PER_STEP * len(patch.steps):
                    raise NotEditable("the fixes undo each other")
                draft = draft.mended(mendable.advice)
            except NotEditable as reason:
                refused[mendable.placed.number] = f"{mendable.advice.words} by hand, since {reason}"
                continue
            patch = draft.patch(patch.id)
            fixes.append(_fix(setting, mendable.advice))


def _carry_steps(work: Work, refused: dict[int, str]) -> None:
    for section in sections_of(work.patch):
        for group in groups_of(_to_carry(work, section)):
            if is_diff(group[0]):
                carry_diff(work, group)
            else:
                StepCarrier(work, refused).carry(group)


def _to_carry(work: Work, section: list[Placed]) -> list[Placed]:
    """Of a `one_of`, the alternative that the old version took. If one fits the new version, that is put in instead."""
    if not section[0].is_in_alternative:
        return section
    route = work.bench.route(section)
    with contextlib.suppress(Drift):
        work.bench.put(route)
        return []
    taken = {placed.number for placed in work.setting.old.routes.get(work.patch.id, route)}
    return [placed for placed in section if placed.number in taken]


def _fix(setting: Setting, advice: Advice) -> Finding:
    remarks = [advice.words, advice.news]
    if not _still_fits_old(setting, advice):
        remarks.append(f"it no longer applies to {setting.old.side.view.name}")
    return Finding("fixed", "; ".join(filter(None, remarks)), certainty="medium")


def _still_fits_old(setting: Setting, advice: Advice) -> bool:
    with contextlib.suppress(Drift):
        bench = setting.old.bench_before(advice.patch)
        bench.put(bench.route(advice.patch.file_steps))
        return True
    return False


def _written(draft: Draft, work: Work) -> Carriage:
    patch = work.patch
    entries = {placed.entry for placed in patch.steps}
    removed = {entry for entry, steps in work.steps.items() if not steps}
    is_spent = entries <= work.idle | removed
    try:
        if not (is_spent or work.files or work.steps):
            return Carriage(draft, work)
        if not is_spent:
            return Carriage(
                draft.with_files(work.files).with_steps(patch, work.steps).discarding(patch, work.spent), work
            )
        if not any(finding.kind in ("dropped", "resolved") for finding in work.findings):
            work.findings.append(Finding("dropped", "taken upstream", certainty="high"))
        return Carriage(draft.without(patch).discarding(patch, work.spent), work)
    except NotEditable as reason:
        _leave_unwritten(work, reason)
        return Carriage(draft, work)


def _leave_unwritten(work: Work, reason: NotEditable) -> None:
    """The proof says whether the patch can do without the edit."""
    unwritten = [finding for finding in work.findings if finding.kind in ("carried", "dropped", "resolved")]
    work.findings = [finding for finding in work.findings if finding not in unwritten]
    if any(finding.kind == "dropped" for finding in unwritten):
        work.findings.append(Finding("note", "upstream has it, in part or whole"))
    work.findings.append(Finding("note", f"it is left as it is, since {reason}"))
    work.holds += work.resolved
    work.resolved = []
