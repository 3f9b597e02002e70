"""What the parts of a `diff` step must know of each other, where several of them use one name."""

from collections.abc import Sequence
from dataclasses import replace

from imagepatch.core.fields import Invalid
from imagepatch.spec.steps.base import Part
from imagepatch.spec.steps.files.file_diff import Arrive, Create, FileDiff, Leave, Remove


def as_series(parts: Sequence[Part]) -> list[Part]:
    steps = [part.step for part in parts if isinstance(part.step, FileDiff)]
    chain = _chain(steps)
    _refuse_swap([step for step in steps if step.path in chain])
    made = {step.path for step in steps if isinstance(step, Create | Arrive)}
    series = []
    for part, step in zip(parts, steps, strict=True):
        if step.path in chain:
            step = replace(step, chained=chain)
        if isinstance(step, Remove) and step.path in made:
            step = replace(step, is_temporary=True)
        series.append(part._replace(step=step))
    return series


def _chain(steps: Sequence[FileDiff]) -> frozenset[str]:
    """The names in all renames and copies, if one of them is given up and then used again."""
    moved = frozenset(name for step in steps if isinstance(step, Arrive) for name in (step.origin, step.path))
    given_up = set()
    for step in steps:
        if isinstance(step, Leave | Remove):
            given_up.add(step.path)
        elif step.path in given_up and step.path in moved:
            return moved
    return frozenset()


def _refuse_swap(steps: Sequence[FileDiff]) -> None:
    """A plain rename says nothing of the content, so files that trade names look the same before and after."""
    if any(step.hunks for step in steps):
        return
    first_names: dict[str, str] = {}  # by the names that the files have by now
    for step in steps:
        if isinstance(step, Leave):
            first_names[step.destination] = first_names.pop(step.path, step.path)
    traded = sorted(name for name, first in first_names.items() if name != first)
    if traded and first_names.keys() == set(first_names.values()):
        message = f"only swaps {' and '.join(traded)}, so nothing could show whether it has been applied"
        raise Invalid(message, "make the diffs with `--no-renames`", key="path")
