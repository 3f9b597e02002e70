"""The record as data, and as the JSON that is stored."""

import hashlib
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from imagepatch.fs.file import LINK, File, read_entry, read_file
from imagepatch.fs.tree import Tree

FORMAT = 1


class Version(NamedTuple):
    """One state of a file. Without a hash, there is no file."""

    sha256: str | None
    mode: int

    @classmethod
    def of(cls, file: File) -> "Version":
        return cls(None if file.data is None else hashlib.sha256(file.data).hexdigest(), file.mode)

    def is_(self, file: File) -> bool:
        """Permissions don't count, nor where a link points: a node swaps its aliases."""
        return self.mode == file.mode if LINK in (self.mode, file.mode) else self.sha256 == Version.of(file).sha256

    def read(self, tree: Tree, path: str) -> File:
        return read_entry(tree, path) if self.mode == LINK else read_file(tree, path)


class Layer(NamedTuple):
    patch: str
    fingerprint: str
    result: Version


class History(NamedTuple):
    """How a file got from its original to what we last wrote."""

    original: Version
    layers: tuple[Layer, ...] = ()
    root: str = ""  # the import root, for a file that is in one
    displaced: tuple[str, ...] = ()  # patches that were written to an earlier file at this path

    @property
    def versions(self) -> list[Version]:
        return [self.original, *(layer.result for layer in self.layers)]

    @property
    def latest(self) -> Version:
        return self.versions[-1]

    @property
    def patches(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(layer.patch for layer in self.layers), *self.displaced]))


@dataclass
class Record:
    files: dict[str, History] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # made by us, so removed when they are empty again
    # What a commit was about to write. It is here only while one runs, or after one was cut short.
    intent: dict[str, History] = field(default_factory=dict)

    def to_json(self, base: str) -> dict[str, Any]:
        """With a `base`, paths are stored relative to it, so that a checkout can move."""

        def path(absolute: str) -> str:
            return posixpath.relpath(absolute, base) if base and absolute else absolute

        def version(of: Version) -> dict[str, Any]:
            return {"sha256": of.sha256, "mode": f"{of.mode:o}"}

        def histories(files: Mapping[str, History]) -> dict[str, Any]:
            return {
                path(name): {
                    "root": path(history.root),
                    "original": version(history.original),
                    "layers": [{"patch": p, "fingerprint": f, **version(result)} for p, f, result in history.layers],
                    "displaced": history.displaced,
                }
                for name, history in sorted(files.items())
            }

        stored = {"version": FORMAT, "files": histories(self.files), "folders": sorted(map(path, self.folders))}
        return {**stored, "intent": histories(self.intent)} if self.intent else stored

    @classmethod
    def from_json(cls, stored: Any, base: str) -> "Record":
        """Raises ValueError, TypeError, KeyError or AttributeError if it is not a record."""

        def path(name: str) -> str:
            return posixpath.normpath(posixpath.join(base or "/", name)) if _text(name) else ""

        def version(of: Any) -> Version:
            if of["sha256"] is not None and not re.fullmatch("[0-9a-f]{64}", of["sha256"]):
                raise ValueError("a hash is malformed")
            return Version(of["sha256"], int(of["mode"], 8) & 0o177777)

        def histories(files: Any) -> dict[str, History]:
            return {
                path(name): History(
                    version(entry["original"]),
                    tuple(Layer(_text(e["patch"]), _text(e["fingerprint"]), version(e)) for e in entry["layers"]),
                    path(entry["root"]),
                    tuple(map(_text, entry["displaced"])),
                )
                for name, entry in files.items()
            }

        if stored["version"] != FORMAT:
            raise ValueError("its version is not a number that we know")
        return cls(histories(stored["files"]), [*map(path, stored["folders"])], histories(stored.get("intent", {})))


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise TypeError("a name is not text")
    return value
