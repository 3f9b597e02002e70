"""From what was rebased, and its proof, to what the user is told about each patch."""

import dataclasses
import itertools
from collections.abc import Iterator

from imagepatch.authoring.update.patch_conflict import PatchConflict
from imagepatch.authoring.update.rebase import RebasedSpec
from imagepatch.authoring.update.result import Finding, PatchUpdate, State
from imagepatch.core.results import PatchResult
from imagepatch.spec.model import Patch


def patch_updates(rebased: RebasedSpec, only: str) -> Iterator[PatchUpdate]:
    """With `only`, the other patches are named just if they no longer apply."""
    planned = {result.id: result for result in rebased.proof.patches}
    for patch in rebased.draft.original.patches:
        update = _patch_update(rebased, patch, planned.get(patch.id))
        if patch.id == only and update.state == "unchanged":  # it is new to the spec
            update = update._replace(state="updated")
        if only in ("", patch.id) or update.state == "conflict":
            yield update


def _patch_update(rebased: RebasedSpec, patch: Patch, planned: PatchResult | None) -> PatchUpdate:
    """`planned` is None for a patch that is gone."""
    rebase_state = rebased.patches[patch.id].state if patch.id in rebased.patches else None
    conflicts = (
        [finding for conflict in rebase_state.conflicts for finding in _conflict_findings(conflict)]
        if rebase_state
        else []
    )
    findings = [*(rebase_state.findings if rebase_state else []), *conflicts]
    if not planned:
        return PatchUpdate(patch.id, "dropped", tuple(findings), patch.origin)
    if not rebase_state and planned.state == "obsolete":  # by its `obsolete_if`, so it is still for other versions
        planned = dataclasses.replace(planned, state="skipped")
    if planned.state == "drifted" and not conflicts and (beneath := _open_beneath(rebased, patch)):
        findings.append(Finding("note", f"it builds on {beneath}, so it applies once that is settled"))
    else:
        findings += _from_the_proof(planned, has_conflicts=bool(conflicts))
    state: State = "unchanged"
    if any(finding.kind == "conflict" for finding in findings):
        state = "conflict"
    elif planned.state == "skipped":
        state = "skipped"
    elif rebased.draft.patch(patch.id).fingerprint != patch.fingerprint:
        state = "updated"
    return PatchUpdate(patch.id, state, tuple(findings), patch.origin)


def _open_beneath(rebased: RebasedSpec, patch: Patch) -> str:
    """An earlier patch with a conflict, which has a file in common with this one. A plan leaves all of that out."""
    rebase_states = [rebased_patch.state for rebased_patch in rebased.patches.values()]
    files = {
        rebase_state.patch.id: {each.change.path for each in rebase_state.contributions}
        for rebase_state in rebase_states
    }
    for rebase_state in itertools.takewhile(lambda rebase_state: rebase_state.patch.id != patch.id, rebase_states):
        conflict_paths = {copy.whole_path for conflict in rebase_state.conflicts for copy in conflict.copies}
        if rebase_state.conflicts and files.get(patch.id, set()) & (conflict_paths | files[rebase_state.patch.id]):
            return rebase_state.patch.id
    return ""


def _conflict_findings(conflict: PatchConflict) -> Iterator[Finding]:
    """While some of its copies have markers, not those that are settled."""
    copies = {copy.path: copy.file for copy in conflict.copies}
    settled = {copy.path for copy in conflict.copies if copy.is_edited and not copy.has_markers}
    still_open = [finding for finding in conflict.findings if finding.file not in settled]
    has_some = any(finding.kind == "conflict" for finding in still_open)
    return (
        finding._replace(copy=copies.get(finding.file, ""))
        for finding in (still_open if has_some else conflict.findings)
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
