"""Takes out what earlier versions of a run's patches wrote, so that each starts again from the original."""

import functools
from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.record import History, Stage
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.select.lineage import Lineage
from imagepatch.plan.select.selection import Start
from imagepatch.spec.model import Patch
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View


class _Draft(NamedTuple):
    """A `Start` in the making."""

    overlay: Overlay
    ledger: Ledger
    taken_out: dict[str, set[str]]
    edited: set[tuple[str, str]]


class CannotPrune(Exception):
    def __init__(self, drift: Drift) -> None:
        super().__init__(drift)
        self.drift = drift


def without_earlier_versions(
    view: View, lineage: Lineage, left_out: Collection[str], doomed: Mapping[str, Set[Stage]]
) -> Start | Outcome:
    """What the run's other patches wrote on top comes out too, and is planned again.

    If a patch's earlier version can't be taken out, that patch is returned, as drifted.
    `doomed` has, for some files, the stages that come out for good. Raises CannotPrune if that fails.
    """
    overlay, ledger = Overlay(view.tree), Ledger(view.store)
    start = _Draft(overlay, ledger, taken_out=defaultdict(set), edited=set())
    prepare_copies = functools.cache(view.store.prepare_copies)
    for path, recorded in view.store.record.files.items():
        for stage in recorded.stages:
            if owner := lineage.new_owner(stage):
                ledger.rename(path, stage, stage.author, owner.spec, owner.via)
        history, pruned = ledger.histories[path], doomed.get(path, set())
        lifted = _from_first_changed(history, lineage, left_out, pruned)
        if not (lifted or pruned or history.inherited) or not view.covers(history.root, path):
            continue
        if any(stage.package for stage in (*lifted, *pruned)):
            prepare_copies()
        if ledger.is_as_recorded(overlay, path):
            stuck = _lift(start, path, lifted, pruned) or _inherited_version(history, path, lineage, left_out)
        else:
            stuck = _lift_from_changed_file(start, path, lifted)
        if stuck:
            return stuck
    if any(history.has_package for history in view.store.record.files.values()):
        overlay.prune(view.store.record.folders)
    return Start(overlay, ledger, dict(start.taken_out), start.edited)


def _lift(start: _Draft, path: str, lifted: Mapping[Stage, Patch], pruned: Set[Stage]) -> Outcome | None:
    if not lifted and not pruned:
        return None
    if not pruned and _is_only_renamed(lifted) and not _spells_id(start, path, lifted):
        for stage, patch in lifted.items():
            start.ledger.rename(path, stage, patch.author, patch.spec, patch.via)
        return None
    try:
        start.ledger.take_out(start.overlay, path, {*lifted, *pruned})
    except Drift as drift:
        drift.path, drift.code = path, "cannot-revert"
        if pruned:
            raise CannotPrune(drift) from None
        return Outcome(next(iter(lifted.values())), drift=drift)
    _note_lifted(start, path, lifted)
    return None


def _note_lifted(start: _Draft, path: str, lifted: Mapping[Stage, Patch]) -> None:
    for stage, patch in lifted.items():
        start.taken_out[patch.id].add(path)
        if stage.author != patch.author:
            start.edited.add((patch.id, path))


def _spells_id(start: _Draft, path: str, lifted: Mapping[Stage, Patch]) -> bool:
    """Whether the file may name a patch, as it does where one has deleted code."""
    if all(stage.package for stage in lifted):
        return False
    data = read_file(start.overlay, path).data or b""
    old_ids = [stage.author.patch for stage, patch in lifted.items() if stage.author.patch != patch.id]
    return any(f"removed by {old}".encode() in data for old in old_ids)


def _lift_from_changed_file(start: _Draft, path: str, lifted: Mapping[Stage, Patch]) -> Outcome | None:
    """Somebody else has written the file, and may have kept an earlier version of a patch, or not."""
    history = start.ledger.histories[path]
    current = history.latest.read(start.overlay, path)
    if current.content is None or history.original.matches(current):
        return None
    changed = {stage: patch for stage, patch in lifted.items() if stage.author != patch.author and not stage.package}
    kept = {stage: patch for stage, patch in changed.items() if _may_be_in(start.ledger, history, stage, current)}
    if not kept:
        return None
    try:
        start.ledger.take_out(start.overlay, path, set(kept))
    except Drift:
        edited = [patch for stage, patch in kept.items() if stage.author.fingerprint != patch.fingerprint]
        return next(filter(None, (_may_run_twice(patch, path) for patch in edited)), None)
    _note_lifted(start, path, kept)
    return None


def _may_be_in(ledger: Ledger, history: History, stage: Stage, current: File) -> bool:
    from imagepatch.targets.record.edit_fate import has_traces

    edit = ledger.change_by(history, history.stages.index(stage), current)
    if edit and (edit.before.is_large or current.is_large):
        return False
    if not edit:  # a record from before the latest version was kept too
        return True
    return stage.author in ledger.untouched(history, current) or has_traces(
        edit.before.data, edit.after.data, current.data
    )


def _inherited_version(history: History, path: str, lineage: Lineage, left_out: Collection[str]) -> Outcome | None:
    """One that was in the file before its history started again can't be taken out."""
    for author in history.inherited:
        patch = lineage.patch_named(author.patch)
        if patch and patch.author != author and patch.id not in left_out and (stuck := _may_run_twice(patch, path)):
            return stuck
    return None


def _may_run_twice(patch: Patch, path: str) -> Outcome | None:
    if "earlier-version" in patch.accept:
        return None
    drift = Drift(
        "no earlier version of it",
        "that both the spec and the file have changed since it was applied, so that one can't be taken out",
        path=path,
        fix=f"restore the file, or edit the old code out and run `imagepatch revert {patch.id} --keep-changed`",
        code="earlier-version",
    )
    return Outcome(patch, drift=drift)


def _from_first_changed(
    history: History, lineage: Lineage, left_out: Collection[str], pruned: Set[Stage]
) -> dict[Stage, Patch]:
    """The run's own stages, from the first whose patch has been edited, renamed or pruned."""
    lifted: dict[Stage, Patch] = {}
    is_above_a_change = False
    for stage in history.stages:
        patch = lineage.heir(stage, history)
        if stage in pruned:
            is_above_a_change = True
        elif patch and patch.id not in left_out and (is_above_a_change or patch.author != stage.author):
            lifted[stage] = patch
            is_above_a_change = True
    return lifted


def _is_only_renamed(lifted: Mapping[Stage, Patch]) -> bool:
    return all(stage.author.fingerprint == patch.fingerprint for stage, patch in lifted.items())
