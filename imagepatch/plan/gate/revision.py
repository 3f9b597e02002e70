"""One Python file before and after the edits, and which of its lines are new."""

import ast
import codecs
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from imagepatch.code.align.sequences import differences
from imagepatch.code.index.code import Code
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import brief
from imagepatch.code.syntax.walk import Definition, Region, first_line, last_line, own_statements
from imagepatch.core.drift import Drift
from imagepatch.core.text import lines_of
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.gate.finding import Finding


class Revision:
    """A line that has only been indented is not new."""

    def __init__(self, change: FileChange, module: str) -> None:
        self.change, self.path, self.module = change, change.path, module
        old, new = _stripped_lines(change.before.data), _stripped_lines(change.after.data)
        self._old_lines: dict[int, int] = {}  # by the number that each has now
        self.removed: list[int] = []
        self.added: list[int] = []
        done = new_done = 0
        for run in differences(old, new):
            self._keep(done, new_done, run.old.start - done)
            self.removed += range(run.old.start + 1, run.old.stop + 1)
            self.added += range(run.new.start + 1, run.new.stop + 1)
            done, new_done = run.old.stop, run.new.stop
        self._keep(done, new_done, len(old) - done)

    def _keep(self, old_index: int, new_index: int, count: int) -> None:
        self._old_lines.update((new_index + step, old_index + step) for step in range(1, count + 1))

    def old_line(self, line: int) -> int | None:
        """None for a new line."""
        return self._old_lines.get(line)

    def is_new(self, node: Any) -> bool:
        """Whether its first line is."""
        return node.lineno not in self._old_lines

    def is_edited(self, node: Any) -> bool:
        """Whether any of its lines is new, or has gone."""
        lines = [self.old_line(line) for line in range(first_line(node), last_line(node) + 1)]
        first = lines[0]
        return first is None or lines != list(range(first, first + len(lines)))

    @cached_property
    def old(self) -> Code | None:
        """None if our Python can't parse it. A file that isn't there is empty."""
        return self._parsed(self.change.before.data)

    @cached_property
    def new(self) -> Code | None:
        return self._parsed(self.change.after.data)

    def _parsed(self, data: bytes | None) -> Code | None:
        try:
            return Code(self.module, self.path, read_source(data or b""))
        except Drift:
            return None

    @cached_property
    def touched(self) -> tuple[list[int], list[int]]:
        """In the old file and in the new: the lines that differ, if only in their indentation, and their neighbours."""
        old_lines: set[int] = set()
        new_lines: set[int] = set()
        for run in differences(lines_of(self.change.before.data), lines_of(self.change.after.data)):
            old_lines.update(range(run.old.start, run.old.stop + 2))
            new_lines.update(range(run.new.start, run.new.stop + 2))
        return sorted(old_lines), sorted(new_lines)

    @cached_property
    def old_scopes(self) -> dict[str, Region]:
        """The module, classes and functions that the edits touch, by their qualified names."""
        return dict(_scopes_on(self.old.tree, self.touched[0])) if self.old else {}

    @cached_property
    def new_scopes(self) -> dict[str, Region]:
        return dict(_scopes_on(self.new.tree, self.touched[1])) if self.new else {}

    def quoted(self, node: Any) -> str:
        """The line of a node of the new file, for a message."""
        assert self.new
        return f"`{brief(self.new.source.line(node.lineno))}`"

    def finding(self, code: str, node: Any, *, expected: str, found: str, fix: str) -> Finding:
        return Finding(code, self.path, node.lineno, expected, found, fix)


def _stripped_lines(data: bytes | None) -> list[bytes]:
    return [line.strip() for line in lines_of((data or b"").removeprefix(codecs.BOM_UTF8))]


def _scopes_on(tree: ast.Module, lines: Sequence[int]) -> Iterator[tuple[str, Region]]:
    """A second definition of a name, such as a property's setter, has a `'` after it."""
    todo: list[tuple[str, Region]] = [("", tree)]
    while todo:
        name, scope = todo.pop()
        yield name, scope
        taken: set[str] = set()
        for statement in own_statements(scope, lines):
            if isinstance(statement, Definition):
                inner = f"{name}.{statement.name}".removeprefix(".")
                while inner in taken:
                    inner += "'"
                taken.add(inner)
                todo.append((inner, statement))
