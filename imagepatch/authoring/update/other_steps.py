"""Carries the steps that are no diffs. They find their own place, or get a fix that has been tried, or stay."""

import dataclasses
from collections.abc import Sequence

from imagepatch.authoring.update.baseline import Effect
from imagepatch.authoring.update.holds import Copy, copies_of
from imagepatch.authoring.update.new_steps import steps_for
from imagepatch.authoring.update.result import Finding
from imagepatch.authoring.update.units import step_key
from imagepatch.authoring.update.work import Work
from imagepatch.core.drift import Drift
from imagepatch.core.fields import keys_of
from imagepatch.merging.markers import for_review, with_conflicts
from imagepatch.merging.merge import Merge
from imagepatch.merging.renames import renames_around
from imagepatch.planning.advice import Search, find_advice
from imagepatch.planning.file_steps import Placed
from imagepatch.planning.outcome import Advice, Outcome
from imagepatch.spec.location import Location


class Mendable(Exception):
    """The patch has to be edited, and then carried again from its first step."""

    def __init__(self, advice: Advice, placed: Placed) -> None:
        super().__init__(advice.words)
        self.advice, self.placed = advice, placed


class StepCarrier:
    """`refused` says, for some steps' numbers, why their fix can't be written."""

    def __init__(self, work: Work, refused: dict[int, str]) -> None:
        self._work, self._refused = work, refused
        self._overlay = work.bench.overlay

    def carry(self, group: Sequence[Placed]) -> None:
        """Raises Mendable."""
        lost = self._lost_steps([placed for placed in group if not self._earlier(placed)])
        for placed in group:
            if self._earlier(placed):
                self._resolve(placed)
            elif placed.number in lost:
                self._hold(placed, lost[placed.number])
            else:
                self._put(placed)

    def _earlier(self, placed: Placed) -> bool:
        return bool(self._work.earlier_holds([step_key(self._work.patch, placed)]))

    def _lost_steps(self, steps: list[Placed]) -> dict[int, str]:
        """Why each step has no place."""
        lost = {}
        while steps:
            patch = dataclasses.replace(self._work.patch.unconditional, file_steps=tuple(steps), image_steps=())
            outcome = self._work.bench.planner.trial([patch]).plan(patch)
            failed = outcome.failed_step
            if not outcome.drift or not failed:
                break
            lost[failed.number] = self._why_lost(outcome, failed)
            steps = [placed for placed in steps if placed is not failed]
        return lost

    def _why_lost(self, outcome: Outcome, failed: Placed) -> str:
        def is_cured(tried: Outcome) -> bool:
            return not tried.skipped and (not tried.failed_step or tried.failed_step.number > failed.number)

        reason = str(outcome.drift)
        if failed.number in self._refused:
            return f"{reason}; {self._refused[failed.number]}"
        renames = [rename for _, merge in self._merges(failed) for rename in renames_around(merge)]
        search = Search(is_cured=is_cured, is_sound=self._is_sound, renames=renames)
        advice = find_advice(outcome, self._work.bench.planner, search)
        if advice and advice.rival:
            return f"{reason}; two fixes apply: {advice.words}, or {advice.rival}"
        if advice:
            raise Mendable(advice, failed)
        return reason

    def _is_sound(self, advice: Advice) -> bool:
        """Code that the old version had too is not where ours went: the step left it alone there."""
        old = self._work.setting.old
        for placed in advice.patch.file_steps:
            added = {edit.key for number, edit in advice.edits if number == placed.number and edit.how == "add"}
            is_edited = any(number == placed.number for number, _ in advice.edits)
            effects = old.effects(advice.patch.id, placed.number)
            if not is_edited or not effects or not placed.step.anchored:
                continue
            variant = _with_only_last(placed, added)
            bench = old.bench_before(dataclasses.replace(advice.patch, file_steps=(variant,)))
            try:
                changes, _ = bench.put([variant])
            except Drift:
                continue
            results = {(*bench.split(change.path), change.after.data) for change in changes}
            if results - {(effect.root, effect.path, effect.after) for effect in effects}:
                return False
        return True

    def _merges(self, placed: Placed) -> list[tuple[str, Merge]]:
        """What the step did to the old version, merged into the new. Each with its import root."""
        work = self._work
        effects = work.setting.old.effects(work.patch.id, placed.number)
        roots = [self._root_for(effect) for effect in effects]
        return [(root, work.merge(effect, root)) for effect, root in zip(effects, roots, strict=True)]

    def _root_for(self, effect: Effect) -> str:
        return self._work.bench.root_for(effect.path, otherwise=effect.root)

    def _hold(self, placed: Placed, reason: str) -> None:
        reason = f"{_name(placed)}: {reason}"
        copies: list[Copy] = []
        for root, merge in self._merges(placed):
            offered = with_conflicts(merge)
            if all(piece.state != "conflict" for piece in merge.pieces):
                offered = {path: for_review(merge.upstream.text(path).data, offered[path], reason) for path in offered}
            copies += copies_of(self._overlay, root, offered)
        finding = Finding("conflict", reason, copies[0].path if copies else "")
        self._work.hold([step_key(self._work.patch, placed)], [finding], copies)

    def _put(self, placed: Placed) -> None:
        work, key, mark = self._work, step_key(self._work.patch, placed), self._overlay.mark()
        try:
            changes, outcome = work.bench.put([placed])
        except Drift as drift:
            self._hold(placed, str(drift))
            return
        if changes and key in work.setting.faults:
            work.hold_for_fault([key], work.setting.faults[key], mark)
        elif changes:
            work.contribute(key, mark)
        elif not (outcome.warnings or outcome.accepted):
            self._note_taken(placed, outcome)

    def _note_taken(self, placed: Placed, outcome: Outcome) -> None:
        work = self._work
        merges = [merge for _, merge in self._merges(placed)]
        moved = [path for merge in merges for path in merge.result(merge.pieces) if path != merge.base.path]
        if moved and placed.step.anchored:  # a removal looks done when its code has only gone elsewhere
            self._hold(placed, f"its code is in {moved[0]} now")
            return
        is_our_own_work = not merges and any(change.path in outcome.files for change in self._overlay.changes())
        if is_our_own_work:
            return
        if placed.entry in work.with_params:
            work.findings.append(Finding("note", f"{_name(placed)}: upstream has it, but it stays for other params"))
            return
        work.idle.add(placed.entry)
        if merges and placed.step.anchored:
            work.steps[placed.entry] = []
            work.findings.append(
                Finding("dropped", f"{_name(placed)}: taken upstream", merges[0].base.path, None, "high")
            )

    def _resolve(self, placed: Placed) -> None:
        work, mark = self._work, self._overlay.mark()
        hold, *_ = work.earlier_holds([step_key(work.patch, placed)])
        if work.resolve(hold):
            work.steps[placed.entry] = steps_for(work, self._overlay.changes(since=mark))


def _name(placed: Placed) -> str:
    return f"the `{placed.kind}` step on line {placed.origin.line}"


def _with_only_last(placed: Placed, keys: set[str]) -> Placed:
    """The step with only the values that these lists have gained."""
    location, step = placed.location, placed.step
    if keys & {"module", "file"}:
        location = Location(module=location.module[-1:], file=location.file[-1:])
    lists = {field.name: getattr(step, field.name) for key, field in keys_of(step) if key in keys}
    last = {name: values[-1:] for name, values in lists.items() if isinstance(values, tuple)}
    return dataclasses.replace(placed, location=location, step=dataclasses.replace(step, **last))  # type: ignore[type-var]
