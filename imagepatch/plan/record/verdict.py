"""From what planning learned about a patch to its state, severity and words."""

from collections.abc import Set
from dataclasses import replace

from imagepatch.core.codes import accept_line
from imagepatch.core.drift import Drift
from imagepatch.core.results import Conflict, PatchResult
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.policy import Policy
from imagepatch.plan.select.selection import Start
from imagepatch.spec.model import Patch
from imagepatch.spec.packs import pack_name
from imagepatch.targets.view import View

_SET_ENV = "`apply` can't set it; use the ENV lines of `imagepatch dockerfile`, or `imagepatch env`"
_OUTDATED = "the image has an outdated version of its steps"
_REBUILD = "rebuild the image with `imagepatch build`, or run `imagepatch apply` in it"
_APPLY_LAST = "run `imagepatch apply`, or `build` on the image, after the last step that copies or installs this code"


class Judge:
    """`changed` has all the files that the run would write."""

    def __init__(self, view: View, policy: Policy, start: Start, changed: Set[str]) -> None:
        self._view, self._policy, self._start, self._changed = view, policy, start, changed
        self._histories = view.store.record.files

    def result(self, outcome: Outcome) -> PatchResult:
        patch = outcome.patch
        if outcome.skipped:
            skipped = PatchResult(patch.id, "skipped", message=outcome.skipped, origin=patch.origin)
            if outcome.is_obsolete:
                skipped = replace(skipped, state="obsolete", hint="drop the patch, once no version needs it")
            return self._with_warning(skipped, outcome.warnings[0]) if outcome.warnings else skipped
        if outcome.drift:
            return self._drifted(outcome, outcome.drift)
        if outcome.overridden and (self._policy.must_be_in_place or self._view.is_being_built):
            return self._drifted(outcome, outcome.overridden)
        taken_out = self._start.taken_out.get(patch.id, set())
        present = self._present(outcome, taken_out)
        # A patch that was only lifted off and put back, so that one beneath it could change, is as it was.
        replayed = {path for path in taken_out if (patch.id, path) not in self._start.edited}
        touched = (outcome.written | taken_out) - replayed
        writes = bool(touched & self._changed or outcome.actions)
        unmet = "; ".join(outcome.unmet)
        if unmet and (self._policy.must_be_in_place or not writes):
            return self._waiting_for_environment(present, patch, unmet)
        if writes:
            pending = self._pending(present, patch, self._why_again(patch, touched, taken_out))
            return self._with_warning(pending, f"{unmet}: {_SET_ENV}") if unmet else pending
        is_upstreams = self._view.pristine and not outcome.is_shipped
        if is_upstreams and not (outcome.warnings or outcome.accepted) and patch.only_edits:
            return replace(present, state="obsolete", message="upstream has it already", hint="drop the patch")
        return present

    def _why_again(self, patch: Patch, touched: Set[str], taken_out: Set[str]) -> str:
        if touched & taken_out and not patch.file_steps:
            return _OUTDATED
        if touched & taken_out:
            return "the spec has changed since it was applied"
        for path in touched & self._histories.keys():
            history = self._histories[path]
            if patch.author in history.authors and self._is_as_recorded(path):
                return "it was applied before, and another patch has undone it"
            if patch.id in history.displaced or (patch.id in history.patches and not self._is_as_recorded(path)):
                return "it was applied before, and lost to an overlay or a reinstall"
        return ""

    def _is_as_recorded(self, path: str) -> bool:
        return self._histories[path].latest.is_at(self._view.tree, path)

    def _present(self, outcome: Outcome, taken_out: Set[str]) -> PatchResult:
        paths = sorted(outcome.files.keys() | taken_out, key=lambda path: (path in outcome.shared, path))
        if outcome.distributions:
            paths = [*dict.fromkeys(outcome.distributions), *sorted(outcome.files)]
        if not paths and outcome.actions:
            paths = [outcome.actions[0].changed_path]
        return PatchResult(
            outcome.patch.id,
            "present",
            severity=self._policy.warning if outcome.warnings else "ok",
            files=tuple(map(self._view.tree.shown, paths)),
            warnings=tuple(outcome.warnings),
            origin=outcome.patch.origin,
        )

    def _pending(self, present: PatchResult, patch: Patch, message: str) -> PatchResult:
        pending = replace(present, state="pending", impact=patch.impact, message=message)
        if self._policy.must_be_in_place:
            hint = _REBUILD if message == _OUTDATED else _APPLY_LAST
            return replace(pending, severity="error", message=message or "not applied yet", hint=hint)
        return pending

    def _waiting_for_environment(self, present: PatchResult, patch: Patch, unmet: str) -> PatchResult:
        return replace(
            present,
            state="pending",
            severity="error" if self._policy.must_be_in_place else self._policy.warning,
            files=(),
            message=unmet,
            impact=patch.impact,
            hint=_SET_ENV,
        )

    def _with_warning(self, result: PatchResult, warning: str) -> PatchResult:
        return replace(result, severity=self._policy.warning, warnings=(*result.warnings, warning))

    def _drifted(self, outcome: Outcome, drift: Drift) -> PatchResult:
        patch, step, advice = outcome.patch, outcome.failed_step, outcome.advice
        found = f"{drift.found}; {advice.news}" if advice and advice.news else drift.found
        key = advice.key if advice else drift.key
        others = tuple(self._conflict(other, drift.path) for other in drift.others)
        return PatchResult(
            patch.id,
            "drifted",
            severity=self._policy.of_drift(patch.on_drift),
            files=(self._view.tree.shown(drift.path),) if drift.path else (),
            line=drift.line,
            message="; also ".join([f"expected {drift.expected}; found {found}", *map(str, others)]),
            expected=drift.expected,
            found=found,
            impact=patch.impact,
            hint=advice.words if advice else drift.fix,
            hint_tried=bool(advice),
            origin=step.keys.get(key, step.origin) if step else patch.origin,
            other_conflicts=others,
            code=drift.code,
            accept="" if pack_name(patch.origin.file) else accept_line(drift.code, patch.accept),
        )

    def _conflict(self, drift: Drift, default_path: str | None) -> Conflict:
        path = drift.path or default_path
        return Conflict(self._view.tree.shown(path) if path else "", drift.line, drift.expected, drift.found)
