"""From what was carried, and its proof, to what the user is told about each patch."""

import dataclasses
import itertools
from collections.abc import Iterator

from imagepatch.authoring.update.held_back import Hold
from imagepatch.authoring.update.rebase import Carried
from imagepatch.authoring.update.result import Finding, PatchUpdate, State
from imagepatch.core.results import PatchResult
from imagepatch.spec.model import Patch


def patch_updates(carried: Carried) -> Iterator[PatchUpdate]:
    planned = {result.id: result for result in carried.proof.patches}
    for patch in carried.draft.original.patches:
        yield _patch_update(carried, patch, planned.get(patch.id))


def _patch_update(carried: Carried, patch: Patch, planned: PatchResult | None) -> PatchUpdate:
    """`planned` is None for a patch that is gone."""
    work = carried.patches[patch.id].work if patch.id in carried.patches else None
    conflicts = [finding for hold in work.holds for finding in _conflicts(hold)] if work else []
    findings = [*(work.findings if work else []), *conflicts]
    if not planned:
        return PatchUpdate(patch.id, "dropped", tuple(findings), patch.origin)
    if not work and planned.state == "obsolete":  # by its `obsolete_if`, so it is still for other versions
        planned = dataclasses.replace(planned, state="skipped")
    if planned.state == "drifted" and not conflicts and (beneath := _open_beneath(carried, patch)):
        findings.append(Finding("note", f"it builds on {beneath}, so it applies once that is settled"))
    else:
        findings += _from_the_proof(planned, has_conflicts=bool(conflicts))
    state: State = "unchanged"
    if any(finding.kind == "conflict" for finding in findings):
        state = "conflict"
    elif planned.state == "skipped":
        state = "skipped"
    elif carried.draft.patch(patch.id).fingerprint != patch.fingerprint:
        state = "updated"
    return PatchUpdate(patch.id, state, tuple(findings), patch.origin)


def _open_beneath(carried: Carried, patch: Patch) -> str:
    """An earlier patch with a conflict, which has a file in common with this one. A plan leaves all of that out."""
    works = [carriage.work for carriage in carried.patches.values()]
    files = {work.patch.id: {each.change.path for each in work.contributions} for work in works}
    for work in itertools.takewhile(lambda work: work.patch.id != patch.id, works):
        held = {copy.whole_path for hold in work.holds for copy in hold.copies}
        if work.holds and files.get(patch.id, set()) & (held | files[work.patch.id]):
            return work.patch.id
    return ""


def _conflicts(hold: Hold) -> Iterator[Finding]:
    """While some of its copies have markers, not those that are settled."""
    copies = {copy.path: copy.file for copy in hold.copies}
    settled = {copy.path for copy in hold.copies if copy.is_edited and not copy.has_markers}
    still_open = [finding for finding in hold.findings if finding.file not in settled]
    has_some = any(finding.kind == "conflict" for finding in still_open)
    return (
        finding._replace(copy=copies.get(finding.file, "")) for finding in (still_open if has_some else hold.findings)
    )


def _from_the_proof(planned: PatchResult, *, has_conflicts: bool) -> list[Finding]:
    if planned.state == "skipped":
        return [Finding("note", words) for words in (planned.message, *planned.warnings)]
    if planned.state != "drifted" and has_conflicts:
        return [Finding("note", "as it stands the patch applies, so `check` will not remind you of this conflict")]
    if planned.state != "drifted":
        return [Finding("note", warning) for warning in planned.warnings]
    if has_conflicts:
        return []
    message = f"{planned.message}; {planned.hint}" if planned.hint else planned.message
    return [Finding("conflict", message, planned.files[0] if planned.files else "", planned.line)]
