"""Says which earlier commit added a name that the change needs and the target lacks."""

import contextlib
import posixpath
from collections.abc import Iterator, Sequence

from imagepatch.authoring.backport.commits import Repository
from imagepatch.authoring.backport.description import one_line
from imagepatch.authoring.update.patch_conflict import PatchConflict
from imagepatch.authoring.update.result import Finding
from imagepatch.code.merge.missing_names import defines, missing_names, names_gained, spells
from imagepatch.code.merge.package_versions import Release, Upstream
from imagepatch.core.errors import ImagepatchError

_MOST_NAMES = 5  # each takes a search of the history


class Prerequisites:
    """`versions` are the parent commit and the target. `origins` has the repository's path for each installed one."""

    def __init__(self, repository: Repository, parent: str, versions: Upstream, origins: dict[str, str]) -> None:
        self._repository, self._parent, self._versions, self._origins = repository, parent, versions, origins

    def notes(self, path: str, patched: bytes, conflicts: Sequence[PatchConflict]) -> Iterator[Finding]:
        """For a file that the change would make `patched`."""
        old, new = self._versions
        reasons = [each.message for conflict in conflicts for each in conflict.findings if each.file == path]
        if not reasons:
            return
        if old.text(path) and not self._versions.home_of_file(self._versions.before(path)):
            yield from self._note(path, posixpath.basename(path), path, "--diff-filter=A")
            return
        gained = names_gained(old.data(path), patched)
        blamed = [name for name in gained if any(spells(reason.encode(errors="replace"), name) for reason in reasons)]
        names = dict.fromkeys([*blamed, *missing_names(gained, path, old, new)])
        homes = [(name, home) for name in names if (home := _home_of(name, path, old, new))]
        for name, home in homes[:_MOST_NAMES]:
            word = f"(^|[^[:alnum:]_]){name}([^[:alnum:]_]|$)"
            search = ["--diff-filter=A"] if _module_name(home) == name else ["--pickaxe-regex", f"-S{word}"]
            yield from self._note(path, name, home, *search)

    def _note(self, path: str, name: str, home: str, *search: str) -> Iterator[Finding]:
        options = ["--follow", "--no-patch", "--no-textconv", "--no-show-signature", "--format=%H %s", *search]
        found = ""
        with contextlib.suppress(ImagepatchError):  # the conflict is reported all the same
            self._repository.fetch_history()
            found = self._repository.run("log", *options, self._parent, "--", f":(literal){self._origins[home]}")
        commit, _, subject = found.rpartition("\n")[2].partition(" ")
        if commit and self._repository.find(f"{commit}^"):  # where a shallow clone starts, everything seems new
            words = f'it needs {name}, which {commit[:12]} added ("{one_line(subject)}"); backport that commit first'
            yield Finding("note", words, path)


def _home_of(name: str, path: str, old: Release, new: Release) -> str:
    """The file that provides the name in the parent commit, and doesn't in the target."""
    others = old.near(path)
    for other in [path, *others]:
        if defines(old.data(other), name) and not spells(new.data(other), name):
            return other
    for other in others:
        if _module_name(other) == name and not new.text(other):
            return other
    return path if spells(old.data(path), name) and not spells(new.data(path), name) else ""


def _module_name(path: str) -> str:
    return posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))
