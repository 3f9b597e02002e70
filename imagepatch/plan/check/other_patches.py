"""What a run does to patches that are in its files, and not among its own."""

from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.record import Stage
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.check.cancelled_patches import cancels, without_knowing_steps
from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.outcome import Outcome


class _OtherPatch(NamedTuple):
    stage: Stage
    change: FileChange  # what it did


class OtherPatches:
    def __init__(self, edited: Edited) -> None:
        self._lineage, self._outcomes = edited.selection.lineage, edited.outcomes
        self._ledger = edited.ledger
        self._shown = edited.selection.view.tree.shown
        self._all = list(_recorded(edited))

    def earlier_version(self) -> Stage | None:
        """One that has a patch's id, may come from its spec, and is in that patch's way."""
        for other in self._all:
            outcome = self._namesake(other.stage)
            if not outcome or self._lineage.kinship(other.stage) != "perhaps":
                continue
            if outcome.drift and outcome.drift.path == other.change.path:
                return other.stage
            if _is_undone_by(other, outcome) or _is_repeated_by(other, outcome):
                return other.stage
        return None

    def first_objection(self) -> Outcome | None:
        """A patch that undoes another, or would run beside its own earlier version, as drifted."""
        for other in self._all:
            was_dropped = self._lineage.was_dropped(other.stage)
            for outcome in self._outcomes:
                try:
                    is_kin = was_dropped or outcome is self._namesake(other.stage)
                    if is_kin and _is_repeated_by(other, outcome):
                        outcome.object_to(_both_would_run(other, was_dropped=was_dropped))
                    if not was_dropped and _is_undone_by(other, outcome):
                        self._mind_undoing(other, outcome)
                except Drift as drift:
                    return outcome.as_drifted(drift)
        return None

    def _mind_undoing(self, other: _OtherPatch, outcome: Outcome) -> None:
        from imagepatch.targets.record.edit_fate import fate

        path, theirs = other.change.path, other.change
        without_from = without_knowing_steps(
            outcome.changes[path].after, [job for job in outcome.jobs if job.path == path]
        )
        if fate(theirs.before.data, theirs.after.data, without_from.data) == "undone":
            outcome.object_to(cancels(_named(other.stage), path))
        else:
            self._ledger.note_builds_on(path, outcome.patch.author, other.stage.author.patch)

    def warn(self) -> None:
        for outcome in self._outcomes:
            for patch, spec in sorted(self._lineage.adopted):
                if patch == outcome.patch.id:
                    outcome.warn(f"it takes the place of the patch with the same id from {spec}")
        for other in self._all:
            stage, path = other.stage, other.change.path
            namesake = self._namesake(stage)
            for outcome in self._outcomes:
                if path not in outcome.changes and outcome is not namesake:
                    continue
                if outcome is namesake and outcome.changes:
                    outcome.warn(
                        f"{_named(stage)} has the same id, and stays in {self._shown(path)}; `revert` takes out both"
                    )
                elif self._lineage.was_dropped(stage):
                    outcome.warn(
                        f"{stage.author.patch} is no longer in the spec, and stays in {self._shown(path)}; "
                        f"`imagepatch revert {stage.author.patch}` takes it out"
                    )

    def _namesake(self, stage: Stage) -> Outcome | None:
        return next((outcome for outcome in self._outcomes if outcome.patch.id == stage.author.patch), None)


def _recorded(edited: Edited) -> Iterator[_OtherPatch]:
    """Those that share a file or an id with a patch that is not simply in place."""
    start, lineage, outcomes = edited.selection.start, edited.selection.lineage, edited.outcomes
    busy_ids = {outcome.patch.id for outcome in outcomes if outcome.changes or outcome.drift}
    written = {path for outcome in outcomes for path in outcome.changes if path not in outcome.shared}
    for path, history in start.ledger.histories.items():
        concerned = [stage for stage in history.stages if path in written or stage.author.patch in busy_ids]
        strangers = [stage for stage in concerned if not stage.package and not lineage.heir(stage, history)]
        # Some may have gone with the old version of a package.
        strangers = [stage for stage in strangers if stage.author.patch in edited.ledger.histories[path].patches]
        if not strangers:
            continue
        file = history.latest.read(start.overlay, path)
        untouched = edited.ledger.untouched(history, file)
        for stage in strangers:
            edit = edited.ledger.change_by(history, history.stages.index(stage), file)
            if edit and stage.author in untouched and not edit.before.is_large:
                yield _OtherPatch(stage, FileChange(path, *edit))


def _is_undone_by(other: _OtherPatch, outcome: Outcome) -> bool:
    from imagepatch.targets.record.edit_fate import fate

    theirs, ours = other.change, outcome.changes.get(other.change.path)
    if not ours or fate(theirs.before.data, theirs.after.data, ours.after.data) != "undone":
        return False
    return fate(theirs.before.data, theirs.after.data, ours.before.data) != "undone"


def _is_repeated_by(other: _OtherPatch, outcome: Outcome) -> bool:
    from imagepatch.targets.record.edit_fate import is_repeated

    theirs, ours = other.change, outcome.changes.get(other.change.path)
    if not ours:
        return False
    return is_repeated(theirs.before.data, theirs.after.data, ours.before.data, ours.after.data)


def _both_would_run(other: _OtherPatch, *, was_dropped: bool) -> Drift:
    old_id = other.stage.author.patch
    source = f"{old_id}, which is no longer in the spec" if was_dropped else _named(other.stage)
    return Drift(
        "no earlier version of it",
        f"much the same code at that place, from {source}",
        path=other.change.path,
        fix=f"run `imagepatch revert {old_id}` first" + (", or add --prune" if was_dropped else ""),
        code="earlier-version",
    )


def _named(stage: Stage) -> str:
    return f"{stage.author.patch} of {stage.spec}" if stage.spec else stage.author.patch
