"""Checks the edited files against the rest of their package: nothing may be left to need what is not there."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.fs.file import LINK, FileChange
from imagepatch.fs.overlay import Overlay
from imagepatch.planning.outcome import Outcome
from imagepatch.planning.view import View
from imagepatch.pyenv.modules import Modules
from imagepatch.source.index.breaks import Break, Comparison
from imagepatch.source.index.outline import outline_of
from imagepatch.source.script import is_python
from imagepatch.source.text import brief


class Fault(NamedTuple):
    drift: Drift  # its path is that of the changed file that causes it
    word: str  # the name that is missing
    user: str  # the path of the file that needs it
    is_sure: bool


def package_faults(view: View, changes: Sequence[FileChange]) -> Iterator[Fault]:
    """What would newly fail if the view's tree had all these changes."""
    paths = [change.path for change in changes if _changes_python(change)]
    if not paths:
        return
    overlay = Overlay(view.tree, changes)
    for environment in view.environments:
        before, after = Modules(view.tree, environment), Modules(overlay, environment)
        edited = [path for path in paths if after.root_of(path)]
        patched = {path for path in view.store.record.files if path.endswith(".py") and after.root_of(path)}
        for found in Comparison(before, after, edited, patched).breaks():
            yield Fault(_drift(found, view), found.need.word, found.user.path, found.is_sure)


def first_package_fault(
    view: View, changes: Sequence[FileChange], outcomes: Sequence[Outcome], taken_out: Mapping[str, Set[str]]
) -> Outcome | None:
    """The culprit, as drifted. `changes` are the end result of the run. A doubt only gives its patch a warning."""
    for fault in package_faults(view, changes):
        culprit = _culprit(fault, outcomes, taken_out)
        if culprit and fault.is_sure:
            return Outcome(culprit.patch, culprit.files, drift=fault.drift)
        if culprit:
            culprit.warn(f"{fault.drift.found}; see that it is still made at run time")
    return None


def _changes_python(change: FileChange) -> bool:
    before, after = change.before.data, change.after.data
    return before != after and change.after.mode != LINK and is_python(change.path, after or before)


def _drift(found: Break, view: View) -> Drift:
    need, user = found.need, found.user
    code = f"`{brief(user.source.line(need.line))}`"
    if found.removed_in:
        drift = Drift(
            "an edit that leaves what other code needs",
            f"that {need.full_name} is gone, but {view.tree.shown(user.path)}:{need.line} needs it: {code}",
            fix=f"keep {need.word}, or change {user.name} too",
        )
    elif found.is_circular:
        drift = Drift(
            "an import that can run",
            f"that {code} is circular: {need.module} imports from {user.name} first",
            line=need.line,
            fix="import it inside the function that uses it",
        )
    else:
        drift = Drift(
            "new code that needs only what the package has",
            f"no {need.full_name} for {code}",
            line=need.line,
            fix=f"see whether {need.word} was moved or renamed, or add it in this spec",
        )
    drift.path = found.removed_in or user.path
    return drift


def _culprit(fault: Fault, outcomes: Sequence[Outcome], taken_out: Mapping[str, Set[str]]) -> Outcome | None:
    """The last patch that did something to the name in that file, or whose earlier version did."""
    word = fault.word.encode()
    ranked = []
    for order, outcome in enumerate(outcomes):
        if fault.drift.path in taken_out.get(outcome.patch.id, ()):
            ranked.append(((False, False, True, -order), outcome))  # the later ones were only lifted off
        for path, before, after in outcome.changes.values():
            if path == fault.drift.path:
                binds = outline_of(before.data).about(fault.word) != outline_of(after.data).about(fault.word)
                spells = (before.data or b"").count(word) != (after.data or b"").count(word)
                ranked.append(((binds or after.data is None, spells, False, order), outcome))
    if not ranked:
        return None
    _, culprit = max(ranked, key=lambda pair: pair[0])
    return culprit
