"""The `set_value` step."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import DOTTED_NAME, key
from imagepatch.source.scopes import parameters_of
from imagepatch.source.signatures import defaults_of
from imagepatch.source.text import Source, brief
from imagepatch.source.walk import (
    Function,
    Region,
    definitions,
    dotted_name,
    last_part,
    own_statements,
    regions,
    targets_of,
)
from imagepatch.steps.base import Context
from imagepatch.steps.files.counted import check_count, how_many
from imagepatch.steps.files.new_value import NewValue
from imagepatch.steps.files.python_fields import REGIONS


@dataclass(frozen=True, kw_only=True)
class SetValue(NewValue):
    """Set a constant, a parameter's default or a local."""

    name: str = key(DOTTED_NAME, "The name that is assigned, such as LIMIT, Config.LIMIT or self.limit.")
    in_: tuple[str, ...] = key(REGIONS, "The class of a constant, or the function of a parameter or local.", ())

    def may_hold(self, data: bytes) -> bool:
        return last_part(self.name).encode() in data

    def rewrite(self, source: Source, context: Context) -> Source:
        values = self._values(source)
        expected = how_many(self.count, "assignment to ", "assignments to ") + self.name
        if not values:
            raise self._absent(source, expected)
        check_count(self.count, [value.lineno for value in values], expected, narrow="`in`, or use a `replace` step")
        edits = []
        for value in values:
            edits += self.edits_for(source, value)
        return source.edited(edits)

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for value in self._values(source):
            edits += self.undo_edits(source, value)
        return source.edited(edits)

    def _values(self, source: Source) -> list[ast.expr]:
        values = []
        for region in regions(source, self.in_):
            values += _values_in(source, region, self.name)
        if values or self.in_:
            return values
        return self._class_constants(source)

    def _class_constants(self, source: Source) -> list[ast.expr]:
        """`Config.LIMIT` is looked for in that class, and a bare `LIMIT` in every class."""
        owner, _, constant = self.name.rpartition(".")
        values = []
        for name, node in definitions(source.tree):
            if isinstance(node, ast.ClassDef) and (not owner or name == owner):
                values += _values_in(source, node, constant)
        return values

    def _absent(self, source: Source, expected: str) -> Absent:
        lines = {}
        for region in regions(source, self.in_):
            for assignment in _assignments(region):
                lines[assignment.name] = assignment.value.lineno
        close = nearest(self.name, lines, cutoff=0.7)
        if not close:
            fix = "see whether it was renamed; for a parameter or a local, name the function under `in`"
            return Absent(expected, "none", fix=fix, key="name")
        return Absent(
            expected,
            f"none; the nearest is {brief(source.line(lines[close]))}",
            line=lines[close],
            fix=f"if {close} is its new name, update `name`",
            key="name",
            guess=close,
        )


class _Assignment(NamedTuple):
    name: str
    value: ast.expr
    shared: bool  # other names get this value, or a part of it, too


def _values_in(source: Source, region: Region, name: str) -> list[ast.expr]:
    """The values that the region gives the name. For a parameter, only its default counts."""
    if isinstance(region, Function) and any(parameter.arg == name for parameter in parameters_of(region.args)):
        return [value for parameter, value in defaults_of(region) if parameter == name]
    found = [assignment for assignment in _assignments(region) if assignment.name == name]
    for assignment in found:
        if assignment.shared:
            line = assignment.value.lineno
            raise Drift(
                f"a value of {name}'s own",
                f"one that other names share: {brief(source.line(line))}",
                line=line,
                fix="use a `replace` step",
            )
    return [assignment.value for assignment in found]


def _assignments(region: Region) -> Iterator[_Assignment]:
    if isinstance(region, Function):
        for name, default in defaults_of(region):
            yield _Assignment(name, default, shared=False)
    for statement in own_statements(region):
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            targets = targets_of(statement)
            for target in targets:
                yield from _unpacked(target, statement.value, shared=len(targets) > 1)


def _unpacked(target: ast.expr, value: ast.expr, *, shared: bool) -> Iterator[_Assignment]:
    """In `a, b = 1, 2`, each name has a value of its own. In `a, b = pair`, they share one."""
    if not isinstance(target, ast.Tuple | ast.List):
        pairs = [(target, value)]
    elif isinstance(value, ast.Tuple | ast.List | ast.Set) and len(value.elts) == len(target.elts):
        pairs = list(zip(target.elts, value.elts, strict=True))
    else:
        pairs = [(element, value) for element in target.elts]
        shared = True
    for element, its_value in pairs:
        if name := dotted_name(element):
            yield _Assignment(name, its_value, shared)
