"""Looks for the edit to a spec that would mend a drifted patch. Only one that was tried, and applies, is offered."""

import contextlib
import dataclasses
import posixpath
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import Invalid
from imagepatch.planning.deferred import first_failed_check
from imagepatch.planning.file_steps import FilePlanner, Placed
from imagepatch.planning.locate import Candidate
from imagepatch.planning.outcome import Advice, Outcome
from imagepatch.planning.patches import PatchPlanner
from imagepatch.pyenv.modules import Modules
from imagepatch.source.pattern import PatternError
from imagepatch.spec.model import Location, Patch

_MOST_TRIALS = 30
_MOST_MOVES = 15
_MOST_EDITS = 3  # code is often renamed and moved at once
_MOVE = "module"


class _Proposal(NamedTuple):
    patch: Patch
    advice: Advice


def find_advice(outcome: Outcome, planner: PatchPlanner) -> Advice | None:
    """Fewest edits first."""
    todo: deque[tuple[Outcome, list[Advice]]] = deque([(outcome, [])])
    trials = 0
    while todo:
        failed, earlier = todo.popleft()
        has_moved = any(advice.key == _MOVE for advice in earlier)
        for patch, advice in _proposals(failed, planner, may_move=not has_moved):
            trials += 1
            if trials > _MOST_TRIALS:
                return None
            trial = planner.trial([patch])
            tried = trial.plan(patch)
            tried = first_failed_check(trial, [tried]) or tried
            edits = [*earlier, advice]
            if tried.is_placed:
                return _joined(edits)
            is_wrong_module = advice.key == _MOVE and isinstance(tried.drift, Absent)
            if tried.drift and len(edits) < _MOST_EDITS and not is_wrong_module:
                todo.append((tried, edits))
    return None


def _joined(edits: Sequence[Advice]) -> Advice:
    return Advice(
        key=edits[0].key,
        words=", and ".join(edit.words for edit in edits),
        news="; ".join(edit.news for edit in edits if edit.news),
    )


def _proposals(outcome: Outcome, planner: PatchPlanner, *, may_move: bool) -> Iterator[_Proposal]:
    patch, drift = outcome.patch, outcome.drift
    placed = next((placed for placed in patch.file_steps if placed is outcome.failed_step), None)
    if not drift or not placed:
        return
    file_planner = planner.trial([patch]).file_planners[0]  # the run may have left the patch out
    if may_move and isinstance(drift, Absent):
        yield from _moves(patch, placed, file_planner.modules)
    with contextlib.suppress(Invalid, PatternError, Drift):  # a guess may be no valid value
        yield from _edits(patch, placed, drift, file_planner)


def _moves(patch: Patch, placed: Placed, modules: Modules) -> Iterator[_Proposal]:
    old = placed.location
    for module in _modules_that_may_hold(placed, modules)[:_MOST_MOVES]:
        moved = Location(module=(module,))
        steps = tuple(
            dataclasses.replace(other, location=moved) if other.location == old else other for other in patch.file_steps
        )
        words = f"add {module} to `module`" if old.module else f"replace `file` with `module: {module}`"
        advice = Advice(_MOVE, words, news=f"the code is in {module} now")
        yield _Proposal(dataclasses.replace(patch, file_steps=steps), advice)


def _modules_that_may_hold(placed: Placed, modules: Modules) -> list[str]:
    """The package's other modules, those with the likest names first."""
    step, location, tree = placed.step, placed.location, modules.tree
    from_files = [file.removesuffix(".py").replace("/", ".") for file in location.file if file.endswith(".py")]
    names = location.module or from_files
    if not names or names[0].endswith("**") or not step.anchored or step.creates_files:
        return []
    found = []
    for module in modules.walk(names[0].partition(".")[0]):
        is_other = module.name not in names
        if is_other and module.source and tree.is_file(module.source) and step.may_hold(tree.read(module.source)):
            found.append(module.name)
    return sorted(found, key=lambda name: -len(posixpath.commonprefix([name, names[0]])))


def _edits(patch: Patch, placed: Placed, drift: Drift, planner: FilePlanner) -> Iterator[_Proposal]:
    path = drift.path or ""
    candidate = Candidate(path, planner.modules.name_of(path) if path else "")
    for mend in placed.step.mends(drift, planner.jobs.make(patch, placed, candidate).context):
        location = Location(module=(mend.module,)) if mend.module else placed.location
        mended = dataclasses.replace(placed, step=mend.step, location=location)
        steps = tuple(mended if other is placed else other for other in patch.file_steps)
        yield _Proposal(dataclasses.replace(patch, file_steps=steps), Advice(drift.key, mend.words, mend.news))
