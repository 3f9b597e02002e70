"""Recognises a step that is in place beneath later steps, which have changed what it wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.record import History
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.spec.steps.base import Context, FileStep
from imagepatch.targets.record.ledger import Ledger

Order = tuple[int, int]  # of the patch in the run, and of the step in the patch
_BEFORE_ALL = (-1, -1)


class Job(NamedTuple):
    """One step on one file."""

    order: Order
    step: FileStep
    context: Context

    @property
    def path(self) -> str:
        return self.context.path

    def is_in_place(self, file: File) -> bool:
        """As a trial, in any version of its file."""
        if file.is_large:  # a step can only remove it
            return False
        is_possible = self.step.creates_files if file.data is None else self.step.may_hold(file.data)
        try:
            return is_possible and self.step.is_in_place(file, self.context.silenced())
        except (Drift, RecursionError):
            return False


class Stack:
    """Undoes steps in memory, from the last back, so that each is judged on the code that it left."""

    def __init__(self, tree: Tree, jobs: Iterable[Job]) -> None:
        self._tree = tree
        self._jobs: dict[str, dict[Order, Job]] = defaultdict(dict)
        self._undone: dict[tuple[str, Order], File] = {}
        self._last_in_place: dict[str, bool] = {}
        self._chains: dict[tuple[int, frozenset[str]], bool] = {}
        for job in jobs:  # they come in their order
            self._jobs[job.path][job.order] = job

    def is_shared(self, path: str) -> bool:
        """Whether more than one step may work on the file."""
        return len(self._jobs[path]) > 1

    def has_later_steps(self, job: Job) -> bool:
        return bool(self._jobs[job.path]) and next(reversed(self._jobs[job.path])) > job.order

    def is_last_in_place(self, path: str) -> bool:
        """A sign that the file has been patched before."""
        if path not in self._last_in_place:
            last = next(reversed(self._jobs[path].values()))
            self._last_in_place[path] = self._is_in_place(last, read_file(self._tree, path))
        return self._last_in_place[path]

    def has_beneath(self, job: Job) -> bool:
        """Whether later steps are in the file, and this one is in place once they are undone."""
        if job.step.chain:
            return self._has_chain(job)
        if not self.has_later_steps(job):
            return False
        file = self.as_left_by(job.path, job.order)
        return file != read_file(self._tree, job.path) and self._is_in_place(job, file)

    def _has_chain(self, job: Job) -> bool:
        """Its steps are in place all together, or else are carried out in turn."""
        key = (job.order[0], job.step.chain)
        if key not in self._chains:
            jobs = [other for on_file in self._jobs.values() for other in on_file.values()]
            links = [other for other in jobs if (other.order[0], other.step.chain) == key]
            self._chains[key] = all(self._is_in_place(link, self.as_left_by(link.path, link.order)) for link in links)
        return self._chains[key]

    def without_patch(self, path: str, position: int) -> File | None:
        """The file with a patch and all later ones undone, if the patch seems to be in it whole."""
        own = [job for order, job in self._jobs[path].items() if order[0] == position]
        files = [self.as_left_by(path, job.order) for job in own]
        if any(map(self._would_write, own, files)) or not any(map(self._is_in_place, own, files)):
            return None
        return self.as_left_by(path, (position, 0))

    def _would_write(self, job: Job, file: File) -> bool:
        try:
            return job.step.plan(file, self._context(job)) != file
        except (Drift, RecursionError):
            return False

    def versions(self, path: str) -> Iterator[bytes]:
        """The file as the run found it, and then with one step after another undone."""
        for order in [*sorted(self._jobs[path], reverse=True), _BEFORE_ALL]:
            yield self.as_left_by(path, order).data or b""

    def _later_than(self, path: str, order: Order) -> list[Order]:
        return [other for other in self._jobs[path] if other > order]

    def as_left_by(self, path: str, order: Order) -> File:
        """The file with all later steps undone."""
        later_ones = self._later_than(path, order)
        if later_ones and (path, later_ones[0]) in self._undone:
            return self._undone[path, later_ones[0]]
        file = read_file(self._tree, path)
        for later in reversed(later_ones):
            if (path, later) not in self._undone:
                self._undone[path, later] = self.undone(self._jobs[path][later], file)
            file = self._undone[path, later]
        return file

    def _context(self, job: Job) -> Context:
        return job.context.silenced()._replace(read=lambda path: self.as_left_by(path, job.order))

    def _is_in_place(self, job: Job, file: File) -> bool:
        return job._replace(context=self._context(job)).is_in_place(file)

    def undone(self, job: Job, file: File) -> File:
        if not self._is_in_place(job, file):
            return file
        try:
            return job.step.undo(file, self._context(job))
        except (Drift, RecursionError):
            return file


def stage_that_made(job: Job, history: History, ledger: Ledger, current: File) -> int | None:
    """The index of the first stage after which the step is in place. None if upstream's own file has it."""
    edits = history.since_install
    beneath = len(history.stages) - len(edits.stages)
    for index, version in enumerate(edits.versions):
        file = ledger.content(version, current)
        if file and job.is_in_place(file):
            return beneath + index - 1 if index else None
    return None
