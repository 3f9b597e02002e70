"""The record as data."""

from collections.abc import Mapping
from typing import NamedTuple

from imagepatch.core.trees.file import LINK, File, stream_entry, stream_file
from imagepatch.core.trees.tree import Tree

PACK = "pack:"  # with a pack's name, it stands where a spec's path would


class Version(NamedTuple):
    """One state of a file. Without a hash, there is no file."""

    sha256: str | None
    mode: int

    @classmethod
    def of(cls, file: File) -> "Version":
        return cls(file.sha256, file.mode)

    def matches(self, file: File) -> bool:
        """Permissions don't count, nor where a link points: a node swaps its aliases."""
        if LINK in (self.mode, file.mode):
            return self.mode == file.mode
        return self.sha256 == file.sha256

    def read(self, tree: Tree, path: str) -> File:
        """What is at the path now, read as a link if this version is one."""
        return stream_entry(tree, path) if self.mode == LINK else stream_file(tree, path)

    def is_at(self, tree: Tree, path: str) -> bool:
        try:
            return self.matches(self.read(tree, path))
        except OSError:
            return False


class Author(NamedTuple):
    """One version of one patch."""

    patch: str
    fingerprint: str


class Stage(NamedTuple):
    """A file as one patch left it. The stored record calls these `layers`."""

    author: Author
    result: Version
    spec: str = ""  # the file or pack that holds the patch; the first release didn't store it
    via: str = ""  # the spec or folder that the user named, if that is another
    # A claim changes nothing: the patch found its edit made by the stage above. This is what it would have made of the
    # file in that stage's place.
    alone: Version | None = None
    builds_on: tuple[str, ...] = ()  # the patches whose values its `from` names
    package: str = ""  # the distribution that it installs or removes, if it is no edit


class History(NamedTuple):
    """How a file got from its original to what we last wrote."""

    original: Version
    stages: tuple[Stage, ...] = ()
    root: str = ""  # the import root, for a file that is in one
    displaced: tuple[str, ...] = ()  # patches that were written to an earlier file at this path
    inherited: tuple[Author, ...] = ()  # those of them whose edits are in the original, untouched

    @property
    def versions(self) -> list[Version]:
        return [self.original, *(stage.result for stage in self.stages)]

    @property
    def kept_versions(self) -> list[Version]:
        """The latest too if it is an edit, so that we can tell later what others have changed in it."""
        is_an_edit = bool(self.stages and self.since_install.original.sha256 and not self.stages[-1].package)
        claimed = [stage.alone for stage in self.stages if stage.alone]
        return [*(self.versions if is_an_edit else self.versions[:-1]), *claimed]

    @property
    def latest(self) -> Version:
        return self.stages[-1].result if self.stages else self.original

    @property
    def since_install(self) -> "History":
        """Only the edits. What an install has left is upstream's code, and counts as their original."""
        installs = [index for index, stage in enumerate(self.stages) if stage.package]
        if not installs:
            return self
        last = installs[-1]
        return self._replace(original=self.stages[last].result, stages=self.stages[last + 1 :], inherited=())

    @property
    def has_package(self) -> bool:
        return any(stage.package for stage in self.stages)

    @property
    def has_edits(self) -> bool:
        return any(not stage.package for stage in self.stages)

    @property
    def authors(self) -> list[Author]:
        return [stage.author for stage in self.stages]

    @property
    def patches(self) -> tuple[str, ...]:
        written = [author.patch for author in self.authors]
        return tuple(dict.fromkeys([*written, *self.displaced]))


class Record(NamedTuple):
    files: Mapping[str, History] = {}
    folders: tuple[str, ...] = ()  # made by us, so removed when they are empty again
    # What a run was about to write. It is here only while one writes, or after one was cut short.
    intent: Mapping[str, History] = {}

    @property
    def needed_originals(self) -> set[str]:
        """The hash of each version of which the state folder keeps a copy."""
        histories = [*self.files.values(), *self.intent.values()]
        return {version.sha256 for history in histories for version in history.kept_versions if version.sha256}

    def prepare_packages(self, tree: Tree) -> None:
        """Before the files of installed packages are read, which are too many to fetch one by one."""
        tree.prepare([path for path, history in self.files.items() if history.has_package and tree.is_file(path)])


def edited_paths(*records: Mapping[str, History]) -> set[str]:
    """Those that more has happened to than an install or a removal of their package."""
    return {path for histories in records for path, history in histories.items() if history.has_edits}
