"""Notes in the record which patches need an edit that another has made, so that it stays until the last one goes."""

import itertools
from collections.abc import Sequence

from imagepatch.core.drift import Drift
from imagepatch.core.record import History, Stage
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.stack import Job, stage_that_made
from imagepatch.spec.identity import is_surely_among
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View


def add_claims(tree: Tree, ledger: Ledger, outcomes: Sequence[Outcome]) -> None:
    """`tree` is as the run would leave it."""
    for outcome in outcomes:
        if not outcome.is_placed:
            continue
        for path in outcome.files:
            if path in ledger.histories and path not in outcome.shared:
                _claim_edits(tree, ledger, outcome, path)
                _claim_for_this_spec(tree, ledger, outcome.patch, path)


def _claim_edits(tree: Tree, ledger: Ledger, outcome: Outcome, path: str) -> None:
    """Those that its steps have found in place."""
    patch, history = outcome.patch, ledger.histories[path]
    jobs = [job for job in outcome.found_done if job.path == path]
    if not jobs or set(history.authors) <= {patch.author} or not ledger.is_as_recorded(tree, path):
        return
    file = read_file(tree, path)
    by_owner: dict[int, list[Job]] = {}
    for job in jobs:
        owner = stage_that_made(job, history, ledger, file)
        if owner is not None and all(stage.author != patch.author for stage in _with_claims(history, owner)):
            by_owner.setdefault(owner, []).append(job)
    for owner in sorted(by_owner, reverse=True):  # a claim moves the later stages
        if edit := ledger.change_by(history, owner, file):
            alone = _made_by(by_owner[owner], edit.before) or edit.after
            ledger.add_claim(path, owner, patch.stage(history.stages[owner].result), alone)


def _claim_for_this_spec(tree: Tree, ledger: Ledger, patch: Patch, path: str) -> None:
    """The very same patch may have come from another spec, or from a pack that another spec uses."""
    history = ledger.histories[path]
    twins = [index for index, stage in enumerate(history.stages) if stage.author == patch.author]
    named = [history.stages[index].via or history.stages[index].spec for index in twins]
    # A record from the first release names no spec.
    if not twins or any(
        not name or is_surely_among(name, [patch.via or patch.spec], shares_a_patch=True) for name in named
    ):
        return
    if not ledger.is_as_recorded(tree, path):
        return
    for index in reversed(twins):
        is_first_spec = named[twins.index(index)] == named[0]
        if is_first_spec and (edit := ledger.change_by(history, index, read_file(tree, path))):
            ledger.add_claim(path, index, patch.stage(history.stages[index].result), edit.after)


def _with_claims(history: History, owner: int) -> list[Stage]:
    claims = itertools.takewhile(lambda stage: stage.alone, history.stages[owner + 1 :])
    return [history.stages[owner], *claims]


def _made_by(jobs: Sequence[Job], file: File) -> File | None:
    try:
        for job in jobs:
            file = job.step.plan(file, job.context.silenced())
    except (Drift, RecursionError):  # they need what the patch's other steps write
        return None
    return file


def notes_on_heirs(view: View, ledger: Ledger) -> list[str]:
    """For the edits that stay although the patch that made them goes."""
    notes = []
    for path, old in view.store.record.files.items():
        claimants = {(stage.author, stage.spec, stage.via) for stage in old.stages if stage.alone}
        if not claimants:
            continue
        for stage in ledger.histories[path].stages:
            if not stage.alone and (stage.author, stage.spec, stage.via) in claimants:
                owner = f"{stage.author.patch} of {stage.via or stage.spec}"
                notes.append(f"{owner} needs the same edit of {view.tree.shown(path)}, so that stays")
    return notes
