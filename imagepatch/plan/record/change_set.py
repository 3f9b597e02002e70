"""Completes the planned edits to a change set, with all that follows from them."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence

from imagepatch.code.environments.bytecode import BYTECODE, compiled_copies
from imagepatch.core.record import History, Record, Version, edited_paths
from imagepatch.core.trees.blob import Blob
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.temporary import TEMPORARY
from imagepatch.core.trees.tree import Tree, folders_above
from imagepatch.plan.changeset import ChangeSet, RecordChange
from imagepatch.spec.actions import Action, RebuildLoaderCache
from imagepatch.spec.image_config import ConfigChange
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View

_LOADER_CONF = "/etc/ld.so.conf"  # and ld.so.conf.d


def change_set(
    view: View, overlay: Overlay, ledger: Ledger, actions: Sequence[Action] = (), config: ConfigChange | None = None
) -> ChangeSet:
    """It also finishes what a run that was cut short left undone. The overlay gains the RECORD files."""
    config = config or ConfigChange()
    edits = overlay.changes()
    intent = _intent(view.store.record, ledger, edits)
    if not (intent or actions or view.store.was_cut_short):
        return ChangeSet(config=config)
    written = {edit.path for edit in edits} | view.store.record.intent.keys()
    if written:
        _update_wheel_records(view, overlay, ledger, {path: intent[path] for path in written})
        intent = _intent(view.store.record, ledger, edits)
    if any(path.startswith(view.tree.entry(_LOADER_CONF)) for path in written):
        actions = [RebuildLoaderCache(), *actions]
    files = sorted(overlay.changes(), key=_turn)
    stale = [path for edit in edits for path in _stale_bytecode(view.tree, edit.path)]
    our_folders = sorted({*view.store.record.folders, *_new_folders(view.tree, files)})
    pruned = [folder for folder in sorted(overlay.pruned) if view.tree.is_dir(folder) and not overlay.exists(folder)]
    caches = [f"{folder}/{BYTECODE}" for folder in pruned if view.tree.real(folder) == folder]
    stale += filter(view.tree.exists, caches)
    emptied = _emptied(overlay, {*our_folders, *pruned, *_left_by_removals(view.store.record.intent)}, stale)
    return ChangeSet(
        private_folders=_linked_folders(view.tree, files),
        stale_bytecode=tuple(stale),
        files=tuple(files),
        actions=tuple(dict.fromkeys(actions)),
        emptied_folders=emptied,
        record=_record_change(view, ledger, intent, our_folders, emptied),
        config=config,
    )


def _update_wheel_records(view: View, overlay: Overlay, ledger: Ledger, written: Mapping[str, History]) -> None:
    """A package that comes or goes brings its own RECORD, which lacks only the rows of our edits."""
    from imagepatch.plan.wheel_record import update_wheel_records

    recorded = view.store.record.files
    whole = {path for path, history in written.items() if history.has_package or _had_package(recorded, path)}
    whole -= edited_paths(recorded, ledger.histories)
    roots = {path: history.root for path, history in written.items() if path not in whole}
    if whole:
        for path in edited_paths(ledger.histories):
            if ledger.is_as_recorded(overlay, path):
                roots[path] = ledger.histories[path].root
    mark = overlay.mark()
    update_wheel_records(overlay, roots)
    for change in overlay.changes(since=mark):
        ledger.amend(change)


def _turn(change: FileChange) -> int:
    """A package's RECORD comes first and goes last, so that the run after a crash knows all of its files."""
    if not change.path.endswith(".dist-info/RECORD"):
        return 0
    if change.before.content is None:
        return -1
    return 1 if change.after.content is None else 0


def _left_by_removals(unfinished: Mapping[str, History]) -> set[str]:
    """The folders that a run which was cut short may have emptied, by removing a package."""
    folders: set[str] = set()
    for path, history in unfinished.items():
        if history.has_package and not history.latest.sha256:
            folders.update(each for each in folders_above(path) if each.startswith(f"{history.root}/"))
    return folders


def _had_package(recorded: Mapping[str, History], path: str) -> bool:
    return path in recorded and recorded[path].has_package


def recovery_only(view: View) -> ChangeSet:
    """For a run that fails, and so writes nothing of its own."""
    return change_set(view, Overlay(view.tree), Ledger(view.store))


def _intent(record: Record, ledger: Ledger, edits: Iterable[FileChange]) -> dict[str, History]:
    """The histories that this run changes, and those that the last run didn't finish."""
    changed = {path for path, history in ledger.histories.items() if history != record.files.get(path)}
    changed.update(edit.path for edit in edits)
    return {**record.intent, **{path: ledger.histories[path] for path in changed}}


def _record_change(
    view: View, ledger: Ledger, intent: dict[str, History], our_folders: Sequence[str], emptied: Collection[str]
) -> RecordChange:
    before = view.store.record
    during = Record(before.files, tuple(our_folders), intent)
    after = Record(
        files={path: history for path, history in ledger.histories.items() if history.patches},
        folders=tuple(folder for folder in our_folders if folder not in emptied),
    )
    needed = during.needed_originals - _stored_blobs(view, ledger)
    return RecordChange(
        before=before,
        during=during,
        after=after,
        originals={digest: data for digest, data in ledger.originals.items() if digest in needed},
        replaces_damaged=bool(view.store.problem),
        refusal=view.store.problem if view.store.is_newer else "",
    )


def _stored_blobs(view: View, ledger: Ledger) -> set[str]:
    """The hashes of those of which the state folder has a sound copy, so that no package is copied onto itself."""
    recorded = view.store.record.needed_originals
    blobs = [digest for digest, content in ledger.originals.items() if isinstance(content, Blob) and digest in recorded]
    return {digest for digest in blobs if view.store.file(Version(digest, 0))}


def _stale_bytecode(tree: Tree, source: str) -> list[str]:
    """Unchecked bytecode would be used for ever, whatever the source says."""
    folder, name = posixpath.split(source)
    cache = posixpath.join(folder, BYTECODE)
    if not name.endswith(".py") or not tree.is_dir(cache):
        return []
    if tree.real(folder) != folder:  # the folder becomes private, and leaves its bytecode behind
        return []
    if tree.link(cache) is not None:  # it belongs to a shared cache, so only the link goes
        return [cache]
    return compiled_copies(tree, source)


def _new_folders(tree: Tree, files: Iterable[FileChange]) -> set[str]:
    added = [change.path for change in files if change.before.content is None]
    return {folder for path in added for folder in folders_above(path) if not tree.exists(folder)}


def _linked_folders(tree: Tree, files: Iterable[FileChange]) -> tuple[str, ...]:
    """Planning resolves every link in a path but those that lead out of an import root, to something shared."""
    folders = {folder for change in files for folder in folders_above(change.path)}
    return tuple(sorted(folder for folder in folders if tree.real(folder) != folder and tree.is_dir(folder)))


def _emptied(tree: Tree, folders: Iterable[str], stale: Iterable[str]) -> tuple[str, ...]:
    """Those of our own folders that hold nothing any more, innermost first."""
    gone = set(stale)

    def is_empty(folder: str) -> bool:
        return all(name.endswith(TEMPORARY) or f"{folder}/{name}" in gone for name in tree.names(folder))

    emptied = []
    for folder in sorted(folders, reverse=True):
        if is_empty(f"{folder}/{BYTECODE}"):
            gone.add(f"{folder}/{BYTECODE}")
        if is_empty(folder):
            gone.add(folder)
            emptied.append(folder)
    return tuple(emptied)
