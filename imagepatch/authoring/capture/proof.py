"""Proves a captured patch as a user would apply it: on all of the original code, and then again without a record."""

from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.authoring.capture.edits import Edited
from imagepatch.authoring.capture.equivalence import gives
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.plan.gate.run import findings
from imagepatch.plan.gate.syntax import check_syntax
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.trial import editor_on
from imagepatch.spec.model import Patch
from imagepatch.targets.view import View


class Fault(NamedTuple):
    problem: str
    path: str  # whole; empty if it isn't known
    entry: int | None = None  # the index in `steps`
    is_warning: bool = False
    code: str = ""


def faults_of(patch: Patch, original: View, edits: Sequence[Edited]) -> list[Fault]:
    """The proof stops at the first stage that finds more than warnings."""
    patched = Overlay(original.tree)
    faults = _Run(patch, original, patched).faults(may_write=True)
    if all(fault.is_warning for fault in faults):
        faults += [each for each in _faults_of_result(original, patched, edits) if each.code not in patch.accept]
    if all(fault.is_warning for fault in faults):
        faults += _Run(patch, original, patched.copy()).faults(may_write=False)
    return faults


class _Run:
    """Plans step by step, so that each warning and each write has its step."""

    def __init__(self, patch: Patch, view: View, overlay: Overlay) -> None:
        self._patch = patch
        self._planner = editor_on(overlay, view, [patch]).planners_for(patch)[0]
        self._outcomes = {placed.number: Outcome(patch) for placed in patch.file_steps}

    def faults(self, *, may_write: bool) -> list[Fault]:
        faults = []
        for placed in self._patch.file_steps:
            try:
                if self._planner.plan(placed, self._outcomes[placed.number]) and not may_write:
                    faults.append(self._fault(placed, "it would be applied twice"))
            except Drift as drift:
                needs_record = drift.code == "unproven" and not may_write
                faults.append(Fault(str(drift), drift.path or "", placed.address[0], is_warning=needs_record))
        if faults:
            return faults
        for deferred in list(self._planner.jobs.deferred):
            try:
                deferred.check()
            except Drift as drift:
                faults.append(self._fault(deferred.step, str(drift)))
        for placed in self._patch.file_steps:
            if warnings := self._outcomes[placed.number].warnings:
                faults.append(self._fault(placed, warnings[0])._replace(is_warning=True))
        return faults

    def _fault(self, placed: Placed, problem: str) -> Fault:
        return Fault(problem, next(iter(self._outcomes[placed.number].files), ""), placed.address[0])


def _faults_of_result(view: View, patched: Overlay, edits: Sequence[Edited]) -> list[Fault]:
    faults = []
    for edit in edits:
        if not gives(edit.path, read_file(patched, edit.whole_path), edit.new):
            faults.append(Fault("applying it gives other code", edit.whole_path))
    for change in patched.changes():
        try:
            check_syntax(view, change)
        except Drift as drift:
            faults.append(Fault(str(drift), change.path))
    if faults:
        return faults
    return [Fault(str(each.as_drift()), each.path, code=each.code) for each in findings(view, patched.changes())]
