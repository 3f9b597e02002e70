"""Says which earlier commit added a name that the change needs and the target lacks."""

import contextlib
import posixpath
import re
from collections.abc import Iterator, Sequence

from imagepatch.authoring.backport.change import Change, ChangedFile
from imagepatch.authoring.backport.description import one_line
from imagepatch.authoring.backport.layout import Layout
from imagepatch.authoring.update.patch_conflict import PatchConflict
from imagepatch.authoring.update.result import Finding
from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.merge.missing_names import defines, mentions, missing_names, names_gained, spells
from imagepatch.code.merge.package_versions import Release, Upstream
from imagepatch.code.syntax.parameters import parameters_in
from imagepatch.core.errors import ImagepatchError
from imagepatch.core.trees.tree import Tree
from imagepatch.targets.git import git

_MOST_NAMES = 5  # each takes a search of the history
_AHEAD_OF_CAUSE = " would fail: "


class Prerequisites:
    """`parent` is the parent commit, with its files at their installed paths."""

    def __init__(self, change: Change, layout: Layout, parent: Tree) -> None:
        self._change, self._layout, self._old = change, layout, Release(parent, "/")
        self._repository = change.commits.repository

    def notes(self, file: ChangedFile, conflicts: Sequence[PatchConflict]) -> Iterator[Finding]:
        path = self._layout.installed(file.path)
        reasons = [each.message for conflict in conflicts for each in conflict.findings if each.file == path]
        if not reasons:
            return
        old, new = self._old, Release(self._layout.target, self._layout.root_of(path))
        before = old.text(self._layout.installed(file.old_path))
        if before and not Upstream(old, new).home_of_file(before):
            yield from self._note(path, before.path, before.path, is_file=True)
            return
        unfixed, fixed = (side.data or b"" for side in self._change.sides_of(file))
        gained = names_gained(unfixed, fixed)
        # Most names in the code that a conflict quotes are not to blame. A check gives its reason after the quote.
        causes = " ".join(reason.partition(_AHEAD_OF_CAUSE)[2] for reason in reasons).encode(errors="replace")
        said = " ".join(reasons).encode(errors="replace")
        own = [
            name for each in _definitions(before) if spells(said, each.name) for name in _lacking(each, new.text(path))
        ]
        homes = {name: path for name in own if not spells(new.data(path), name)}
        blamed = [name for name in gained if spells(causes, name)]
        blamed += [name.decode() for name in re.findall(rb"no parameter (\w+)", causes)]
        borrowed = [name for name in gained if defines(unfixed, name) or not defines(fixed, name)]
        for name in [*blamed, *missing_names(borrowed, path, old, new)]:
            if home := _home_of(name, path, old, new):
                homes.setdefault(name, home)
        for name, home in list(homes.items())[:_MOST_NAMES]:
            is_new_module = _module_name(home) == name and not new.text(home)
            yield from self._note(path, name, home, is_file=is_new_module)

    def _note(self, path: str, name: str, home: str, *, is_file: bool) -> Iterator[Finding]:
        commit = ""
        with contextlib.suppress(ImagepatchError):  # the conflict is reported all the same
            self._repository.fetch_history()
            commit = self._adding_file(home) if is_file else self._adding_name(name, home)
        if commit and self._repository.find(f"{commit}^"):  # where a shallow clone starts, everything seems new
            subject = self._repository.run("show", "--no-patch", "--no-show-signature", "--format=%s", commit)
            words = f'it needs {name}, which {commit[:12]} added ("{one_line(subject)}"); backport that commit first'
            yield Finding("note", words, path)

    def _adding_file(self, home: str) -> str:
        return "".join(self._history(home, "--diff-filter=A")[-1:])

    def _adding_name(self, name: str, home: str) -> str:
        """The last commit before which the file didn't have it. Older ones may have had the word for other things."""
        has = defines if defines(self._old.data(home), name) else mentions
        commits = self._history(home, "--pickaxe-regex", f"-S(^|[^[:alnum:]_]){name}([^[:alnum:]_]|$)")
        for commit in commits[:-1]:
            with contextlib.suppress(ImagepatchError):  # the file had another name then
                before = git(self._repository.folder, "cat-file", "blob", f"{commit}^:{self._layout.origins[home]}")
                if not has(before, name):
                    return commit
        return "".join(commits[-1:])

    def _history(self, home: str, *search: str) -> list[str]:
        """Newest first."""
        options = ["--follow", "--no-patch", "--no-textconv", "--no-show-signature", "--format=%H", *search]
        pathspec = f":(literal){self._layout.origins[home]}"
        return self._repository.run("log", *options, self._change.parent, "--", pathspec).split()


def _definitions(text: Text | None) -> list[Statement]:
    return [each for each in text.top.beneath(into_definitions=True) if each.name] if text else []


def _lacking(definition: Statement, target: Text | None) -> list[str]:
    """The target may lack a function that the change edits or calls, or only some of its parameters."""
    older = target.top.named(definition.qualified_name) if target else None
    if not older or not older.is_function or not definition.is_function:
        return [definition.name]
    known = {parameter.name for parameter in parameters_in(older.node)}
    return [parameter.name for parameter in parameters_in(definition.node) if parameter.name not in known]


def _home_of(name: str, path: str, old: Release, new: Release) -> str:
    """The file that provides the name in the parent commit, and doesn't in the target."""
    others = old.near(path)
    for other in [path, *sorted(others, key=lambda other: not new.text(other))]:
        if defines(old.data(other), name) and not defines(new.data(other), name):
            return other
    for other in others:
        if _module_name(other) == name and not new.text(other):
            return other
    return path if mentions(old.data(path), name) and not mentions(new.data(path), name) else ""


def _module_name(path: str) -> str:
    return posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))
