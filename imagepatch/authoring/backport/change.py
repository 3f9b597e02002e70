"""The change to carry: the repository before and after it, and the files that differ."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.authoring.backport.commits import Commits, Repository, open_commits
from imagepatch.core.trees.file import MISSING, File, read_entry
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.git import open_commit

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


class Change(NamedTuple):
    """In the direction that was asked for. `parent` is the commit that it starts from."""

    commits: Commits
    parent: str
    before: Tree
    after: Tree
    files: list[ChangedFile]
    paths: set[str]  # of all files, before and after

    def sides_of(self, file: ChangedFile) -> tuple[File, File]:
        old = read_entry(self.before, f"/{file.old_path}") if file.old_path else MISSING
        return old, read_entry(self.after, f"/{file.new_path}") if file.new_path else MISSING

    def is_binary(self, file: ChangedFile) -> bool:
        return any(b"\0" in (side.data or b"") for side in self.sides_of(file))


@contextlib.contextmanager
def open_change(given: str, *, reverse: bool) -> Iterator[Change]:
    with open_commits(given) as commits:
        repository = commits.repository
        old, new = (commits.head, commits.base) if reverse else (commits.base, commits.head)
        files = _changed_files(repository, old, new)
        paths = {*_paths_in(repository, old), *(file.path for file in files)}
        with open_commit(repository.folder, old) as before, open_commit(repository.folder, new) as after:
            yield Change(commits=commits, parent=old, before=before, after=after, files=files, paths=paths)


def _changed_files(repository: Repository, before: str, after: str) -> list[ChangedFile]:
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


def _paths_in(repository: Repository, commit: str) -> list[str]:
    return list(filter(None, repository.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit).split("\0")))
