"""Warns of a patch that is in place only beneath a later one of the same run, which takes its effect away."""

from collections import defaultdict
from collections.abc import Sequence

from imagepatch.core.drift import Absent, Drift
from imagepatch.fs.file import File, read_file
from imagepatch.fs.tree import Tree
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.stack import Job, Stack


def warn_of_cancelled(tree: Tree, outcomes: Sequence[Outcome]) -> None:
    """`tree` is as the run would leave it."""
    placed = [outcome for outcome in outcomes if outcome.is_placed]
    last_on: dict[str, Outcome] = {}
    jobs: dict[str, list[tuple[Outcome, Job]]] = defaultdict(list)
    for outcome in placed:
        for job in outcome.jobs:
            last_on[job.path] = outcome
            jobs[job.path].append((outcome, job))
    stack = Stack(tree, [job for outcome in placed for job in outcome.jobs])
    for path, in_file in jobs.items():
        for outcome, job in in_file:
            if outcome is not last_on[path] and _is_cancelled(job, read_file(tree, path), stack):
                outcome.warn(
                    f"a later patch on {tree.shown(path)} undoes its step {job.context.number}; "
                    "drop one of the two, or change their order"
                )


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
    from imagepatch.record.survival import fate

    if job.step.overwrites:
        # A value that a later patch has only wrapped is still there.
        return fate(b"", again.data, final.data) != "intact"
    left = stack.as_left_by(job.path, job.order)
    return fate(stack.undone(job, left).data, left.data, final.data) == "undone"
