"""The errors that ty finds after the edits, and didn't find before."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from imagepatch.code.index.code import Code
from imagepatch.code.syntax.text import brief
from imagepatch.plan.gate.environment_change import Scene
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.ty.false_alarms import is_excused, is_of_absent_library, subject_of
from imagepatch.plan.gate.ty.focus import only_swaps_arguments, without_bystanders
from imagepatch.plan.gate.ty.probes import holds_for_any_value
from imagepatch.plan.gate.ty.program import NEWEST_PYTHON, CheckerFailed, Diagnostic, scratch_folder
from imagepatch.plan.gate.ty.rules import SYNTAX, rule_for
from imagepatch.plan.gate.ty.workspace import Workspace

_YAML_HABITS = {"true": "True", "false": "False", "yes": "True", "no": "False", "null": "None", "none": "None"}
_WORDS = {
    "bad-call": ("calls that fit their callees", "change the call and its callee together"),
    "undefined-name": (
        "code whose names are all defined",
        "keep the name, or change this use too",
    ),
    "missing-import": ("imports of what is there", "see whether it was moved or renamed, or keep it for its users"),
    "missing-attribute": ("attributes that are there", "see whether it was renamed, or keep it for its users"),
    "never-runs": ("code that would run", "see whether the function is `async` now"),
    "bad-operation": ("code that can run", "see what upstream has changed, and correct the step's code"),
    "syntax-error": ("a result that compiles", "correct the step's code"),
    "newer-python": ("code that the target's Python can run", "write it for that Python"),
}


def new_errors(
    scene: Scene, users: Sequence[str], *, keeps_shapes: bool, meanwhile: Callable[[], object]
) -> list[Finding]:
    """`meanwhile` is work to do while ty runs, if it does."""
    edited = [path for path, revision in scene.revisions.items() if not only_swaps_arguments(revision)]
    if not edited:
        return []
    with scratch_folder() as folder:
        comparison = _Comparison(scene, Workspace(Path(folder), scene.before.modules))
        if keeps_shapes:
            comparison.focus(edited)
        try:
            wanted = edited if keeps_shapes else [*scene.revisions, *users]
            return [_finding(scene, each) for each in comparison.new_diagnostics(wanted, meanwhile)]
        except CheckerFailed as failure:
            found, fix = f"that it failed: {failure}", "check the patched code yourself"
            return [Finding("unchecked", edited[0], None, "a verdict from ty", found, fix)]


class _Comparison:
    def __init__(self, scene: Scene, workspace: Workspace) -> None:
        self._scene, self._workspace = scene, workspace
        self._after = {path: revision.change.after.data for path, revision in scene.revisions.items()}
        self._before = {path: revision.change.before.data for path, revision in scene.revisions.items()}
        self._twins: dict[str, str] = {}  # an old file, checked beside its new one, mostly saves a second run
        is_newer = len(scene.parsed) < len(scene.revisions)
        self._version = scene.environment.version or (NEWEST_PYTHON if is_newer else sys.version_info[:2])

    def focus(self, paths: Sequence[str]) -> None:
        self._before = {path: self._before[path] for path in paths}
        self._after = {path: self._after[path] for path in paths}
        for path, (before, after) in without_bystanders([self._scene.revisions[path] for path in paths]).items():
            self._before[path], self._after[path] = before, after
            self._twins[f"{path.removesuffix('.py')}_before_imagepatch.py"] = path

    def new_diagnostics(self, wanted: Sequence[str], meanwhile: Callable[[], object]) -> list[Diagnostic]:
        scene = self._scene
        twins = {twin: self._before[path] for twin, path in self._twins.items()}
        both = self._check({**self._after, **twins}, [*wanted, *twins], meanwhile)
        after = [each for each in both if each.path not in twins]
        in_twins = [each._replace(path=self._twins[each.path]) for each in both if each.path in twins]
        if not any(self._not_among(in_twins, after)):
            return []
        suspects = {each.path for each in after}
        if any(self._old_line(each) is None for each in after):  # the code may have moved, from any edited file
            suspects.update(path for path, revision in scene.revisions.items() if revision.removed)
        before = self._check(self._before, sorted(suspects))
        broken = {each.path for each in before if each.rule == SYNTAX and "was added in" not in each.message}
        found = []
        for diagnostic in self._not_among(before, after):
            rule = rule_for(diagnostic)
            never_ran = diagnostic.path in broken and diagnostic.path not in scene.revisions
            if rule and not never_ran and not is_excused(scene, diagnostic, rule):
                found.append(diagnostic)
        return [each for each in found if holds_for_any_value(scene, each, self._ask_again)]

    def _ask_again(self, code: Code, probe: bytes) -> list[Diagnostic]:
        self._after.setdefault(code.path, code.source.data)
        return self._workspace.check({**self._after, code.path: probe}, [code.path], self._version)

    def _check(
        self, files: dict[str, bytes | None], wanted: Sequence[str], meanwhile: Callable[[], object] = list
    ) -> list[Diagnostic]:
        found = self._workspace.check(files, wanted, self._version, meanwhile)
        return [each for each in found if rule_for(each) and not is_of_absent_library(self._scene, each)]

    def _old_line(self, diagnostic: Diagnostic) -> int | None:
        revision = self._scene.revisions.get(diagnostic.path)
        return revision.old_line(diagnostic.line) if revision else diagnostic.line

    def _not_among(self, before: Sequence[Diagnostic], after: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
        """An old error is on the same line, or has moved with its code. A message may name types that have changed."""
        unclaimed: dict[tuple[str, int | None, str, str], list[Diagnostic]] = {}
        for old in before:
            unclaimed.setdefault((old.path, old.line, old.rule, subject_of(old)), []).append(old)
        others = []
        for new in after:
            if twins := unclaimed.get((new.path, self._old_line(new), new.rule, subject_of(new))):
                twins.pop()
            else:
                others.append(new)
        moved = Counter(_gist(old) for twins in unclaimed.values() for old in twins)
        # What upstream's own code does in the same file works, for some reason that ty doesn't see.
        in_use = {(old.path, _gist(old)) for old in before if old.rule not in ("unresolved-reference", SYNTAX)}
        for new in others:
            if moved[_gist(new)] > 0:
                moved[_gist(new)] -= 1
            elif (new.path, _gist(new)) not in in_use or self._old_line(new) is not None:
                yield new


def _gist(diagnostic: Diagnostic) -> tuple[str, str]:
    return diagnostic.rule, subject_of(diagnostic) or diagnostic.message


def _finding(scene: Scene, diagnostic: Diagnostic) -> Finding:
    rule, word = rule_for(diagnostic), subject_of(diagnostic)
    assert rule
    expected, fix = _WORDS[rule.code]
    reason = f"`{word}` is not defined" if rule.code == "undefined-name" else brief(diagnostic.message, 200)
    revision = scene.revisions.get(diagnostic.path)
    if rule.code == "undefined-name" and revision and revision.old_line(diagnostic.line) is None:
        fix = f"see whether it was renamed, or import it with `add_import`; a string needs inner quotes: '\"{word}\"'"
        if word.lower() in _YAML_HABITS:
            fix = f"Python spells it {_YAML_HABITS[word.lower()]}"
    lines = scene.after.modules.tree.read(diagnostic.path).splitlines()
    line = b"".join(lines[diagnostic.line - 1 : diagnostic.line]).decode(errors="replace")
    found = f"that `{brief(line)}` would fail: {reason}"
    return Finding(rule.code, diagnostic.path, diagnostic.line, expected, found, fix, word)
