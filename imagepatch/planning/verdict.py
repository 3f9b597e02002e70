"""From what planning learned about a patch to its state, severity and words."""

from collections.abc import Set
from typing import NamedTuple

from imagepatch.planning.outcome import Outcome
from imagepatch.record.store import Store
from imagepatch.results import PatchResult, Severity
from imagepatch.steps.base import FileStep
from imagepatch.target.target import View

_CHANGED_BY = {"ldconfig": "/etc/ld.so.cache", "apt-mark": "/var/lib/dpkg/status", "dnf": "/etc/dnf"}
_SET_ENV = "`apply` can't set it; use the ENV lines of `imagepatch dockerfile`, or `imagepatch env`"


class Policy(NamedTuple):
    after_overlay: bool = False
    strict: bool = False
    must_be_in_place: bool = False

    def severity(self, on_drift: str | None) -> Severity:
        warns = on_drift == "warn" or (on_drift is None and self.after_overlay)
        return "warning" if warns and not self.strict else "error"


def patch_result(
    outcome: Outcome, taken_out: Set[str], changed: Set[str], view: View, store: Store, policy: Policy
) -> PatchResult:
    patch, shown = outcome.patch, view.tree.shown
    if outcome.skipped:
        return PatchResult(patch.id, "skipped", message=outcome.skipped, origin=patch.origin)
    recorded = {path: history for path, history in store.record.files.items() if patch.id in history.patches}
    if drift := outcome.drift:
        step = patch.steps[outcome.failed_step] if outcome.failed_step is not None else None
        mend = outcome.mend
        found = drift.found + (f"; {mend.news}" if mend and mend.news else "")
        return PatchResult(
            patch.id,
            "drifted",
            policy.severity(patch.on_drift),
            files=(shown(drift.path),) if drift.path else (),
            line=drift.line,
            message=f"expected {drift.expected}; found {found}",
            expected=drift.expected,
            found=found,
            impact=patch.impact,
            hint=mend.words if mend else drift.fix,
            hint_tried=bool(mend),
            origin=step.keys.get(mend.key if mend else drift.key, step.origin) if step else patch.origin,
        )
    paths = sorted(outcome.files.keys() | taken_out, key=lambda path: (path in outcome.shared, path))
    files = tuple(map(shown, paths or [_CHANGED_BY[command[0]] for command in outcome.commands[:1]]))
    severity: Severity = "ok" if not outcome.warnings else "error" if policy.strict else "warning"
    warnings = tuple(outcome.warnings)
    # A patch that was only lifted off and put back, so that one beneath it could change, is as it was.
    replayed = {
        path for path in taken_out if all(f == patch.fingerprint for p, f, _ in recorded[path].layers if p == patch.id)
    }
    touched = (outcome.written | taken_out) - replayed
    writes = bool(touched & changed or outcome.commands)
    if outcome.unmet:
        unmet = "; ".join(outcome.unmet)
        if policy.must_be_in_place or not writes:
            severity = "error" if policy.must_be_in_place or policy.strict else "warning"
            return PatchResult(
                patch.id,
                "pending",
                severity,
                message=unmet,
                impact=patch.impact,
                hint=_SET_ENV,
                warnings=warnings,
                origin=patch.origin,
            )
        severity, warnings = "error" if policy.strict else "warning", (*warnings, f"{unmet}: {_SET_ENV}")
    if not writes:
        if view.pristine and not outcome.warnings and all(isinstance(placed.step, FileStep) for placed in patch.steps):
            return PatchResult(
                patch.id,
                "obsolete",
                files=files,
                message="upstream has it already",
                hint="drop the patch",
                origin=patch.origin,
            )
        return PatchResult(patch.id, "present", severity, files, warnings=warnings, origin=patch.origin)
    if touched & taken_out:
        message = "the spec has changed since it was applied"
    elif touched & recorded.keys():
        message = "it was applied before, and lost to an overlay or a reinstall"
    else:
        message = "not applied yet" if policy.must_be_in_place else ""
    return PatchResult(
        patch.id,
        "pending",
        "error" if policy.must_be_in_place else severity,
        files,
        message=message,
        impact=patch.impact,
        hint="run `imagepatch apply` after the last step that copies or installs this code"
        if policy.must_be_in_place
        else "",
        warnings=warnings,
        origin=patch.origin,
    )
