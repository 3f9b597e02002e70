"""Plans a patch's steps on files, in one Python environment."""

import contextlib
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from imagepatch.code.syntax.file_type import is_python
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree, folders_above
from imagepatch.plan.edit.jobs import Jobs
from imagepatch.plan.edit.record_evidence import Recorded, Written
from imagepatch.plan.edit.unpatched_files import Past
from imagepatch.plan.edit.wheel_evidence import Shipped
from imagepatch.plan.locate.locator import Candidate, Locator
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.stack import Job, Stack
from imagepatch.spec.location import Location
from imagepatch.spec.model import Patch, PlacedStep
from imagepatch.spec.steps.base import FileStep
from imagepatch.targets.record.ledger import Ledger

Placed = PlacedStep[FileStep]
NewFiles = dict[Candidate, File | None]  # for each file that holds the code; None where the step is in place


class FilePlanner:
    """`patches` are all those of the run. `start` is the tree before any of them is planned."""

    def __init__(
        self,
        *,
        overlay: Overlay,
        ledger: Ledger,
        start: Tree,
        locator: Locator,
        patches: Sequence[Patch],
        is_overlaid: bool,
    ) -> None:
        self._is_overlaid = is_overlaid
        self.locator = locator.on(overlay)
        self.modules = self.locator.modules
        self.overlay, self._start = overlay, start
        self.recorded = Recorded(overlay, start, ledger, patches)
        self.shipped = Shipped(self.modules, start, ledger)
        self._patches = patches
        self.jobs = Jobs(self.locator, patches, past=Past(start, ledger), recorded=self.recorded)

    @cached_property
    def _stack(self) -> Stack:
        return Stack(self._start, self.jobs.everywhere(self.locator.on(self._start)))

    def plan(self, placed: Placed, outcome: Outcome, *, by_content: bool = False) -> bool:
        """Put one step in place, in the first alternative that holds its code. Returns False if it already was.

        `by_content` has it ask the files even where the record says that the patch is in them.
        """
        groups = self._groups(placed)
        if not groups:
            raise self.locator.not_found(placed.location)
        groups = self._without_left_behind(placed, groups, outcome)
        has_choice = len(groups) > 1 or len(groups[0]) > 1
        # The record says which files a patch is in, but not which of its steps went where.
        may_trust = not by_content and (not has_choice or len(outcome.patch.steps) == 1)
        misses: list[Absent] = []
        for group in groups:
            if has_choice:
                group = [candidate for candidate in group if self._may_hold(outcome.patch, placed, candidate)]
            if new_files := self._plan_group(placed, group, outcome, misses, may_trust=may_trust):
                self._put(new_files, outcome)
                return any(new_files.values())
        if not misses:  # a glance ruled out every file; a proper look at the first words the report
            self._plan_group(placed, groups[0][:1], Outcome(outcome.patch), misses, may_trust=False)
        raise _most_telling(misses, placed.location)

    def before(self, patch: Patch, path: str) -> list[File]:
        """What the file was before the patch. Without the record, it may be the file as it is, or that undone."""
        if recorded := self.recorded.before(patch, path):
            return [recorded]
        undone = self._stack.without_patch(path, self.jobs.position_of(patch))
        return [read_file(self.overlay, path), *([undone] if undone else [])]

    def follow_up(self, outcome: Outcome) -> None:
        """After a patch has written, let the steps that fit any file catch up with its code."""
        for path in outcome.files:
            for job in self.jobs.unanchored(path, up_to=outcome.patch):
                file = read_file(self.overlay, path)
                with contextlib.suppress(Drift):  # the proof has better words for code that doesn't parse
                    if file.data is not None and (result := job.step.follow_up(file, job.context)) != file:
                        self.overlay.put(path, result)

    def _groups(self, placed: Placed) -> list[list[Candidate]]:
        """The files that exist, for each of the step's alternatives that has any."""
        groups = list(self.locator.files_for(placed.location))
        existing = [[candidate for candidate in group if self.overlay.is_file(candidate.path)] for group in groups]
        if any(existing) or not placed.location.file:
            return [group for group in existing if group]
        missing = groups[0][0]
        # A later step may have deleted or renamed the file.
        if placed.step.creates_files or self._stack.is_shared(missing.path):
            return [[missing]]
        return []

    def _without_left_behind(
        self, placed: Placed, groups: list[list[Candidate]], outcome: Outcome
    ) -> list[list[Candidate]]:
        """A copy deletes nothing, so the base keeps a module that the overlay has renamed."""
        if not self._is_overlaid:
            return groups
        from imagepatch.plan.edit.renamed_modules import new_name_of

        def has_code(candidate: Candidate) -> bool:
            return self.trial(outcome.patch, placed, candidate) != "absent"

        alive = []
        for group in groups:
            is_old = len(group) == 1 and not self.recorded.was_replaced(group[0].path)
            renamed = new_name_of(group[0], placed.step, self.jobs.index, has_code) if is_old else None
            if renamed and [renamed] in groups:
                continue
            if renamed:
                found = f"that nothing imports {group[0].module} any more, and {renamed.module} has its code"
                fix = f"add {renamed.module} to `module`"
                outcome.object_to(Drift("a module that runs", found, path=group[0].path, fix=fix, code="moved"))
            alive.append(group)
        return alive or groups

    def trial(
        self, patch: Patch, placed: Placed, candidate: Candidate
    ) -> Literal["writes", "done", "differs", "absent"]:
        """What a step would find in a file."""
        job = self.jobs.make(patch, placed, candidate, Outcome(patch))
        job = job._replace(context=job.context._replace(defer=lambda _: None))
        try:
            return "writes" if self._plan_file(job, weigh=True) else "done"
        except Drift as drift:
            return "absent" if isinstance(drift, Absent) else "differs"

    def _may_hold(self, patch: Patch, placed: Placed, candidate: Candidate) -> bool:
        """A step that fits any file follows those of its patch that look for code."""
        if placed.step.anchored:
            data = read_file(self.overlay, candidate.path).data or b""
            return placed.step.may_hold(data) or self._stack.has_beneath(self.jobs.make(patch, placed, candidate))
        guides = patch.guides_of(placed)
        return not guides or any(self._holds(patch, guide, candidate) for guide in guides)

    def _holds(self, patch: Patch, placed: Placed, candidate: Candidate) -> bool:
        return self._may_hold(patch, placed, candidate) and self.trial(patch, placed, candidate) != "absent"

    def _plan_group(
        self, placed: Placed, group: list[Candidate], outcome: Outcome, misses: list[Absent], *, may_trust: bool
    ) -> NewFiles:
        """Adds to `misses` why the other files don't hold the code."""
        jobs = {candidate: self.jobs.make(outcome.patch, placed, candidate, outcome) for candidate in group}
        new_files: NewFiles = {}
        miscounted: dict[Candidate, Drift] = {}
        for candidate, job in jobs.items():
            if may_trust and self.shipped.holds(outcome.patch, job.path):
                new_files[candidate] = None
                outcome.jobs.append(job)
                continue
            try:
                written = self.recorded.written(outcome.patch, job.path) if may_trust else None
                new_files[candidate] = self._plan_written(job, written) if written else self._plan_file(job, weigh=True)
                outcome.jobs.append(job)
                if not written and new_files[candidate] is None:
                    outcome.found_done.append(job)
            except Absent as miss:
                misses.append(miss.with_traceback(None))  # whose frames would keep each file's syntax tree
            except Drift as drift:
                if not drift.sites:
                    raise
                miscounted[candidate] = drift.with_traceback(None)
        if not miscounted:
            return new_files
        # With a wildcard, a count may be that of each file, or that of them all.
        shared_out = placed.step.shared_out(sum(drift.sites for drift in miscounted.values()))
        if new_files or not shared_out:
            raise next(iter(miscounted.values()))
        return {candidate: self._plan_file(jobs[candidate]._replace(step=shared_out)) for candidate in miscounted}

    def _plan_written(self, job: Job, written: Written) -> File | None:
        """Unless a stranger came after the patch, this saves parsing the file."""
        if not written.strangers:
            return None
        if job.step.overwrites:
            return self._plan_file(job)
        try:
            new_file = self._plan_file(
                job._replace(context=job.context.silenced()._replace(object_to=job.context.object_to))
            )
        except Drift as drift:
            if not self._is_excused(job, written, drift):
                raise
            return None
        return None if new_file and self._is_excused(job, written, None) else new_file

    def _is_excused(self, job: Job, written: Written, drift: Drift | None) -> bool:
        warning = self.recorded.excuse(written, drift)
        if warning:
            job.context.warn(warning)
        return warning is not None

    def _plan_file(self, job: Job, *, weigh: bool = False) -> File | None:
        """The file with the step in place, or None if it is so already. With `weigh`, that needs good evidence."""
        job = job._replace(context=job.context._replace(versions=self._stack.versions))
        try:
            _check_place(self.overlay, job.path)
            file = read_file(self.overlay, job.path)
            if self._stack.has_later_steps(job) and self._is_plainly_in_place(job, file):
                return None
            if self._stack.has_beneath(job):
                if weigh:
                    self._weigh(job, self._stack.as_left_by(job.path, job.order))
                return None
            if file.content is None and not job.step.creates_files:
                raise Absent("the file", "none", fix="correct `file`", key="file")
            result = job.step.plan(file, job.context)
            if weigh:
                self._weigh(job, file)
            if result == file:
                return None
            _check_settled(job, file, result)
        except RecursionError:
            fix = "use a `text` or `diff` step"
            raise Drift("code that can be compared", "code nested too deeply", fix=fix, code="cannot-edit") from None
        except Drift as drift:
            drift.path = drift.path or job.path
            raise
        return result

    def _weigh(self, job: Job, file: File) -> None:
        """What the site doesn't show, the record or a patched wheel may."""
        objections: list[Drift] = []
        job.step.weigh(file, job.context._replace(object_to=objections.append))
        if objections and not (self.recorded.proves(job) or self.shipped.proves(self._patches[job.order[0]], job.path)):
            job.context.object_to(objections[0])

    def _is_plainly_in_place(self, job: Job, file: File) -> bool:
        """This saves undoing the later steps, each of which means parsing the file again."""
        doubts: list[object] = []
        context = job.context._replace(warn=doubts.append, object_to=doubts.append, defer=doubts.append)
        if file.content is None or not self._stack.is_last_in_place(job.path):
            return False
        try:
            if job.step.plan(file, context) != file:
                return False
            job.step.weigh(file, context)
        except Drift:
            return False
        return not doubts

    def _put(self, new_files: NewFiles, outcome: Outcome) -> None:
        for candidate, file in new_files.items():
            outcome.files[candidate.path] = self.modules.root_of(candidate.path)
            # A link that is removed comes back as a link, but the gate needs the code behind one to a module.
            if file and file.content is None and not candidate.path.endswith(".py"):
                self.overlay.put(candidate.path, file, replaces_link=True)
            elif file:
                self.overlay.put(candidate.path, file)


def _check_place(tree: Tree, path: str) -> None:
    """A path can't be both a file and a folder."""
    if tree.is_file(path):
        return
    fix = "choose another path"
    if tree.exists(path):
        raise Drift("a file", "a folder" if tree.is_dir(path) else "a device or a pipe", fix=fix, key="file")
    for folder in folders_above(path):
        if tree.exists(folder) and not tree.is_dir(folder):
            raise Drift(f"{tree.shown(folder)} to be a folder", "a file", fix=fix, key="file")


def _check_settled(job: Job, before: File, after: File) -> None:
    """A step that would act again on its own result would act on every run."""
    try:
        if job.step.is_in_place(after, job.context.silenced()):
            return
        found = "that it would change its own result again"
    except Drift as drift:
        found = f"that on its own result it would find {drift.found}"
    if after.data is not None and is_python(job.path, after.data):
        from imagepatch.code.syntax.compiling import check_compiles

        check_compiles(before.data, after.data)
    raise Drift(
        "a step that is done after one run",
        found,
        fix="make the new code easier to tell from the old",
        code="not-settled",
    )


def _most_telling(misses: Sequence[Absent], location: Location) -> Absent:
    """A miss with a line has found something like the code."""
    near_misses = [miss for miss in misses if miss.line]
    if near_misses:
        return near_misses[0]
    miss = misses[0] if misses else Absent("the code", "none")
    if location.has_wildcard:
        found = f"none in {' or '.join(location.module or location.file)}"
        return Absent(miss.expected, found, fix=miss.fix, key=miss.key, code=miss.code)
    return miss
