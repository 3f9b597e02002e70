"""Reads a state folder: the record, and the originals that it names."""

from typing import NamedTuple

from imagepatch.core.record import Record, Version
from imagepatch.core.trees.file import MISSING, File
from imagepatch.core.trees.temporary import TEMPORARY
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.record.format import DamagedRecord, NewerRecord, parse_record

SYSTEM_STATE = "/var/lib/imagepatch"
CHECKOUT_STATE = ".imagepatch"
RECORD = "record.json"
DAMAGED_RECORD = "record.json.damaged"
ORIGINALS = "originals"
HASH_LENGTH = 64  # of the name of an original
IGNORE = ".gitignore"  # in a state folder that lies in a checkout


class LostCopy(Exception):
    """Says why the state folder can't give a recorded state of a file."""


class MissingCopy(LostCopy):
    pass


class UnreadableCopy(LostCopy):
    pass


class StateFolder(NamedTuple):
    tree: Tree  # the one that holds the folder, which need not be the target
    path: str
    base: str = ""  # where in the target the record's relative paths start

    def __str__(self) -> str:
        return self.tree.shown(self.path)


class Store(NamedTuple):
    """A record that can't be used counts as empty, and `problem` says why."""

    folder: StateFolder | None = None
    record: Record = Record()
    problem: str = ""
    is_newer: bool = False

    @property
    def was_cut_short(self) -> bool:
        """Whether the last run that wrote died before it had finished."""
        if not self.folder or self.problem:
            return False
        names = self.folder.tree.names(self.folder.path)
        return bool(self.record.intent) or any(name.endswith(TEMPORARY) for name in names)

    @property
    def loss(self) -> str:
        """Says so if there was an earlier record, whose patches this one may not know."""
        if not self.folder:
            return ""
        tree, path = self.folder.tree, self.folder.path
        names = tree.names(path)
        if DAMAGED_RECORD in names:
            return f"an earlier record was damaged, and is kept as {self.folder}/{DAMAGED_RECORD}"
        if RECORD not in names and tree.names(f"{path}/{ORIGINALS}"):
            return f"{self.folder} has originals, but no {RECORD}"
        return ""

    @property
    def caveats(self) -> list[str]:
        """Why the record may not be the whole truth."""
        caveats = [f"{self.loss}; what only that record knew of is not listed"] if self.loss else []
        if self.was_cut_short:
            caveats.append("the last run was cut short; the next `apply` or `revert` finishes it")
        return caveats

    def prepare_copies(self) -> None:
        """Before many copies are read."""
        if self.folder:
            tree = self.folder.tree
            copies = [f"{self.folder.path}/{ORIGINALS}/{name}" for name in self.record.needed_originals]
            tree.prepare(filter(tree.is_file, copies))

    def file(self, version: Version) -> File | None:
        """A recorded state of a file, unless its copy is missing or damaged."""
        try:
            return self.read_copy(version)
        except LostCopy:
            return None

    def read_copy(self, version: Version) -> File:
        """Like `file`, but raises LostCopy."""
        if version.sha256 is None:
            return MISSING
        if not self.folder:
            raise LostCopy("there is no state folder")
        path = f"{self.folder.path}/{ORIGINALS}/{version.sha256}"
        name = f"its copy {self.folder.tree.shown(path)}"
        try:
            file = File(self.folder.tree.content(path), version.mode)
            is_sound = Version.of(file) == version
        except FileNotFoundError:
            raise MissingCopy(f"{name} is missing") from None
        except OSError as error:
            raise UnreadableCopy(f"{name} can't be read ({error.strerror})") from None
        if not is_sound:
            raise LostCopy(f"{name} is damaged")
        return file


def read_store(folder: StateFolder, target: Tree) -> Store:
    """`target` is the tree that the record speaks of."""
    path = f"{folder.path}/{RECORD}"
    name = f"the record {folder.tree.shown(path)}"
    try:
        if not folder.tree.mode(path):
            return Store(folder)
        record = parse_record(folder.tree.read(path), folder.base)
    except OSError as error:
        return Store(folder, problem=f"{name} can't be read ({error.strerror})")
    except DamagedRecord:
        return Store(folder, problem=f"{name} is damaged")
    except NewerRecord as newer:
        return Store(folder, problem=f"{name} has format {newer.format}, from a newer imagepatch", is_newer=True)
    return Store(folder, _as_it_turned_out(record, target))


def _as_it_turned_out(record: Record, target: Tree) -> Record:
    """A run that was cut short wrote some of its files, and their content says which."""
    files = dict(record.files)
    for path, history in record.intent.items():
        if history.latest.is_at(target, path):
            files[path] = history
    return record._replace(files={path: history for path, history in files.items() if history.patches})
