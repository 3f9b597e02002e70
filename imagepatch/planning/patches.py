"""Plans patches one after another. Each is put in place whole, or not at all."""

import sys
from collections import Counter, defaultdict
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
    def __init__(self, view: View, workspace: Workspace, patches: Sequence[Patch], after_overlay: bool = True) -> None:
        self.view, self.workspace, self._patches = view, workspace, patches
        self._after_overlay = after_overlay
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
            wrote = {}
            for number, placed in enumerate(patch.steps):
                if not reason and isinstance(placed.step, FileStep):
                    outcome.failed_step = number
                    wrote[number] = planner.plan(patch, number, outcome)
            self._check_whole_diffs(patch, wrote, outcome)
        outcome.failed_step = None

    def _check_whole_diffs(self, patch: Patch, wrote: dict[int, bool], outcome: Outcome) -> None:
        """A diff that is in some of its files was partly taken upstream, unless an overlay or a crash explains it."""
        commits: dict[object, dict[bool, int]] = defaultdict(dict)
        uses = Counter(placed.location.file for placed in patch.steps)
        for number, changed in wrote.items():
            placed = patch.steps[number]
            if getattr(placed.step, "hunks", ()) and uses[placed.location.file] == 1:
                commits[placed.origin, getattr(placed.step, "commit", 0)][changed] = number
        for numbers in (numbers for numbers in commits.values() if len(numbers) == 2):
            if not self._after_overlay and not any(patch.id in h.patches for h in self.workspace.histories.values()):
                done, todo = (patch.steps[numbers[changed]].location.file[0] for changed in (False, True))
                outcome.failed_step = numbers[False]
                fix = "take that file out of the diff, or finish the job with --after-overlay"
                raise Drift(
                    "all of the diff's files, or none",
                    f"it partly applied: in {done}, but not in {todo}",
                    fix=fix,
                    key="path",
                )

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
