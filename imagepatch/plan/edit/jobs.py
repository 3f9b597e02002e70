"""Pairs a step with one file, and with what it may know there."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from imagepatch.code.index.index import Index
from imagepatch.core.trees.file import read_file
from imagepatch.plan.edit.record_evidence import Recorded
from imagepatch.plan.edit.unpatched_files import Past
from imagepatch.plan.locate.locator import Candidate, Locator
from imagepatch.plan.outcome import Deferred, Outcome
from imagepatch.plan.stack import Job
from imagepatch.spec.model import Patch, PlacedStep
from imagepatch.spec.steps.base import Context, FileStep


class Jobs:
    """`patches` are all those of the run, in their order."""

    def __init__(self, locator: Locator, patches: Sequence[Patch], past: Past, recorded: Recorded) -> None:
        self._recorded = recorded
        self._locator, self._patches, self._past = locator, patches, past
        self.index = Index(locator.modules)
        self.deferred: list[Deferred] = []
        self._positions = {patch.id: position for position, patch in enumerate(patches)}

    def make(
        self, patch: Patch, placed: PlacedStep[FileStep], candidate: Candidate, outcome: Outcome | None = None
    ) -> Job:
        """Without an outcome to report to, it is a trial."""
        reports = outcome or Outcome(patch)
        context = Context(
            patch=patch.id,
            number=placed.number,
            path=candidate.path,
            module=candidate.module,
            warn=reports.warn,
            object_to=reports.object_to,
            read=lambda path: read_file(self._locator.modules.tree, path),
            index=self.index,
            accepted=patch.accept,
            other_ids=lambda: self._recorded.other_ids(patch, candidate.path),
            defer=lambda check: self.deferred.append(Deferred(patch.id, placed, candidate.path, check)),
            unpatched=lambda: self._past.unpatched(candidate.path, patch.id),
        )
        job = Job((self._positions[patch.id], placed.number), placed.step, context)
        return job if outcome else job._replace(context=context.silenced())

    def position_of(self, patch: Patch) -> int:
        return self._positions[patch.id]

    def unanchored(self, path: str, *, up_to: Patch) -> list[Job]:
        """The steps on a file that would fit any, of one patch and those before it."""
        return [job for job in self._unanchored.get(path, ()) if job.order[0] <= self._positions[up_to.id]]

    @cached_property
    def _unanchored(self) -> dict[str, list[Job]]:
        by_path: dict[str, list[Job]] = {}
        for job in self.everywhere(self._locator, only_unanchored=True):
            by_path.setdefault(job.path, []).append(job)
        return by_path

    def everywhere(self, locator: Locator, *, only_unanchored: bool = False) -> Iterator[Job]:
        """Each step of the run, on each of the files that it might mean."""
        for patch in self._patches:
            for placed in patch.file_steps:
                if only_unanchored and placed.step.anchored:
                    continue
                for group in locator.files_for(placed.location):
                    yield from (self.make(patch, placed, candidate) for candidate in group)
