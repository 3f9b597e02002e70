"""The `set_value` step."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.code.index.rebinding import Rebinding, rebinding, sites_of
from imagepatch.code.index.signatures import defaults_of
from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import (
    Function,
    Region,
    definitions,
    dotted_name,
    last_part,
    own_statements,
    regions,
    targets_of,
)
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import DOTTED_NAME, key
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import check_count, how_many
from imagepatch.spec.steps.files.new_value import NewValue
from imagepatch.spec.steps.files.python_fields import REGIONS


@dataclass(frozen=True, kw_only=True)
class SetValue(NewValue):
    """Set a constant, a parameter's default or a local."""

    name: str = key(DOTTED_NAME, "The name that is assigned, such as LIMIT, Config.LIMIT or self.limit.")
    in_: tuple[str, ...] = key(REGIONS, "The class of a constant, or the function of a parameter or local.", ())

    def may_hold(self, data: bytes) -> bool:
        return last_part(self.name).encode() in data

    def rewrite(self, source: Source, context: Context) -> Source:
        values = self._values(source, context)
        expected = how_many(self.count, "assignment to ", "assignments to ") + self.name
        if not values:
            raise self._absent(source, expected, context)
        check_count(self.count, [value.lineno for value in values], expected, narrow="`in`, or use a `replace` step")
        edits = []
        for value in values:
            edits += self.edits_for(source, value, context)
        if self._rebinding(source, context):
            context.defer(lambda: self._check_it_lasts(context))
        return source.edited(edits)

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for value in self._values(source, context):
            edits += self.undo_edits(source, value)
        return source.edited(edits)

    def _values(self, source: Source, context: Context) -> list[ast.expr]:
        return [value for place in self._places(source, context) for value in place.values]

    def _places(self, source: Source, context: Context) -> list["_Place"]:
        places = [
            _Place(region, self.name, _values_in(source, region, self.name)) for region in regions(source, self.in_)
        ]
        if self.in_ or places[0].values or self._other_binding(source, context):
            return places
        return self._class_constants(source)

    def _class_constants(self, source: Source) -> list["_Place"]:
        """`Config.LIMIT` is looked for in that class, and a bare `LIMIT` in every class."""
        owner, _, constant = self.name.rpartition(".")
        places = []
        for name, node in definitions(source.tree):
            if isinstance(node, ast.ClassDef) and (not owner or name == owner):
                places.append(_Place(node, constant, _values_in(source, node, constant)))
        return places

    def _other_binding(self, source: Source, context: Context) -> int | None:
        """The line where the module binds the name, though not by an assignment of its own."""
        sites = sites_of(context.code(source), context.index, source.tree, self.name)
        return int(sites[-1].node.lineno) if sites else None

    def _rebinding(self, source: Source, context: Context) -> Rebinding | None:
        code = context.code(source)
        for place in self._places(source, context):
            if place.values and (found := rebinding(code, context.index, *place)):
                return found
        return None

    def _check_it_lasts(self, context: Context) -> None:
        """A later step may take the other binding out, so it is judged at the end."""
        try:
            source = read_source(context.read(context.path).data or b"")
            found = self._rebinding(source, context)
        except Drift:
            return  # later steps have rewritten the code
        if not found:
            return
        drift = Drift(
            f"a value of {self.name} that lasts",
            f"that `{brief(source.line(found.line))}` {'replaces it' if found.is_sure else 'may give it another'}",
            line=found.line,
            fix="change that line, with `replace` or `delete`",
            code="overwritten",
        )
        context.object_to(drift)

    def _absent(self, source: Source, expected: str, context: Context) -> Absent:
        if not self.in_ and (line := self._other_binding(source, context)):
            fix = f"set it where it gets its value; for a class's constant, write `name: Class.{self.name}`"
            found = f"none; the module gets it from `{brief(source.line(line))}`"
            return Absent(expected, found, line=line, fix=fix, key="name")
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


class _Place(NamedTuple):
    scope: Region
    name: str
    values: list[ast.expr]


class _Assignment(NamedTuple):
    name: str
    value: ast.expr
    shared: bool  # other names get this value, or a part of it, too


def _values_in(source: Source, region: Region, name: str) -> list[ast.expr]:
    """The values that the region gives the name. For a parameter, only its default counts."""
    if isinstance(region, Function) and any(parameter.arg == name for parameter in parameters_of(region.args)):
        return [value for parameter, value in defaults_of(region) if parameter == name]
    lines = source.lines_with(last_part(name))
    found = [assignment for assignment in _assignments(region, lines) if assignment.name == name]
    for assignment in found:
        if assignment.shared:
            line = assignment.value.lineno
            raise Drift(
                f"a value of {name}'s own",
                f"one that other names share: {brief(source.line(line))}",
                line=line,
                fix="use a `replace` step",
                code="cannot-edit",
            )
    return [assignment.value for assignment in found]


def _assignments(region: Region, lines: Sequence[int] | None = None) -> Iterator[_Assignment]:
    if isinstance(region, Function):
        for name, default in defaults_of(region):
            yield _Assignment(name, default, shared=False)
    for statement in own_statements(region, lines):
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
