"""The files that differ between two commits."""

from typing import NamedTuple

from imagepatch.authoring.backport.commits import Repository
from imagepatch.core.trees.file import MISSING, File, read_entry
from imagepatch.core.trees.tree import Tree

_NO_FILE, _SUBMODULE = "000000", "160000"


class ChangedFile(NamedTuple):
    """Its paths start at the top of the repository. Only a renamed file has two, and a new or deleted one lacks one."""

    old_path: str
    new_path: str
    is_submodule: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path

    @property
    def is_renamed(self) -> bool:
        return bool(self.old_path) and self.old_path != self.path

    def halves(self) -> list["ChangedFile"]:
        """A rename as a deletion and a new file."""
        return [self._replace(new_path=""), self._replace(old_path="")] if self.is_renamed else [self]


class Sides(NamedTuple):
    """The repository before and after the change."""

    before: Tree
    after: Tree

    def of(self, file: ChangedFile) -> tuple[File, File]:
        old = read_entry(self.before, f"/{file.old_path}") if file.old_path else MISSING
        return old, read_entry(self.after, f"/{file.new_path}") if file.new_path else MISSING

    def is_binary(self, file: ChangedFile) -> bool:
        return any(b"\0" in (side.data or b"") for side in self.of(file))


def changed_files(repository: Repository, before: str, after: str) -> list[ChangedFile]:
    """See git-diff-tree(1), "Raw output format"."""
    fields = iter(repository.run("diff-tree", "-r", "-z", "-M", "--ignore-submodules=none", before, after).split("\0"))
    files = []
    for details in filter(None, fields):
        old_mode, new_mode, *_, status = details.removeprefix(":").split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        files.append(
            ChangedFile(
                old_path="" if old_mode == _NO_FILE else old_path,
                new_path="" if new_mode == _NO_FILE else new_path,
                is_submodule=_SUBMODULE in (old_mode, new_mode),
            )
        )
    return files


def paths_in(repository: Repository, commit: str) -> list[str]:
    return list(filter(None, repository.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit).split("\0")))
