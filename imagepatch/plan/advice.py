"""Looks for the edit to a spec that would mend a drifted patch. Only one that was tried, and applies, is offered."""

import contextlib
import dataclasses
import posixpath
from collections import deque
from collections.abc import Collection, Iterator, Sequence

from imagepatch.code.environments.modules import Module, Modules
from imagepatch.code.environments.patterns import is_glob
from imagepatch.code.match.pattern import PatternError
from imagepatch.code.syntax.walk import last_part
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import Invalid
from imagepatch.plan.check.checked import Checked
from imagepatch.plan.check.deferred import first_failed_check
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.edit.file_steps import FilePlanner, Placed
from imagepatch.plan.gate.syntax import with_its_cause
from imagepatch.plan.locate.locator import Candidate
from imagepatch.plan.outcome import Advice, Outcome
from imagepatch.plan.trial import editor_on
from imagepatch.spec.location import Location
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.mends import KeyEdit, Mend

_MOST_TRIALS = 30
_MOST_MOVES = 15
_MOST_EDITS = 3  # code is often renamed and moved at once
_FEW_STEPS = 10
_MOVES = ("module", "file")


def add_advice(checked: Checked, unadvised: Collection[str]) -> None:
    """To each outcome that has drifted, apart from the patches with these ids."""
    for outcome in checked.outcomes:
        drift = outcome.drift
        if not drift or outcome.patch.id in unadvised:
            continue
        if drift.code == "unparsable" and drift.path and checked.overlay.is_file(drift.path):
            outcome.drift = with_its_cause(drift, checked.overlay.read(drift.path))
        outcome.advice = _find_advice(outcome, checked)


def _trial(patch: Patch, checked: Checked) -> PatchPlanner:
    return editor_on(checked.overlay.copy(), checked.selection.view, [patch], is_trial=True)


def _find_advice(outcome: Outcome, checked: Checked) -> Advice | None:
    cures = _cures(outcome, checked)
    first = next(cures, None)
    if not first or first.key not in _MOVES:
        return first
    second = next(cures, None)
    if second and second.key == first.key and second.edits[0] != first.edits[0]:
        return first._replace(rival=second.words)
    return first


def _cures(outcome: Outcome, checked: Checked) -> Iterator[Advice]:
    """Fewest edits first."""
    todo: deque[tuple[Outcome, list[Advice]]] = deque([(outcome, [])])
    trials = 0
    # Each file of a diff may need a refresh of its own.
    parts = len(outcome.patch.file_steps) - len({placed.entry for placed in outcome.patch.file_steps})
    while todo:
        failed, earlier = todo.popleft()
        has_moved = any(advice.key in _MOVES for advice in earlier)
        for advice in _proposals(failed, checked, may_move=not has_moved):
            trials += 1
            if trials > _MOST_TRIALS + parts:
                return
            tried = _tried(advice, checked)
            if tried.is_placed:
                tried = _through_the_gate(tried, checked)
            edits = [*earlier, advice]
            is_wrong_module = advice.key in _MOVES and isinstance(tried.drift, Absent)
            if tried.is_placed:
                yield joined(edits)
            elif tried.drift and len(edits) < _MOST_EDITS + parts and not is_wrong_module:
                todo.append((tried, edits))


def _tried(advice: Advice, checked: Checked) -> Outcome:
    """Most guesses fail in their own file, which a patch with hundreds of steps is much quicker to show alone."""
    patch, edited = advice.patch, {number for number, _ in advice.edits}
    places = [placed.location for placed in patch.file_steps if placed.number in edited]
    names = {name for place in places for name in (*place.module, *place.file)}
    near = tuple(each for each in patch.file_steps if names & {*each.location.module, *each.location.file})
    if len(near) < len(patch.file_steps) - _FEW_STEPS and not any(each.is_in_alternative for each in near):
        part = dataclasses.replace(patch, file_steps=near)
        tried = _trial(part, checked).plan(part)
        if tried.drift:
            return dataclasses.replace(tried, patch=patch)
    trial = _trial(patch, checked)
    tried = trial.plan(patch)
    return first_failed_check([tried], trial.deferred) or tried


def _through_the_gate(tried: Outcome, checked: Checked) -> Outcome:
    from imagepatch.plan.gate.run import findings

    for finding in findings(checked.selection.view.on(checked.overlay), list(tried.changes.values())):
        if finding.code not in tried.patch.accept:
            return tried.as_drifted(finding.as_drift())
    return tried


def joined(edits: Sequence[Advice]) -> Advice:
    return Advice(
        key=edits[0].key,
        words=", and ".join(dict.fromkeys(edit.words for edit in edits)),
        news="; ".join(dict.fromkeys(edit.news for edit in edits if edit.news)),
        edits=tuple(each for edit in edits for each in edit.edits),
        patch=edits[-1].patch,
        is_certain=all(edit.is_certain for edit in edits),
    )


def _proposals(outcome: Outcome, checked: Checked, *, may_move: bool) -> Iterator[Advice]:
    patch, drift = outcome.patch, outcome.drift
    placed = next((placed for placed in patch.file_steps if placed is outcome.failed_step), None)
    if not drift or not placed or patch.package_steps:  # a trial would lack its packages
        return
    file_planner = _trial(patch, checked).file_planners[0]
    if may_move and isinstance(drift, Absent):
        yield from _moves(patch, _guide(patch, placed), file_planner.modules, drift)
    with contextlib.suppress(Invalid, PatternError, Drift):  # a guess may be no valid value
        yield from _edits(patch, placed, drift, file_planner)


def _guide(patch: Patch, placed: Placed) -> Placed:
    """A step that fits any file goes where its patch's other steps find their code."""
    if placed.step.anchored:
        return placed
    return next(iter(patch.guides_of(placed)), placed)


def _moves(patch: Patch, placed: Placed, modules: Modules, drift: Drift) -> Iterator[Advice]:
    """A move is certain if the function or the module that the step names is gone, and its namesake has the code."""
    names = [*placed.location.module, *(file.removesuffix(".py").replace("/", ".") for file in placed.location.file)]
    holders = _modules_that_may_hold(placed, modules)
    if placed.step.finds_common_code and len(holders) > 1 and any(map(modules.find, names)):
        return
    for module in holders[:_MOST_MOVES]:
        names_its_code = placed.step.names_old_value or not placed.step.overwrites  # and not only a bare name
        is_namesake_module = names_its_code and last_part(module.name) in map(last_part, names)
        has_namesake = bool(getattr(placed.step, "in_", ())) or is_namesake_module
        yield moved_to(patch, placed, module, modules)._replace(
            is_certain=has_namesake and drift.key in ("in", *_MOVES)
        )


def moved_to(patch: Patch, placed: Placed, module: Module, modules: Modules) -> Advice:
    """The new place is added to the old, so the patch still fits the version that it was written for."""
    old = placed.location
    if old.module:
        edit, moved = KeyEdit("add", "module", module.name), Location(module=(*old.module, module.name))
    else:
        source = module.source or ""
        file = posixpath.relpath(source, modules.root_of(source))
        edit, moved = KeyEdit("add", "file", file), Location(file=(*old.file, file))
    steps = tuple(
        dataclasses.replace(other, location=moved) if other.location == old else other for other in patch.file_steps
    )
    return Advice(
        key=edit.key,
        words=f"add {edit.text} to `{edit.key}`",
        news=f"the code is in {module.name} now",
        edits=tuple((other.number, edit) for other in patch.file_steps if other.location == old),
        patch=dataclasses.replace(patch, file_steps=steps),
    )


def _modules_that_may_hold(placed: Placed, modules: Modules) -> list[Module]:
    """The package's other modules, those with the likest names first."""
    step, location, tree = placed.step, placed.location, modules.tree
    from_files = [file.removesuffix(".py").replace("/", ".") for file in location.file if file.endswith(".py")]
    names = location.module or from_files
    if not names or is_glob(names[0]) or not step.anchored or step.creates_files:
        return []
    found = []
    for module in modules.walk(names[0].partition(".")[0]):
        is_other = module.name not in names
        if is_other and module.source and tree.is_file(module.source) and step.may_hold(tree.read(module.source)):
            found.append(module)
    return sorted(found, key=lambda module: -len(posixpath.commonprefix([module.name, names[0]])))


def _edits(patch: Patch, placed: Placed, drift: Drift, planner: FilePlanner) -> Iterator[Advice]:
    path = drift.path or ""
    candidate = Candidate(path, planner.modules.name_of(path) if path else "")
    for mend in placed.step.mends(drift, planner.jobs.make(patch, placed, candidate).context):
        yield as_advice(mend, patch, placed, drift.key)


def as_advice(mend: Mend, patch: Patch, placed: Placed, key: str) -> Advice:
    location = Location(module=(mend.module,)) if mend.module else placed.location
    kind = next((edit.text for edit in mend.edits if edit.how == "become"), placed.kind)
    mended = dataclasses.replace(placed, kind=kind, step=mend.step, location=location)
    steps = tuple(mended if other is placed else other for other in patch.file_steps)
    edits = tuple((placed.number, edit) for edit in mend.edits)
    patch = dataclasses.replace(patch, file_steps=steps)
    return Advice(key, mend.words, mend.news, edits, patch, is_certain=mend.is_certain)
