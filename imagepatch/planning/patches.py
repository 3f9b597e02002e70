"""Plans patches one after another. Each is put in place whole, or not at all."""

import sys
from collections.abc import Sequence
from functools import cached_property

from imagepatch.drift import Drift
from imagepatch.file import LINK, File
from imagepatch.planning.file_steps import FilePlanner
from imagepatch.planning.locate import reason_to_skip
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.workspace import Workspace
from imagepatch.spec.model import Patch
from imagepatch.steps.base import FileStep
from imagepatch.target.target import View


class PatchPlanner:
    def __init__(self, view: View, workspace: Workspace, patches: Sequence[Patch]) -> None:
        self.view, self.workspace, self._patches = view, workspace, patches
        self._start = workspace.copy()

    @cached_property
    def planners(self) -> list[FilePlanner]:
        return [FilePlanner(self.workspace, self._start, env, self._patches) for env in self.view.environments]

    def plan(self, patch: Patch) -> Outcome:
        outcome = Outcome(patch)
        try:
            with self.workspace.draft() as before:
                self._plan_steps(patch, outcome)
                changed = {path: file for path, file in before.items() if file != self.workspace.files[path]}
                for path, file in changed.items():
                    self._prove(path, file)
        except Drift as drift:
            outcome.drift = drift
            return outcome
        for path, file in changed.items():
            self.workspace.add_layer(path, file, patch.id, patch.fingerprint, outcome.files.get(path, ""))
        outcome.written = set(changed)
        return outcome

    def _plan_steps(self, patch: Patch, outcome: Outcome) -> None:
        reasons = [reason_to_skip(planner.modules, patch) for planner in self.planners]
        if all(reasons):
            outcome.skipped = reasons[0]
        for planner, reason in zip(self.planners, reasons, strict=True):
            for number, placed in enumerate(patch.steps):
                if not reason and isinstance(placed.step, FileStep):
                    outcome.failed_step = number
                    planner.plan(patch, number, outcome)
        outcome.failed_step = None

    def _prove(self, path: str, before: File) -> None:
        after = self.workspace.files[path]
        if not path.endswith(".py") or after.data in (None, before.data) or after.mode == LINK:
            return
        from imagepatch.source.proof import prove

        oldest = min((env.version for env in self.view.environments if env.version), default=None)
        try:
            prove(
                before.data, after.data or b"", oldest if oldest and (3, 7) <= oldest < sys.version_info[:2] else None
            )
        except Drift as drift:
            drift.path = path
            raise
