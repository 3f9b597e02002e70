"""Says which earlier commit added a name that the change needs and the target lacks."""

import contextlib
import posixpath
from collections.abc import Iterator, Sequence

from imagepatch.authoring.backport.change import Change, ChangedFile
from imagepatch.authoring.backport.description import one_line
from imagepatch.authoring.backport.layout import Layout
from imagepatch.authoring.update.patch_conflict import PatchConflict
from imagepatch.authoring.update.result import Finding
from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.merge.missing_names import defines, missing_names, names_gained, spells
from imagepatch.code.merge.package_versions import Release, Upstream
from imagepatch.code.syntax.parameters import parameters_in
from imagepatch.core.errors import ImagepatchError
from imagepatch.core.trees.tree import Tree

_MOST_NAMES = 5  # each takes a search of the history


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
            yield from self._note(path, before.path, before.path, "--diff-filter=A")
            return
        unfixed, fixed = (side.data or b"" for side in self._change.sides_of(file))
        gained = names_gained(unfixed, fixed)
        # A check quotes the whole line ahead of its reason, and most names in that line are not to blame.
        said = " ".join(reason.rpartition(" would fail: ")[2] for reason in reasons).encode(errors="replace")
        blamed = [name for name in gained if spells(said, name)]
        for definition in _definitions(before):
            if spells(said, definition.name):
                blamed += _names_of(definition, new.text(path))
        borrowed = [name for name in gained if defines(unfixed, name) or not defines(fixed, name)]
        names = dict.fromkeys([*blamed, *missing_names(borrowed, path, old, new)])
        homes = [(name, home) for name in names if (home := _home_of(name, path, old, new))]
        for name, home in homes[:_MOST_NAMES]:
            word = f"(^|[^[:alnum:]_]){name}([^[:alnum:]_]|$)"
            search = ["--diff-filter=A"] if _module_name(home) == name else ["--pickaxe-regex", f"-S{word}"]
            yield from self._note(path, name, home, *search)

    def _note(self, path: str, name: str, home: str, *search: str) -> Iterator[Finding]:
        options = ["--follow", "--no-patch", "--no-textconv", "--no-show-signature", "--format=%H %s", *search]
        found, pathspec = "", f":(literal){self._layout.origins[home]}"
        with contextlib.suppress(ImagepatchError):  # the conflict is reported all the same
            self._repository.fetch_history()
            found = self._repository.run("log", *options, self._change.parent, "--", pathspec)
        commit, _, subject = found.rpartition("\n")[2].partition(" ")
        if commit and self._repository.find(f"{commit}^"):  # where a shallow clone starts, everything seems new
            words = f'it needs {name}, which {commit[:12]} added ("{one_line(subject)}"); backport that commit first'
            yield Finding("note", words, path)


def _definitions(text: Text | None) -> list[Statement]:
    return [each for each in text.top.beneath(into_definitions=True) if each.name] if text else []


def _names_of(definition: Statement, target: Text | None) -> list[str]:
    """The target may lack a function that the change edits or calls, or only some of its parameters."""
    older = target.top.named(definition.qualified_name) if target else None
    if not older or not older.is_function or not definition.is_function:
        return [definition.name]
    known = {parameter.name for parameter in parameters_in(older.node)}
    return [parameter.name for parameter in parameters_in(definition.node) if parameter.name not in known]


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
