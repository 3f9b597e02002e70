"""From what planning learned about a patch to its state, severity and words."""

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.results import PatchResult, Severity
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.view import View
from imagepatch.record.store import Store
from imagepatch.steps.base import FileStep

_CHANGED_BY = {"ldconfig": "/etc/ld.so.cache", "apt-mark": "/var/lib/dpkg/status", "dnf": "/etc/dnf"}
_SET_ENV = "`apply` can't set it; use the ENV lines of `imagepatch dockerfile`, or `imagepatch env`"
_APPLY_LAST = "run `imagepatch apply` after the last step that copies or installs this code"


class Policy(NamedTuple):
    after_overlay: bool = False
    strict: bool = False
    must_be_in_place: bool = False

    def severity(self, on_drift: str | None) -> Severity:
        warns = on_drift == "warn" or (on_drift is None and self.after_overlay)
        return self.warning if warns else "error"

    @property
    def warning(self) -> Severity:
        return "error" if self.strict else "warning"


def patch_result(
    outcome: Outcome, taken_out: Set[str], changed: Set[str], view: View, store: Store, policy: Policy
) -> PatchResult:
    """`taken_out` are the files that its earlier version was lifted from; `changed` all that the run would write."""
    patch = outcome.patch
    if outcome.skipped:
        return PatchResult(patch.id, "skipped", message=outcome.skipped, origin=patch.origin)
    if outcome.drift:
        return _drifted(outcome, outcome.drift, view, policy)
    present = _present(outcome, taken_out, view, policy)
    recorded = {path: history for path, history in store.record.files.items() if patch.id in history.patches}
    # A patch that was only lifted off and put back, so that one beneath it could change, is as it was.
    replayed = {
        path for path in taken_out if all(f == patch.fingerprint for p, f, _ in recorded[path].layers if p == patch.id)
    }
    touched = (outcome.written | taken_out) - replayed
    writes = bool(touched & changed or outcome.commands)
    pending = replace(present, state="pending", impact=patch.impact)
    if policy.must_be_in_place:
        pending = replace(pending, severity="error", message="not applied yet", hint=_APPLY_LAST)
    if unmet := "; ".join(outcome.unmet):
        pending = replace(pending, severity="error" if policy.must_be_in_place else policy.warning)
        if policy.must_be_in_place or not writes:
            return replace(pending, files=(), message=unmet, hint=_SET_ENV)
        pending = replace(pending, warnings=(*pending.warnings, f"{unmet}: {_SET_ENV}"))
    if not writes:
        upstreams = (
            view.pristine and not outcome.warnings and all(isinstance(placed.step, FileStep) for placed in patch.steps)
        )
        return (
            replace(present, state="obsolete", message="upstream has it already", hint="drop the patch")
            if upstreams
            else present
        )
    if touched & taken_out:
        return replace(pending, message="the spec has changed since it was applied")
    if touched & recorded.keys():
        return replace(pending, message="it was applied before, and lost to an overlay or a reinstall")
    return pending


def _present(outcome: Outcome, taken_out: Set[str], view: View, policy: Policy) -> PatchResult:
    paths = sorted(outcome.files.keys() | taken_out, key=lambda path: (path in outcome.shared, path))
    files = tuple(map(view.tree.shown, paths or [_CHANGED_BY[command[0]] for command in outcome.commands[:1]]))
    severity = policy.warning if outcome.warnings else "ok"
    return PatchResult(
        outcome.patch.id, "present", severity, files, warnings=tuple(outcome.warnings), origin=outcome.patch.origin
    )


def _drifted(outcome: Outcome, drift: Drift, view: View, policy: Policy) -> PatchResult:
    patch, mend = outcome.patch, outcome.mend
    step = patch.steps[outcome.failed_step] if outcome.failed_step is not None else None
    found = drift.found + (f"; {mend.news}" if mend and mend.news else "")
    return PatchResult(
        patch.id,
        "drifted",
        policy.severity(patch.on_drift),
        files=(view.tree.shown(drift.path),) if drift.path else (),
        line=drift.line,
        message=f"expected {drift.expected}; found {found}",
        expected=drift.expected,
        found=found,
        impact=patch.impact,
        hint=mend.words if mend else drift.fix,
        hint_tried=bool(mend),
        origin=step.keys.get(mend.key if mend else drift.key, step.origin) if step else patch.origin,
    )
