"""Plans patches one after another. Each is put in place whole, or not at all."""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from imagepatch.core.drift import Drift
from imagepatch.fs.file import LINK, File
from imagepatch.planning.file_steps import FilePlanner
from imagepatch.planning.locate import is_for, reason_to_skip
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.view import View
from imagepatch.planning.workspace import Workspace
from imagepatch.spec.model import Patch
from imagepatch.steps.base import FileStep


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
            if self.workspace.may_hold_earlier_version(path, file, patch.id, patch.fingerprint):
                outcome.warn(
                    f"both the spec and {self.workspace.shown(path)} have changed since it was applied; see "
                    "that its earlier version is gone"
                )
            self.workspace.add_layer(path, file, patch.id, patch.fingerprint, outcome.files.get(path, ""))
        for path in outcome.shared - changed.keys() if changed else ():
            self.workspace.claim(path, patch.id, patch.fingerprint)
        outcome.written = set(changed)
        self.workspace.commands += outcome.commands
        return outcome

    def _plan_steps(self, patch: Patch, outcome: Outcome) -> None:
        on_files = [isinstance(placed.step, FileStep) for placed in patch.steps]
        if self.view.files_only and not any(on_files):
            outcome.skipped = "it works on an image, and this target is only code"
            return
        outcome.skipped = self.reason_to_skip(patch)
        if outcome.skipped:
            return
        if any(on_files):
            self._plan_file_steps(patch, outcome)
        if not all(on_files) and not self.view.files_only:
            from imagepatch.planning.image_steps import plan_image_steps

            plan_image_steps(self.view, self.workspace, self.applicable, outcome)
        outcome.failed_step = None

    @cached_property
    def _for_this_code(self) -> set[str]:
        """A wheel or a repository is one project, and a spec may patch several."""
        return {patch.id for patch in self._patches if is_for(self.planners[0].modules, patch)}

    def reason_to_skip(self, patch: Patch) -> str | None:
        # If no patch is for it, the wrong target was named, and that must not pass.
        if self.view.pristine and self._for_this_code and patch.id not in self._for_this_code:
            return f"it patches nothing in {self.view.name}"
        if not (patch.requires or patch.optional or patch.if_present):
            return None
        reasons = [reason_to_skip(planner.modules, patch) for planner in self.planners]
        return reasons[0] if all(reasons) else None

    @cached_property
    def applicable(self) -> list[Patch]:
        return [patch for patch in self._patches if not self.reason_to_skip(patch)]

    def _plan_file_steps(self, patch: Patch, outcome: Outcome) -> None:
        for planner in (planner for planner in self.planners if not reason_to_skip(planner.modules, patch)):
            wrote = {}
            for number, placed in enumerate(patch.steps):
                if isinstance(placed.step, FileStep):
                    outcome.failed_step = number
                    wrote[number] = planner.plan(patch, number, outcome)
            self._check_whole_diffs(patch, wrote, outcome)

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
