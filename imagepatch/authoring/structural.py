"""Finds structural steps that turn one module into another. Each candidate is tried, and kept only if it is exact."""

import ast

from imagepatch.authoring.candidates import Written, candidates_for, lazy_imports
from imagepatch.authoring.differences import first_difference
from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, keys_of
from imagepatch.fs.file import MISSING
from imagepatch.source.index.index import Index
from imagepatch.source.match import same
from imagepatch.source.text import Source, parse
from imagepatch.steps.base import Context, PythonStep
from imagepatch.steps.registry import step_class

_MOST_STEPS = 60  # past that, a diff is easier to review


def structural_steps(old: Source, new: Source, path: str, module: str) -> list[Written] | None:
    """None if some edit has no structural form."""
    context = Context(
        patch="captured",
        number=1,
        path=f"/{path}",
        module=module,
        warn=_refuse,
        read=lambda _: MISSING,
        index=Index.empty(),
    )
    steps: list[Written] = []
    current = old
    # One of these covers many differences, so they go first.
    for written in lazy_imports(old, new, context.package):
        result = _tried(written, current, context)
        if result and _distance(result, new) < _distance(current, new):
            steps.append(written)
            current = result
    while True:
        wanted = parse(current.text)  # a tree of our own, which `carry_out` changes
        difference = first_difference(wanted.body, new.tree.body)
        if difference is None:
            return steps
        candidates = candidates_for(difference, new)
        difference.carry_out()
        found = _first_exact(candidates, current, wanted, context._replace(number=len(steps) + 1))
        if found is None or len(steps) == _MOST_STEPS:
            return None
        written, current = found
        steps.append(written)


def _refuse(warning: str) -> None:
    raise Drift("a step without a warning", warning)


def _first_exact(
    candidates: list[Written], source: Source, wanted: ast.Module, context: Context
) -> tuple[Written, Source] | None:
    """The first candidate that turns the source into the wanted tree, with its result."""
    for written in candidates:
        result = _tried(written, source, context)
        if result and same(result.tree.body, wanted.body):
            return written, result
    return None


def _tried(written: Written, source: Source, context: Context) -> Source | None:
    """The step's result, if it is valid, changes something, and changes nothing more on a second run."""
    try:
        step = _built(written)
        result = step.rewrite(source, context)
        result.tree  # noqa: B018 - raises Drift if it doesn't parse
        second_result = step.rewrite(result, context)
    except (Drift, Invalid):
        return None
    if result.text == source.text or second_result.text != result.text:
        return None
    return result


def _built(written: Written) -> PythonStep:
    [(name, values)] = written.items()
    cls = step_class(name)
    given = {}
    for key, field in keys_of(cls):
        if key in values:
            kind = field.metadata["kind"]
            value = kind.convert(str(values[key]))
            given[field.name] = (value,) if kind.shape == "list" else value
    step = cls(**given)
    assert isinstance(step, PythonStep)
    return step


def _distance(old: Source, new: Source) -> int:
    """How many differences there are. Counting stops just past the most steps that we would write."""
    tree = parse(old.text)
    count = 0
    while count <= _MOST_STEPS:
        difference = first_difference(tree.body, new.tree.body)
        if difference is None:
            break
        difference.carry_out()
        count += 1
    return count
