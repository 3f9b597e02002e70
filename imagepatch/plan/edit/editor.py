"""Plans patches one after another. Each is put in place whole, or not at all."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from functools import cached_property

from imagepatch.core.drift import Drift
from imagepatch.core.record import Version
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.conditions import lacks_its_code, mistyped_package, outside_range, unplaceable_target
from imagepatch.plan.edit.file_steps import FilePlanner, Placed
from imagepatch.plan.edit.hidden_copies import check_copies
from imagepatch.plan.edit.moved_code import check_not_misplaced, check_not_moved
from imagepatch.plan.gate.syntax import check_syntax
from imagepatch.plan.locate.locator import Locator
from imagepatch.plan.outcome import Deferred, Exemption, Outcome
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.record.store import Store
from imagepatch.targets.view import View


class PatchPlanner:
    """Puts its edits in `overlay`, and their history in `ledger`."""

    def __init__(
        self,
        view: View,
        patches: Sequence[Patch],
        locators: Sequence[Locator],
        *,
        overlay: Overlay,
        ledger: Ledger,
        foreign: Set[str] = frozenset(),
        installed: Mapping[str, Outcome] | None = None,
        after_overlay: bool = False,
        is_trial: bool = False,
    ) -> None:
        """`foreign` is as in `Located`. `installed` has the patches whose steps on packages have been planned."""
        self.view, self.overlay, self.ledger = view, overlay, ledger
        self._patches, self._foreign = patches, foreign
        self._installed = installed or {}
        self._may_find_half = after_overlay or is_trial
        start = overlay.copy()
        self.file_planners = [
            FilePlanner(
                overlay=overlay, ledger=ledger, start=start, locator=locator, patches=patches, is_overlaid=after_overlay
            )
            for locator in locators
        ]

    def trial(self, patches: Sequence[Patch]) -> "PatchPlanner":
        """An editor on a copy of the files as they are now. It has no record, so only content counts."""
        locators = [planner.locator for planner in self.file_planners]
        return PatchPlanner(
            self.view, patches, locators, overlay=self.overlay.copy(), ledger=Ledger(Store()), is_trial=True
        )

    @property
    def deferred(self) -> list[Deferred]:
        return [deferred for planner in self.file_planners for deferred in planner.jobs.deferred]

    @cached_property
    def applicable(self) -> list[Patch]:
        """The patches that their own conditions don't rule out."""
        return [patch for patch in self._patches if self._is_applicable(patch)]

    def _is_applicable(self, patch: Patch) -> bool:
        if patch.id in self._installed:
            return not self._installed[patch.id].skipped
        try:
            return not self._exemption(patch, Outcome(patch))
        except Drift:
            return True  # planning it reports that

    def plan(self, patch: Patch) -> Outcome:
        outcome = self._installed.get(patch.id) or Outcome(patch)
        if not outcome.is_placed:
            return outcome
        mark = self.overlay.mark()
        try:
            self._plan_steps(outcome)
            changes = self.overlay.changes(since=mark)
            for change in changes:
                check_syntax(self.view, change)
        except Drift as drift:
            self.overlay.roll_back(mark)
            drift.others += outcome.passed_over
            outcome.drift = drift
            outcome.actions.clear()
            return outcome
        self._record(changes, outcome)
        return outcome

    def _plan_steps(self, outcome: Outcome) -> None:
        patch = outcome.patch
        outcome.is_for_other_target = patch.id in self._foreign
        if self.view.files_only and not patch.file_steps:
            outcome.is_for_other_target = True
            outcome.skipped = "it works on an image, and this target is only code"
            return
        if exemption := self._exemption(patch, outcome):
            outcome.skipped, outcome.is_obsolete = exemption
            self._warn_if_unchecked(outcome)
            self._warn_if_still_in(outcome)
            return
        if patch.file_steps:
            planners = self.planners_for(patch)
            for planner in planners:
                if len(planners) == 1 or not self._is_exempt_in(planner, outcome):
                    self._plan_file_steps(planner, outcome)
            outcome.failed_step = None
            check_copies([planner.modules for planner in self.file_planners], outcome)
        if patch.image_steps and not self.view.files_only:
            from imagepatch.plan.edit.image_steps import plan_image_steps

            plan_image_steps(self.view, self.overlay, self.applicable, outcome)
        outcome.failed_step = None

    def _is_exempt_in(self, planner: FilePlanner, outcome: Outcome) -> bool:
        if outcome.patch.id in self._installed:
            return planner.modules.environment.roots in outcome.exempt_from
        return bool(self.exemption_in(planner, outcome.patch, outcome))

    def planners_for(self, patch: Patch) -> list[FilePlanner]:
        """Those whose environment has its package. If none has, all: the patch must then drift, or be optional."""
        if len(self.file_planners) == 1:
            return self.file_planners
        holding = [planner for planner in self.file_planners if planner.locator.has_package_of(patch)]
        return holding or [planner for planner in self.file_planners if not planner.modules.environment.is_started]

    def _warn_if_unchecked(self, outcome: Outcome) -> None:
        patch = outcome.patch
        if patch.id not in self._foreign or patch.optional or patch.if_present:
            return
        if slip := mistyped_package(patch, self.file_planners[0].modules):
            outcome.warn(f"it was not checked, since {self.view.name} has {slip}; correct it, or set `optional: true`")
        elif target := unplaceable_target(patch, self._patches):
            outcome.warn(
                f"it was not checked, since {self.view.name} has no {target}; if that is this project's, name it from "
                "the project's top, where it is now; if not, set `optional: true`"
            )

    def _warn_if_still_in(self, outcome: Outcome) -> None:
        patch = outcome.patch
        if not (patch.only_if or patch.obsolete_if):
            return
        for path, history in self.view.store.record.files.items():
            if patch.id in history.patches and history.latest.is_at(self.view.tree, path):
                outcome.warn(f"it is still in {self.overlay.shown(path)}; `imagepatch revert {patch.id}` takes it out")
                return

    def _exemption(self, patch: Patch, outcome: Outcome) -> Exemption | None:
        """One that holds in every environment."""
        if patch.id in self._foreign:
            check_not_misplaced(self.file_planners[0].locator, outcome)
            return Exemption(f"it patches nothing in {self.view.name}")
        if not patch.has_conditions or patch.id in self._installed:  # those were read before the install
            return None
        exemptions = [self.exemption_in(planner, patch, outcome) for planner in self.planners_for(patch)]
        return exemptions[0] if all(exemptions) else None

    def exemption_in(self, planner: FilePlanner, patch: Patch, outcome: Outcome) -> Exemption | None:
        if reason := outside_range(planner.modules, patch):
            return Exemption(reason)
        if reason := lacks_its_code(planner.locator, patch):
            check_not_misplaced(planner.locator, outcome)
            check_not_moved(planner, outcome)
            return Exemption(reason)
        # A patched wheel no longer has the code that the conditions were about.
        if not (patch.only_if or patch.obsolete_if) or planner.shipped.is_intact(patch):
            return None
        from imagepatch.plan.edit.code_conditions import exemption_by_code

        return exemption_by_code(planner, outcome, is_pristine=self.view.pristine)

    def _route(self, planner: FilePlanner, outcome: Outcome) -> tuple[Sequence[Placed], bool]:
        """The steps to plan, and whether only the record shows which alternatives are in place."""
        steps = outcome.patch.file_steps
        if not any(placed.is_in_alternative for placed in steps):
            return steps, False
        from imagepatch.plan.edit.alternatives import Chooser

        route = Chooser(self.view, planner, outcome.patch).route(steps)
        outcome.passed_over = route.passed_over
        return route.steps, route.by_record

    def _plan_file_steps(self, planner: FilePlanner, outcome: Outcome) -> None:
        patch = outcome.patch
        wrote = set()
        outcome.is_shipped = planner.shipped.is_intact(patch)
        steps, by_record = self._route(planner, outcome)
        for placed in steps:
            outcome.failed_step = placed
            try:
                if planner.plan(placed, outcome, by_content=placed.is_in_alternative and not by_record):
                    wrote.add(placed.number)
            except Drift as drift:
                drift.others += _conflicts_in_other_parts(planner, patch, placed)
                raise
        if wrote:
            planner.follow_up(outcome)
        for batch in _batches(steps):
            done = [placed for placed in batch if placed.number not in wrote]
            todo = [placed for placed in batch if placed.number in wrote]
            if done and todo and not self._explains_half(patch):
                outcome.failed_step = done[-1]
                raise Drift(
                    "all of the diff's files, or none",
                    f"it partly applied: in {done[-1].location.file[0]}, but not in {todo[-1].location.file[0]}",
                    fix="take that file out of the diff, or finish the job with --after-overlay",
                    key="path",
                    code="partly-applied",
                )

    def _explains_half(self, patch: Patch) -> bool:
        """Half of a batch was taken upstream, unless an overlay or a crash left it so."""
        return self._may_find_half or any(patch.id in history.patches for history in self.ledger.histories.values())

    def _record(self, changes: Sequence[FileChange], outcome: Outcome) -> None:
        author, spec, via = outcome.patch.author, outcome.patch.spec, outcome.patch.via
        for change in changes:
            stage = outcome.patch.stage(Version.of(change.after))
            self.ledger.add_stage(change, stage, root=outcome.files.get(change.path, ""))
            outcome.changes[change.path] = change
        if changes:
            for path in outcome.shared:
                self.ledger.share(self.overlay, path, author, spec, via)
            for path, other in outcome.companions.items():
                self.ledger.share_like(self.overlay, path, other)


def _conflicts_in_other_parts(planner: FilePlanner, patch: Patch, failed: Placed) -> list[Drift]:
    """For a step that names its own files. A later part on a file that has failed would only fail because of that."""
    conflicts: list[Drift] = []
    failed_files = {failed.location.file}
    for placed in patch.file_steps:
        is_later_part = placed.entry == failed.entry and placed.number > failed.number
        if not is_later_part or placed.location.file in failed_files:
            continue
        try:
            planner.plan(placed, Outcome(patch))
        except Drift as drift:
            failed_files.add(placed.location.file)
            for conflict in (drift, *drift.others):
                conflict.path = conflict.path or drift.path
                conflicts.append(conflict)
    return conflicts


def _batches(steps: Sequence[Placed]) -> list[list[Placed]]:
    """The steps that belong together. A file that several steps change tells nothing of any one of them."""
    uses = Counter(placed.location.file for placed in steps)
    batches = defaultdict(list)
    for placed in steps:
        if placed.step.batch is not None and uses[placed.location.file] == 1:
            batches[placed.entry, placed.step.batch].append(placed)
    return list(batches.values())
