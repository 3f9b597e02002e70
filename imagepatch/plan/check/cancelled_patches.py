"""Finds a patch that takes away the effect of an earlier one in the same run."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.record import History
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.stack import Job, Stack
from imagepatch.spec.config import config_change


def first_canceller(tree: Tree, outcomes: Sequence[Outcome], histories: Mapping[str, History]) -> Outcome | None:
    """The later of the two, as drifted. `tree` is as the run would leave it."""
    placed = [outcome for outcome in outcomes if outcome.is_placed]
    for canceller, drift in itertools.chain(_in_files(tree, placed, histories), _of_variables(placed)):
        try:
            canceller.object_to(drift)
        except Drift:
            return canceller.as_drifted(drift)
    return None


def cancels(other: str, path: str | None) -> Drift:
    fix = "drop one of the two; to build on the other's value, name it with `from`"
    return Drift(
        "a patch that leaves the others in effect", f"that it undoes {other}", path=path, fix=fix, code="cancels-patch"
    )


def without_knowing_steps(file: File, jobs: Sequence[Job]) -> File:
    """With the values that these steps name under `from`. They know what they replace, and so build on it."""
    for job in reversed(jobs):
        if job.step.names_old_value and job.is_in_place(file):
            file = job.step.undo(file, job.context.silenced())
    return file


def _in_files(
    tree: Tree, placed: Sequence[Outcome], histories: Mapping[str, History]
) -> Iterator[tuple[Outcome, Drift]]:
    by_path: dict[str, list[tuple[Outcome, Job]]] = defaultdict(list)
    for outcome in placed:
        for job in outcome.jobs:
            by_path[job.path].append((outcome, job))
    stack = Stack(tree, [job for outcome in placed for job in outcome.jobs])
    for path, in_file in by_path.items():
        stages = histories[path].stages if path in histories else ()
        built_on = {patch for stage in stages for patch in stage.builds_on}  # by another spec's patch
        for index, (outcome, job) in enumerate(in_file):
            if outcome.patch.id in built_on:
                continue
            if outcome is in_file[-1][0] or not _is_cancelled(job, read_file(tree, path), stack):
                continue
            later = [pair for pair in in_file[index + 1 :] if pair[0] is not outcome]
            final = without_knowing_steps(read_file(tree, path), [other for _, other in later])
            if _is_cancelled(job, final, stack):
                culprits = (
                    other for other, step in later if _is_cancelled(job, stack.as_left_by(path, step.order), stack)
                )
                yield next(culprits, later[-1][0]), cancels(f"step {job.context.number} of {outcome.patch.id}", path)


def _of_variables(placed: Sequence[Outcome]) -> Iterator[tuple[Outcome, Drift]]:
    settings: dict[str, tuple[str, str]] = {}  # each variable's value, and the patch that sets it
    for outcome in placed:
        for name, value in config_change([outcome.patch]).variables.items():
            old, patch = settings.get(name, (value, ""))
            if old != value:
                yield outcome, cancels(f"{name}={old} of {patch}", None)
            settings[name] = (value, outcome.patch.id)


def _is_cancelled(job: Job, final: File, stack: Stack) -> bool:
    if final.data is None or job.step.creates_files:
        return False
    try:
        again = job.step.plan(final, job.context.silenced())
    except Drift as drift:  # a value that is there, and neither the old nor the new one
        return job.step.overwrites and not isinstance(drift, Absent) and not drift.sites
    except RecursionError:
        return False
    if again == final:
        return False
    from imagepatch.targets.record.edit_fate import fate

    if job.step.overwrites:
        # A value that a later patch has only wrapped is still there.
        return fate(b"", again.data, final.data) != "intact"
    left = stack.as_left_by(job.path, job.order)
    return fate(stack.undone(job, left).data, left.data, final.data) == "undone"
