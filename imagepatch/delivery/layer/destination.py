"""Writes a change set into a new layer, as a run in a container of the image would have left it."""

import posixpath
import stat
from collections.abc import Collection

from imagepatch.core.record import Record
from imagepatch.core.trees.file import LINK, File
from imagepatch.core.trees.tree import Details, Tree
from imagepatch.delivery.destination import Destination, refuse_newer_record
from imagepatch.delivery.native_sources import NATIVE_SOURCES
from imagepatch.delivery.offline_actions import files_of_actions
from imagepatch.node import layout
from imagepatch.plan.changeset import ChangeSet, RecordChange
from imagepatch.targets.oci.layers.draft import Draft
from imagepatch.targets.record.format import dump_record
from imagepatch.targets.record.store import DAMAGED_RECORD, HASH_LENGTH, IGNORE, ORIGINALS, RECORD, StateFolder

_OUR_OWN_FILES = (f"{layout.HOME}/", layout.LOGIN_HOOK, layout.APPTAINER_HOOK, "/etc/ld.so.conf")


class LayerDestination(Destination):
    """The config is not part of a layer, so that change is left to others."""

    def __init__(self, draft: Draft, state: StateFolder) -> None:
        self._draft, self._state = draft, state

    def write(self, changes: ChangeSet) -> None:
        if not changes.record:
            return
        refuse_newer_record(changes)
        from_actions = files_of_actions(self._draft.tree(), changes)
        for folder in changes.private_folders:
            self._make_private(folder)
        for path in changes.stale_bytecode:
            self._draft.remove(path)
        edited = {change.path: change.after for change in changes.files}
        self._put_all(edited, sources={path for path in edited if _may_be_compiled(path, changes.record.after)})
        self._put_all(from_actions)
        for folder in changes.emptied_folders:
            self._draft.remove(folder)
        self._write_record(changes.record)

    def _make_private(self, link: str) -> None:
        """A link to a shared folder becomes a folder of links."""
        tree = self._draft.tree()  # each of these changes where the next one's links lead
        if tree.link(link) is None:
            return
        folder, shared = tree.entry(link), tree.real(link)
        names = tree.listing(shared) - {"__pycache__"}
        self._draft.remove(folder)
        self._draft.make_folders(folder)
        for name in names:
            self._draft.put_link(f"{folder}/{name}", posixpath.join(shared, name), Details())

    def _put_all(self, files: dict[str, File], sources: Collection[str] = ()) -> None:
        tree = self._draft.tree()
        places = {path: (tree.entry(path), _details_of_file(tree, path)) for path in files}
        for path, (place, details) in places.items():
            self._put(place, files[path], details, is_source=path in sources)

    def _put(self, path: str, file: File, details: Details | None, *, is_source: bool) -> None:
        """`details` are those of the file that it replaces."""
        if file.content is None:
            self._draft.remove(path)
            return
        folder = self._draft.make_folders(posixpath.dirname(path))
        if file.mode == LINK:
            self._draft.put_link(path, file.destination, Details())
        else:
            details = details or Details(folder.uid, folder.gid)
            self._draft.put_file(path, file.content, stat.S_IMODE(file.mode), details, is_source=is_source)

    def _write_record(self, change: RecordChange) -> None:
        tree, folder = self._draft.tree(), self._state.path
        files = {}
        if change.replaces_damaged and tree.is_file(f"{folder}/{RECORD}"):  # it may be all that names the originals
            files[f"{folder}/{DAMAGED_RECORD}"] = File(tree.read(f"{folder}/{RECORD}"))
        keeps_all = bool(files) or tree.exists(f"{folder}/{DAMAGED_RECORD}")
        needed = change.after.needed_originals
        for name in tree.names(f"{folder}/{ORIGINALS}"):
            if len(name) == HASH_LENGTH and name not in needed and not keeps_all:
                files[f"{folder}/{ORIGINALS}/{name}"] = File(None)
        for name, data in change.originals.items():
            if name in needed:
                files[f"{folder}/{ORIGINALS}/{name}"] = File(data, 0o600)  # an original may be a secret
        if change.after.files or keeps_all or tree.exists(f"{folder}/{RECORD}"):
            files[f"{folder}/{RECORD}"] = File(dump_record(change.after, self._state.base))
            if self._state.base and not tree.exists(f"{folder}/{IGNORE}"):
                files[f"{folder}/{IGNORE}"] = File(b"*\n")
        self._put_all(files)


def _details_of_file(tree: Tree, path: str) -> Details | None:
    return tree.details(tree.real(path)) if tree.is_file(path) else None


def _may_be_compiled(path: str, record: Record) -> bool:
    """Into a cache that goes by dates. Python's own bytecode we remove."""
    if path in record.files and not record.files[path].has_edits:  # most of a package is data and libraries
        return path.endswith(NATIVE_SOURCES)
    return not path.endswith((".py", ".pyi", ".dist-info/RECORD")) and not path.startswith(_OUR_OWN_FILES)
