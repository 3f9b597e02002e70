"""Python's syntax tree as its lines read: each statement with its place, its comments and what is indented beneath it.

A clause such as `elif` is a statement of its own here, so that one can be added like any other.
"""

import ast
import bisect
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from imagepatch.code.align.comments import comments_in
from imagepatch.code.align.syntax_keys import Key, head_key, is_compound, is_docstring, key_of
from imagepatch.code.syntax.extra_nodes import Clause, as_written
from imagepatch.code.syntax.file_type import is_python
from imagepatch.code.syntax.source_cache import held_source
from imagepatch.code.syntax.text import INERT, Edit, Source, brief
from imagepatch.code.syntax.walk import Definition, Function
from imagepatch.core.drift import Drift

_INERT = re.compile(INERT, re.DOTALL)
_COLON = re.compile(rf"{INERT}|:", re.DOTALL)
_REST_OF_LINE = re.compile(r"[ \t;]*(?:#[^\r\n]*)?(?=\r?\n|\Z)")
_WORD = re.compile(r"\w")
_FOLLOWING_CLAUSES = ("elif", "else", "except", "except*", "finally")
_in_use: "WeakValueDictionary[tuple[str, bytes], Text]" = WeakValueDictionary()


def is_telling(line: str) -> bool:
    """Unlike a blank line or a closing bracket."""
    return bool(_WORD.search(line))


class Text:
    """One version of a file, which need not be Python. `path` starts at the import root. Lines count from 0."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data

    @classmethod
    def of(cls, path: str, data: bytes) -> "Text":
        """The one that is in use already, if there is one, so that no version is parsed twice."""
        return _in_use.setdefault((path, data), cls(path, data))

    @cached_property
    def source(self) -> Source:
        try:
            return held_source(self.data) if is_python(self.path, self.data) else self._as_it_is
        except Drift:
            return self._as_it_is

    @cached_property
    def _as_it_is(self) -> Source:
        return Source(self.data.decode(errors="surrogateescape"))

    @cached_property
    def is_code(self) -> bool:
        """Whether it is Python that can be parsed, and so has statements."""
        try:
            return self.source is not self._as_it_is and bool(self.source.tree)
        except Drift:
            return False

    @cached_property
    def top(self) -> "Statement":
        """The module itself, which is empty unless the file is code."""
        return Statement(self, self.source.tree if self.is_code else ast.Module([], []))

    @cached_property
    def lines(self) -> list[str]:
        return re.findall(r"[^\n]*\n|[^\n]+", self.source.text)

    @cached_property
    def offsets(self) -> list[int]:
        """Of each line's start, and of the end."""
        return [0, *itertools.accumulate(map(len, self.lines))]

    @cached_property
    def stripped(self) -> list[str]:
        return [line.strip() for line in self.lines]

    @cached_property
    def statements_by_code(self) -> "dict[str, list[Statement]]":
        """By the text of their heads, which is much quicker to compare than their keys."""
        found: dict[str, list[Statement]] = {}
        for statement in self.top.beneath(into_definitions=True):
            found.setdefault(self.source.text[statement.start : statement.code_end], []).append(statement)
        return found

    def indent(self, number: int) -> str:
        line = self.lines[number]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def line_at(self, offset: int) -> int:
        return min(bisect.bisect_right(self.offsets, offset), len(self.lines)) - 1

    def comments(self, start: int, end: int) -> list[re.Match[str]]:
        """Between two offsets that lie outside of strings."""
        return comments_in(self.source.text, start, end)

    @cached_property
    def _lines_of_data(self) -> set[int]:
        """Those that start inside a string, so that their indentation is a part of its value. Not so a docstring's."""
        lines: set[int] = set()
        for token in _INERT.finditer(self.source.text):
            if "\n" in token.group():
                lines.update(range(self.line_at(token.start()) + 1, self.line_at(token.end() - 1) + 1))
        for statement in self.top.beneath(into_definitions=True):
            if is_docstring(statement.node):
                lines.difference_update(statement.lines)
        return lines

    def shifted(self, lines: Iterable[int], old: str, new: str) -> str:
        """Some lines, with the indentation `new` in the place of `old`."""
        return "".join(self._shifted(number, old, new) for number in lines)

    def _shifted(self, number: int, old: str, new: str) -> str:
        line = self.lines[number]
        if old == new or not line.strip() or not line.startswith(old) or number in self._lines_of_data:
            return line
        return new + line.removeprefix(old)

    def span(self, start: int, end: int, indent: str) -> str:
        """The text between two offsets, for a line that is indented so."""
        first, last = self.line_at(start), self.line_at(end - 1)
        if first >= last:
            return self.source.text[start:end]
        further = self.shifted(range(first + 1, last + 1), self.indent(first), indent)
        beyond = self.offsets[last + 1] - end
        return self.source.text[start : self.offsets[first + 1]] + further[: len(further) - beyond]

    def line_edit(self, lines: range, new: str) -> Edit:
        """The edit that puts whole lines in the place of these."""
        start, end = self.offsets[lines.start], self.offsets[lines.stop]
        if new and not new.endswith("\n") and lines.stop < len(self.lines):
            new += "\n"
        if new and lines.start == len(self.lines) > 0 and not self.lines[-1].endswith("\n"):
            new = f"\n{new}"
        return Edit(start, end, new)

    def edited(self, edits: Iterable[Edit]) -> "Text":
        """Raises Drift if they overlap, or if the file's encoding can't hold them."""
        source = Source(self.source.text, self.source.encoding).edited(edits)
        data = source.text.encode(errors="surrogateescape") if self.source is self._as_it_is else source.data
        return self if data == self.data else Text.of(self.path, data)


@dataclass(eq=False, repr=False)
class Statement:
    """Its head is all but the block beneath it: a definition's includes the decorators, a module's is its header."""

    text: Text
    node: Any
    parent: "Statement | None" = None
    position: int = 0  # among its parent's children

    @cached_property
    def children(self) -> "list[Statement]":
        if not is_compound(self.node):
            return []
        nodes = as_written(self.text.source, self.node)
        return [Statement(self.text, node, self, position) for position, node in enumerate(nodes)]

    @property
    def name(self) -> str:
        """That of a function or a class."""
        return self.node.name if isinstance(self.node, Definition) else ""

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, Function)

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_clause(self) -> bool:
        """Whether it goes on from the statement above."""
        return isinstance(self.node, Clause) and self.node.keyword in _FOLLOWING_CLAUSES

    @property
    def opening(self) -> "Statement":
        """The statement that a clause goes on from. Any other is its own."""
        statement = self
        while statement.is_clause and (above := statement.sibling(-1)):
            statement = above
        return statement

    @property
    def key(self) -> Key:
        """Of its head."""
        return head_key(self.node)

    @property
    def whole_key(self) -> Key:
        return key_of(self.node)

    def has_code_of(self, other: "Statement") -> bool:
        """As if their whole keys were compared, but it stops at the first difference."""
        if len(self.children) != len(other.children) or self.key != other.key:
            return False
        pairs = zip(self.children, other.children, strict=True)
        return all(one.code == two.code or one.has_code_of(two) for one, two in pairs)

    @property
    def code(self) -> str:
        return self.text.source.text[self.start : self.end]

    @cached_property
    def start(self) -> int:
        return self.text.source.start(self.node) if self.parent else 0

    @cached_property
    def code_end(self) -> int:
        """The offset at which its head's code ends."""
        if not self.parent:
            return self.text.offsets[self.head.stop]
        if not self.children:
            return self.text.source.end(self.node)
        tokens = _COLON.finditer(self.text.source.text, self.start, self.children[0].start)
        return max((token.end() for token in tokens if token.group() == ":"), default=self.children[0].start)

    @cached_property
    def head_end(self) -> int:
        """Like `code_end`, but after the comment that ends the line."""
        rest = _REST_OF_LINE.match(self.text.source.text, self.code_end) if self.parent else None
        return rest.end() if rest else self.code_end

    @property
    def end(self) -> int:
        """The offset at which its block ends."""
        if not self.parent:
            return len(self.text.source.text)
        return self.children[-1].end if self.children else self.head_end

    @cached_property
    def head(self) -> range:
        if self.parent:
            return range(self.text.line_at(self.start), self.text.line_at(self.code_end - 1) + 1)
        first = self.children[0].head.start if self.children else len(self.text.lines)
        blank = [number for number in range(first) if not self.text.stripped[number]]
        return range(blank[-1] + 1 if blank else first)

    @cached_property
    def lines(self) -> range:
        return range(self.head.start, self.text.line_at(self.end - 1) + 1)

    @property
    def lead(self) -> range:
        """The comments and blank lines above it."""
        if not self.parent:
            return range(0)
        above = self.sibling(-1)
        start = above.lines.stop if above else self.parent.head.stop
        return range(min(start, self.head.start), self.head.start)

    @property
    def first_comment(self) -> int:
        """The line at which the comments directly above it start."""
        blank = [number for number in self.lead if not self.text.stripped[number]]
        return blank[-1] + 1 if blank else self.lead.start

    @property
    def indent(self) -> str:
        return self.text.indent(self.head.start)

    @cached_property
    def has_inline_block(self) -> bool:
        """Whether some of its children share a line, as in `if x: a` and `a; b`."""
        code = self.text.source.text
        return any(code[self.text.offsets[child.head.start] : child.start].strip() for child in self.children)

    def beneath(self, *, into_definitions: bool = False) -> "Iterator[Statement]":
        """In the file's order."""
        todo = self.children[::-1]
        while todo:
            statement = todo.pop()
            yield statement
            if into_definitions or not statement.name:
                todo += statement.children[::-1]

    def and_beneath(self) -> "Iterator[Statement]":
        yield self
        yield from self.beneath(into_definitions=True)

    def and_parents(self) -> "Iterator[Statement]":
        statement: Statement | None = self
        while statement:
            yield statement
            statement = statement.parent

    def sibling(self, steps: int) -> "Statement | None":
        siblings = self.parent.children if self.parent else []
        return siblings[self.position + steps] if 0 <= self.position + steps < len(siblings) else None

    @property
    def scope(self) -> "Statement":
        """The definition that it is in, or else the module."""
        return self.parent.own_scope if self.parent else self

    @property
    def own_scope(self) -> "Statement":
        """The scope of its children."""
        return self if self.name else self.scope

    @property
    def qualified_name(self) -> str:
        if not self.parent:
            return ""
        return f"{self.scope.qualified_name}.{self.name}".removeprefix(".")

    @cached_property
    def definitions(self) -> "dict[str, list[Statement]]":
        """Those of this scope itself, by name."""
        found: dict[str, list[Statement]] = {}
        for statement in self.beneath():
            if statement.name:
                found.setdefault(statement.name, []).append(statement)
        return found

    def named(self, qualified_name: str) -> "Statement | None":
        scope = self
        for name in filter(None, qualified_name.split(".")):
            if name not in scope.definitions:
                return None
            scope = scope.definitions[name][-1]
        return scope

    def __str__(self) -> str:
        if self.name:
            return f"{'class' if self.is_class else 'def'} {self.name}"
        return brief(self.text.source.text[self.start : self.code_end], 60)


def is_distinctive(statement: Statement) -> bool:
    """Whether its head holds a name or a string."""
    key = statement.key
    return ast.Name in key or ast.alias in key or any(isinstance(word, str) and word.startswith('"') for word in key)
