"""Looks for the edit to a spec that would mend a drifted patch. Only one that was tried, and applies, is offered."""

import dataclasses
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import Invalid, keys_of
from imagepatch.fs.file import read_file
from imagepatch.planning.outcome import Outcome
from imagepatch.pyenv.modules import Modules
from imagepatch.source.imports import origin_of, package_of
from imagepatch.source.pattern import Pattern, PatternError
from imagepatch.source.text import read_source
from imagepatch.spec.model import Location, Patch, PlacedStep
from imagepatch.steps.base import FileStep
from imagepatch.steps.files.new_value import NewValue
from imagepatch.steps.files.set_value import SetValue

_MOST_TRIALS = 30
_MOST_EDITS = 3  # code is often renamed and moved at once


class Mend(NamedTuple):
    patch: Patch
    key: str
    words: str
    news: str = ""  # what it shows about the code


def find_mend(outcome: Outcome, modules: Modules, attempt: Callable[[Patch], Outcome]) -> Mend | None:
    """Fewest edits first."""
    todo: list[tuple[Outcome, list[Mend]]] = [(outcome, [])]
    trials = 0
    for failed, earlier in todo:
        for mend in _mends(failed, modules, may_move=all(mend.key != "module" for mend in earlier)):
            if (trials := trials + 1) > _MOST_TRIALS:
                return None
            tried, mends = attempt(mend.patch), [*earlier, mend]
            if not tried.drift and not tried.skipped:
                news = "; ".join(filter(None, (mend.news for mend in mends)))
                return Mend(mend.patch, mends[0].key, ", and ".join(mend.words for mend in mends), news)
            if (
                tried.drift
                and len(mends) < _MOST_EDITS
                and not (mend.key == "module" and isinstance(tried.drift, Absent))
            ):
                todo.append((tried, mends))
    return None


def _mends(outcome: Outcome, modules: Modules, may_move: bool) -> Iterator[Mend]:
    drift, number, patch = outcome.drift, outcome.failed_step, outcome.patch
    if not drift or number is None or not isinstance(patch.steps[number].step, FileStep):
        return
    placed = patch.steps[number]
    if isinstance(drift, Absent) and may_move:
        yield from _moves(patch, placed, modules)
    try:
        for step, words, news in _edits(placed, drift, modules):
            steps = (*patch.steps[:number], step, *patch.steps[number + 1 :])
            yield Mend(dataclasses.replace(patch, steps=steps), drift.key, words, news)
    except (Invalid, PatternError, Drift):
        return


def _moves(patch: Patch, placed: PlacedStep, modules: Modules) -> Iterator[Mend]:
    step, old = placed.step, placed.location
    names = old.module or [file.removesuffix(".py").replace("/", ".") for file in old.file if file.endswith(".py")]
    if (
        not names
        or not isinstance(step, FileStep)
        or not step.anchored
        or step.creates_files
        or names[0].endswith("**")
    ):
        return
    tree = modules.tree
    others = (
        m
        for m in modules.walk(names[0].partition(".")[0])
        if m.source and m.name not in names and tree.is_file(m.source)
    )
    holding = [module for module in others if step.may_hold(tree.read(module.source or ""))]
    holding.sort(key=lambda module: -len(posixpath.commonprefix([module.name, names[0]])))
    for module in holding[: _MOST_TRIALS // 2]:
        moved = Location(module=(module.name,))
        steps = tuple(other._replace(location=moved) if other.location == old else other for other in patch.steps)
        words = f"add {module.name} to `module`" if old.module else f"replace `file` with `module: {module.name}`"
        yield Mend(dataclasses.replace(patch, steps=steps), "module", words, f"the code is in {module.name} now")


def _edits(placed: PlacedStep, drift: Drift, modules: Modules) -> Iterator[tuple[PlacedStep, str, str]]:
    step: Any = placed.step
    fields = dict(keys_of(step))
    guess = str(drift.sites) if drift.key == "count" else drift.guess
    if isinstance(step, NewValue) and guess.isidentifier() and drift.key in ("from", "at_least") and drift.path:
        yield from _constant(placed, step, guess, drift.path, modules)
    elif drift.renamed:
        old, new = drift.renamed
        patterns = {
            f.name: getattr(step, f.name) for f in fields.values() if isinstance(getattr(step, f.name), Pattern)
        }
        changed = {
            name: Pattern(re.sub(rf"(?<![\w$]){old}\b", new, pattern.written)) for name, pattern in patterns.items()
        }
        yield placed._replace(step=dataclasses.replace(step, **changed)), f"write {new} for {old} in the step", ""
    elif guess and drift.key in fields and drift.key != "at_least":
        field = fields[drift.key]
        kind = field.metadata["kind"]
        value = (*getattr(step, field.name), kind.convert(guess)) if kind.shape == "list" else kind.convert(guess)
        words = f"add {guess} to `{drift.key}`" if kind.shape == "list" else f"set `{drift.key}: {guess}`"
        yield placed._replace(step=dataclasses.replace(step, **{field.name: value})), words, ""


def _constant(
    placed: PlacedStep, step: NewValue, name: str, path: str, modules: Modules
) -> Iterator[tuple[PlacedStep, str, str]]:
    """A literal has become a constant, in this module or in one that it imports from."""
    module = modules.name_of(path)
    tree = read_source(read_file(modules.tree, path).data or b"").tree
    module, name = origin_of(tree, name, package_of(module, path)) or (module, name)
    value = f"{'to' if step.to else 'at_least'}: {step.wanted}"
    new = placed._replace(
        step=SetValue(name=name, to=step.to, at_least=step.at_least), location=Location(module=(module,))
    )
    yield (
        new,
        f"make the step `set_value: {{module: {module}, name: {name}, {value}}}`",
        f"{name} is a constant of {module}",
    )
