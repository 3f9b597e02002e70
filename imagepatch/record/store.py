"""Reads a state folder. `commit.py` writes it."""

import hashlib
import json

from imagepatch.fs.file import File
from imagepatch.fs.tree import Tree
from imagepatch.record.model import FORMAT, History, Record, Version

RECORD = "record.json"
ORIGINALS = "originals"


class Store:
    """The record in `folder` of `tree`. One that can't be used is empty, and `problem` says why.

    `target` is the tree that it speaks of; `base` is what its relative paths start from.
    """

    def __init__(self, tree: Tree, folder: str | None, target: Tree, base: str = "") -> None:
        self.tree, self.folder, self.base = tree, folder, base
        self.record = Record()
        self.problem = ""
        self.is_newer = False
        if folder:
            self._load(f"{folder}/{RECORD}")
        # A commit that was cut short wrote some of its files: the content says which.
        for path, history in self.record.intent.items():
            if _is_at(target, path, history):
                self.record.files[path] = history
        self.record.files = {path: history for path, history in self.record.files.items() if history.patches}

    def _load(self, path: str) -> None:
        try:
            if not self.tree.mode(path):
                return
            stored = json.loads(self.tree.read(path))
            self.is_newer = isinstance(stored["version"], int) and stored["version"] > FORMAT
            if self.is_newer:
                self.problem = (
                    f"the record {self.tree.shown(path)} has format {stored['version']}, from a newer imagepatch"
                )
            else:
                self.record = Record.from_json(stored, self.base)
        except OSError as error:
            self.problem = f"the record {self.tree.shown(path)} can't be read ({error.strerror})"
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            self.problem = f"the record {self.tree.shown(path)} is damaged"

    def file(self, version: Version) -> File | None:
        """A recorded state of a file, unless its copy is missing or damaged."""
        if version.sha256 is None:
            return File(None)
        try:
            data = self.tree.read(f"{self.folder}/{ORIGINALS}/{version.sha256}")
        except OSError:
            return None
        return File(data, version.mode) if hashlib.sha256(data).hexdigest() == version.sha256 else None


def _is_at(tree: Tree, path: str, history: History) -> bool:
    try:
        return history.latest.is_(history.latest.read(tree, path))
    except OSError:
        return False
