"""Whether the code calls for a patch: `only_if` and `obsolete_if`.

Each is judged on a file as it was before the patch. Otherwise a patch could switch itself off, or a later one could
switch it on, and the second run would differ from the first.
"""

import ast
import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from imagepatch.code.index.code import Code
from imagepatch.code.match.anchors import find_anchors
from imagepatch.code.match.pattern import UNKNOWN
from imagepatch.code.syntax.file_type import is_python
from imagepatch.code.syntax.imports import aliases_in, full_name, package_of
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import brief, with_plain_newlines
from imagepatch.code.syntax.token_context import Places
from imagepatch.code.syntax.walk import definitions, last_name, own_statements, regions
from imagepatch.core.drift import Absent, Drift
from imagepatch.plan.edit.file_steps import FilePlanner
from imagepatch.plan.edit.moved_code import holds_the_code, moved
from imagepatch.plan.locate.locator import Candidate
from imagepatch.plan.outcome import Exemption, Outcome
from imagepatch.spec.location import Condition, Location
from imagepatch.spec.model import Patch


def exemption_by_code(planner: FilePlanner, outcome: Outcome, *, is_pristine: bool) -> Exemption | None:
    """Pristine code holds no patch, and only one project. Raises Drift if a condition can't be answered."""
    patch = outcome.patch
    search = _Search(planner, patch, is_pristine)
    if patch.obsolete_if:
        if place := search.place_in_every_reading(patch.obsolete_if):
            return Exemption(f"{place} has {_wanted(patch.obsolete_if)}, which `obsolete_if` names", is_obsolete=True)
        if doubt := search.missing_scope(patch.obsolete_if, "obsolete_if"):
            outcome.object_to(doubt)
    condition = patch.only_if
    if not condition or not search.can_judge(condition) or search.is_in_some_reading(condition):
        return None
    reason = f"only if {_places(condition)} has {_wanted(condition)}{search.obstacle}"
    if doubt := search.missing_scope(condition, "only_if") or search.move(condition):
        outcome.object_to(doubt)
    return Exemption(reason)


def _places(condition: Condition) -> str:
    return brief(" or ".join(name for location in condition.locations for name in (*location.module, *location.file)))


def _wanted(condition: Condition) -> str:
    code = f"`{brief(condition.find)}`"
    return f"{code} in {' or '.join(condition.in_)}" if condition.in_ else code


class _Search:
    def __init__(self, planner: FilePlanner, patch: Patch, is_pristine: bool) -> None:
        self._planner, self._patch, self._is_pristine = planner, patch, is_pristine
        self.obstacle = ", and it is not there"  # goes on from the words for the condition

    def can_judge(self, condition: Condition) -> bool:
        """If the patch's own package is missing, the target is wrong, and the steps must say so."""
        has_package = self._planner.locator.has_package
        if any(map(has_package, condition.locations)):
            return True
        own = [placed.location for placed in self._patch.packaged_steps]
        return not self._is_pristine and (not own or any(map(has_package, own)))

    def is_in_some_reading(self, condition: Condition) -> bool:
        for candidate in self._files(condition):
            if any(self._line(condition, candidate, data) for data in self._readings(candidate)):
                return True
        return False

    def place_in_every_reading(self, condition: Condition) -> str:
        for candidate in self._files(condition):
            # A value that undoing has left unknown matches anything, and so proves nothing.
            readings = [data.replace(UNKNOWN.encode(), b"_") for data in self._readings(candidate)]
            lines = [self._line(condition, candidate, data) for data in readings]
            if all(lines):
                return f"{candidate.module if condition.locations[0].module else self._shown(candidate)}:{lines[0]}"
        return ""

    def missing_scope(self, condition: Condition, key: str) -> Drift | None:
        """If `in` names nothing, the condition is neither true nor false. A library that isn't there has no code."""
        if not condition.in_ or not any(map(self._planner.locator.has_package, condition.locations)):
            return None
        expected = f"a function or class {' or '.join(condition.in_)} in {_places(condition)}, for `{key}`"
        drift = Drift(expected, "no such module", fix=f"correct `{key}`", code="unknown-scope")
        for candidate in self._files(condition):
            for data in self._readings(candidate):
                try:
                    regions(read_source(data), condition.in_)
                    return None
                except Absent as miss:
                    drift = Drift(
                        expected, miss.found, path=candidate.path, line=miss.line, fix=miss.fix, code=drift.code
                    )
        return drift

    def move(self, condition: Condition) -> Drift | None:
        """For code that isn't where the condition looks: it may be in a function or module which that place uses."""
        old = list(self._files(condition))
        for candidate in old:
            if condition.in_ and (helper := self._helper_with_code(condition, candidate)):
                return moved(helper, candidate.path, "add that to `in`, under `only_if`")
        for location in condition.locations:
            for other in self._planner.locator.others_in_package(location):
                if self._has_code(condition, other) and self._is_heir(condition, location, old, other):
                    place = other.module if location.module else self._shown(other)
                    return moved(place, other.path, "name that place in the patch, or under `only_if`")
        return None

    def _helper_with_code(self, condition: Condition, candidate: Candidate) -> str:
        data = self._readings(candidate)[0]
        with contextlib.suppress(Drift):
            source = read_source(data)
            scope = [node for region in regions(source, condition.in_) for node in ast.walk(region)]
            called = {last_name(node) for node in scope if isinstance(node, ast.Call)}
            for name, definition in definitions(source.tree):
                if definition.name in called and self._line(replace(condition, in_=(name,)), candidate, data):
                    return name
        return ""

    def _has_code(self, condition: Condition, candidate: Candidate) -> bool:
        with contextlib.suppress(Drift):
            return bool(self._line(condition, candidate, self._planner.modules.tree.read(candidate.path)))
        return False

    def _is_heir(self, condition: Condition, location: Location, old: list[Candidate], other: Candidate) -> bool:
        """Whether the code has gone there from the condition's place, and isn't a stranger that looks the same."""
        if not old or holds_the_code(self._planner, self._patch, location, other):
            return True
        words = set(condition.pattern.words) if condition.pattern else set()
        for candidate in old:
            code = self._planner.jobs.index.module(candidate.module)
            imports = aliases_in(own_statements(code.tree)) if isinstance(code, Code) else ()
            for statement, alias in imports:
                origin = full_name(statement, alias, package_of(candidate.module, candidate.path))
                if alias.name in words and origin == f"{other.module}.{alias.name}":
                    return True
        return False

    def _shown(self, candidate: Candidate) -> str:
        return self._planner.modules.tree.shown(candidate.path)

    def _files(self, condition: Condition) -> Iterator[Candidate]:
        for location in condition.locations:
            yield from self._planner.locator.existing_files(location)

    def _readings(self, candidate: Candidate) -> list[bytes]:
        if self._is_pristine:
            return [self._planner.modules.tree.read(candidate.path)]
        return [file.data or b"" for file in self._planner.before(self._patch, candidate.path)]

    def _line(self, condition: Condition, candidate: Candidate, data: bytes) -> int | None:
        """That of the first match."""
        self.obstacle = ", which it hasn't"
        pattern = condition.pattern
        if not pattern or not is_python(candidate.path, data):
            return _line_of_text(condition.find.strip("\n"), candidate.path, data)
        if not condition.in_ and not pattern.may_be_in(data):
            return None
        try:
            source = read_source(data)
            matches = find_anchors(source, pattern, regions(source, condition.in_))
        except Absent:
            self.obstacle = ", and it has no such function or class"
            return None
        except Drift as drift:
            drift.path = candidate.path
            raise
        return matches[0].line if matches else None


def _line_of_text(wanted: str, path: str, data: bytes) -> int | None:
    """A match in a comment, or in a longer word, doesn't count."""
    text = with_plain_newlines(data.decode(errors="replace"))
    places = Places(text, path, data)
    for match in re.finditer(re.escape(wanted), text):
        if not places.is_in_comment(match.span()) and not places.longer_token(match.span()):
            return text.count("\n", 0, match.start()) + 1
    return None
