"""Carries a `diff` step, and rewrites those of its entries that have to change."""

import os
import posixpath
from collections.abc import Iterator, Sequence

from imagepatch.authoring.update.baseline import placed_in
from imagepatch.authoring.update.entries import EntryCarrier, Fate
from imagepatch.authoring.update.held_back import Hold
from imagepatch.authoring.update.patch_state import Work
from imagepatch.authoring.update.step_groups import DiffEntry, entries_of
from imagepatch.code.diffs.apply import switched
from imagepatch.code.diffs.rewrite import DiffText
from imagepatch.core.trees.file import MISSING, FileChange, read_file
from imagepatch.plan.edit.file_steps import Placed


def carry_diff(work: Work, parts: list[Placed]) -> None:
    entries = entries_of(work.patch, parts)
    source = entries[0].part.source
    text = DiffText(source.data)
    for commit in _commits(entries):
        _carry_commit(work, commit, text)
    path = os.path.join(os.path.dirname(work.patch.origin.file), source.name)
    if text.is_spent(text.entries):
        work.spent.add(path)
    if text.is_spent(entry.part.line for entry in entries):
        work.steps[parts[0].entry] = []
    elif text.data() != source.data:
        work.files[path] = text.data()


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


def _carry_commit(work: Work, entries: Sequence[DiffEntry], text: DiffText) -> None:
    overlay = work.bench.overlay
    mark, start = overlay.mark(), overlay.copy()
    carriers = [EntryCarrier(work, entry) for entry in entries]
    held, fates = len(work.holds), []
    writers: dict[str, tuple[DiffEntry, str]] = {}  # the first entry to change each file, with its root
    for entry, carrier in zip(entries, carriers, strict=True):
        before = overlay.mark()
        fates.append(carrier.carry())
        for change in overlay.changes(since=before):
            writers.setdefault(change.path, (entry, carrier.root))
    work.join_holds(since=held)
    # A copy has the last word, also on what later entries have carried into its file.
    owners = {
        hold: (entry, carrier.root)
        for entry, carrier in zip(entries, carriers, strict=True)
        for hold in carrier.earlier
    }
    still_open = [hold for hold in owners if not work.resolve(hold)]
    for hold, owner in owners.items():
        for copy in hold.copies:
            writers.setdefault(copy.whole_path, owner)
    for index, carrier in enumerate(carriers):
        fates[index] = _with_open_holds(
            entries[index], fates[index], [hold for hold in carrier.earlier if hold in still_open]
        )
    changes = {change.path: change for change in overlay.changes(since=mark)}
    for entry, carrier, fate in zip(entries, carriers, fates, strict=True):
        origin, path = (posixpath.join(carrier.root, name) for name in (entry.origin, entry.part.path))
        own = FileChange(path, read_file(start, origin), read_file(overlay, path))
        if _write_entry(text, entry, fate, own):
            changes.pop(path, None)
            if len(entry.steps) > 1:
                changes.pop(origin, None)
    for path, change in changes.items():
        entry, root = writers[path]
        relative = change._replace(path=posixpath.relpath(path, root))
        text.add_after(text.entries[entry.part.line], entry.part.path, relative)


def _with_open_holds(entry: DiffEntry, fate: Fate, holds: Sequence[Hold]) -> Fate:
    if holds and not entry.edits_lines:
        return Fate(stays=True)
    keys = {key for hold in holds for key in hold.keys}
    return fate._replace(kept=[*fate.kept, *(hunk for hunk in entry.part.hunks if entry.key(hunk) in keys)])


def _write_entry(text: DiffText, entry: DiffEntry, fate: Fate, own: FileChange) -> bool:
    """Returns whether the entry now does all that is done to its file."""
    written, part = text.entries[entry.part.line], entry.part
    is_move = entry.origin != part.path
    if fate.stays:
        return True
    is_edit = entry.edits_lines and own.before.data is not None and own.after.data is not None
    change = own if is_edit else FileChange(own.path, MISSING, MISSING)
    is_idle = change.before == change.after and not (is_edit and is_move)
    if is_idle and not fate.kept:
        text.remove(written)
    elif is_idle and len(fate.kept) == len(part.hunks):
        pass
    elif fate.kept or not _gives(entry, change):
        text.rewrite(written, change, fate.kept)
    return is_edit


def _gives(entry: DiffEntry, change: FileChange) -> bool:
    """Whether the entry does just this as it is written, and without a doubt."""
    placement = placed_in(change.before.data or b"", entry.part.hunks, entry.part.hashes)
    if not placement or placement.applied or placement.doubt:
        return False
    return switched(placement.lines, entry.part.hunks, placement.sites) == change.after.data
