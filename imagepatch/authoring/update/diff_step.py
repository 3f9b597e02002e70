"""Rebases a `diff` step, and rewrites those of its entries that have to change."""

import itertools
import os
import posixpath
from collections.abc import Iterator, Sequence

from imagepatch.authoring.update.baseline import placed_in
from imagepatch.authoring.update.entries import EntryOutcome, EntryRebaser
from imagepatch.authoring.update.patch_conflict import PatchConflict
from imagepatch.authoring.update.rebase_state import RebaseState
from imagepatch.authoring.update.step_groups import DiffEntry, entries_of
from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.rewrite import DiffText
from imagepatch.core.trees.file import MISSING, FileChange, read_file
from imagepatch.plan.edit.file_steps import Placed


def rebase_diff(state: RebaseState, parts: list[Placed]) -> None:
    """With a glob, the step has several diffs. It goes only if nothing is left of any."""
    folder = os.path.dirname(state.patch.origin.file)
    if any(placed.location.readings for placed in parts):  # the new version may have moved the file
        parts = list(map(state.inputs.old.applier_before(state.patch).as_named_here, parts))
    rewritten, is_spent = {}, True
    for source, group in itertools.groupby(entries_of(state.patch, parts), lambda entry: entry.part.source):
        entries, path = list(group), os.path.join(folder, source.name)
        text = DiffText(source.data, is_reversed=entries[0].part.is_reversed)
        for commit in _commits(entries):
            _rebase_commit(state, commit, text)
        is_spent = is_spent and text.is_spent(entry.part.line for entry in entries)
        if text.is_spent(text.entries):
            state.emptied_diffs.add(path)
            rewritten[path] = b""  # which a glob passes over
        elif text.data() != source.data:
            rewritten[path] = text.data()
    if is_spent:
        state.steps[parts[0].entry] = []
    else:
        state.files.update(rewritten)


def _commits(entries: Sequence[DiffEntry]) -> Iterator[list[DiffEntry]]:
    """Runs of entries that name each file once. Code may move between their files."""
    run: list[DiffEntry] = []
    for entry in entries:
        named = {name for other in run for name in (other.origin, other.part.path)}
        if run and (entry.part.commit != run[0].part.commit or named & {entry.origin, entry.part.path}):
            yield run
            run = []
        run.append(entry)
    yield run


def _rebase_commit(state: RebaseState, entries: Sequence[DiffEntry], text: DiffText) -> None:
    overlay = state.applier.overlay
    mark, start = overlay.mark(), overlay.copy()
    rebasers = [EntryRebaser(state, entry) for entry in entries]
    conflicts_before, outcomes = len(state.conflicts), []
    writers: dict[str, tuple[DiffEntry, str]] = {}  # the first entry to change each file, with its root
    for entry, rebaser in zip(entries, rebasers, strict=True):
        before = overlay.mark()
        outcomes.append(rebaser.rebase())
        for change in overlay.changes(since=before):
            writers.setdefault(change.path, (entry, rebaser.root))
    state.join_conflicts(since=conflicts_before)
    # A copy has the last word, also on what later entries have rebased into its file.
    owners = {
        conflict: (entry, rebaser.root)
        for entry, rebaser in zip(entries, rebasers, strict=True)
        for conflict in rebaser.earlier
    }
    still_open = [conflict for conflict in owners if not state.resolve(conflict)]
    for conflict, owner in owners.items():
        for copy in conflict.copies:
            writers.setdefault(copy.whole_path, owner)
    for index, rebaser in enumerate(rebasers):
        outcomes[index] = _with_open_conflicts(
            entries[index], outcomes[index], [conflict for conflict in rebaser.earlier if conflict in still_open]
        )
    changes = {change.path: change for change in overlay.changes(since=mark)}
    for entry, rebaser, outcome in zip(entries, rebasers, outcomes, strict=True):
        origin, path = (posixpath.join(rebaser.root, name) for name in (entry.origin, entry.part.path))
        own = FileChange(path, read_file(start, origin), read_file(overlay, path))
        if _write_entry(text, entry, outcome, own):
            changes.pop(path, None)
            if len(entry.steps) > 1:
                changes.pop(origin, None)
    for path, change in changes.items():
        entry, root = writers[path]
        relative = change._replace(path=posixpath.relpath(path, root))
        text.add_after(text.entries[entry.part.line], entry.part.path, relative)


def _with_open_conflicts(entry: DiffEntry, outcome: EntryOutcome, conflicts: Sequence[PatchConflict]) -> EntryOutcome:
    if conflicts and not entry.edits_lines:
        return EntryOutcome(stays=True)
    keys = {key for conflict in conflicts for key in conflict.keys}
    return outcome._replace(kept=[*outcome.kept, *(hunk for hunk in entry.part.hunks if entry.key(hunk) in keys)])


def _write_entry(text: DiffText, entry: DiffEntry, outcome: EntryOutcome, own: FileChange) -> bool:
    """Returns whether the entry now does all that is done to its file."""
    written, part = text.entries[entry.part.line], entry.part
    is_move = entry.origin != part.path
    if outcome.stays:
        return True
    is_edit = entry.edits_lines and own.before.data is not None and own.after.data is not None
    change = own if is_edit else FileChange(own.path, MISSING, MISSING)
    is_no_op = change.before == change.after and not (is_edit and is_move)
    if is_no_op and not outcome.kept:
        text.remove(written)
    elif is_no_op and len(outcome.kept) == len(part.hunks):
        pass
    elif outcome.kept or not _makes_exactly(entry, change):
        text.rewrite(written, change, outcome.kept)
    return is_edit


def _makes_exactly(entry: DiffEntry, change: FileChange) -> bool:
    """Whether the entry does just this as it is written, and without a doubt."""
    placement = placed_in(change.before.data or b"", entry.part.hunks, entry.part.hashes)
    if not placement or placement.applied or placement.doubt:
        return False
    return switched(placement.lines, entry.part.hunks, placement.sites) == change.after.data
