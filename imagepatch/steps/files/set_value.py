import ast
from collections.abc import Iterator
from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import DOTTED_NAME, key
from imagepatch.source.scopes import parameters_of
from imagepatch.source.signatures import defaults_of
from imagepatch.source.text import Source, brief
from imagepatch.source.walk import Function, Region, definitions, dotted_name, own_statements, regions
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
        return self.name.rpartition(".")[2].encode() in data

    def rewrite(self, source: Source, context: Context) -> Source:
        values = self._values(source)
        expected = how_many(self.count, "assignment to ", "assignments to ") + self.name
        if not values:
            raise self._absent(source, expected)
        check_count(self.count, [value.lineno for value in values], expected, narrow="`in`, or use a `replace` step")
        return source.edited(edit for value in values for edit in self.edits_for(source, value))

    def unwrite(self, source: Source, context: Context) -> Source:
        return source.edited(edit for value in self._values(source) for edit in self.undo_edits(source, value))

    def _values(self, source: Source) -> list[ast.expr]:
        values = [value for region in regions(source, self.in_) for value in _values_in(source, region, self.name)]
        if values or self.in_:
            return values
        owner, _, last = self.name.rpartition(".")
        classes = [
            node for name, node in definitions(source.tree) if isinstance(node, ast.ClassDef) and owner in ("", name)
        ]
        return [value for node in classes for value in _values_in(source, node, last)]

    def _similar_name(self, source: Source) -> tuple[str, int] | None:
        lines = {name: value.lineno for region in regions(source, self.in_) for name, value, _ in _assignments(region)}
        close = nearest(self.name, lines, 0.7)
        return (close, lines[close]) if close else None

    def _absent(self, source: Source, expected: str) -> Absent:
        name, line = self._similar_name(source) or (None, None)
        if line:
            found = f"none; the nearest is {brief(source.line(line))}"
            return Absent(
                expected,
                found,
                line=line,
                fix=f"if {name} is its new name, update `name`",
                key="name",
                guess=name or "",
            )
        return Absent(
            expected,
            "none",
            fix="see whether it was renamed; for a parameter or a local, name the function under `in`",
            key="name",
        )


def _values_in(source: Source, region: Region, name: str) -> list[ast.expr]:
    found = [(value, shared) for assigned, value, shared in _assignments(region) if assigned == name]
    if isinstance(region, Function) and any(parameter.arg == name for parameter in parameters_of(region.args)):
        found = [(value, False) for parameter, value in defaults_of(region) if parameter == name]
    for value, shared in found:
        if shared:
            line = brief(source.line(value.lineno))
            raise Drift(
                f"a value of {name}'s own",
                f"one that other names share: {line}",
                line=value.lineno,
                fix="use a `replace` step",
            )
    return [value for value, _ in found]


def _assignments(region: Region) -> Iterator[tuple[str, ast.expr, bool]]:
    """Each name with its value, and whether other names get that value too."""
    if isinstance(region, Function):
        yield from ((name, value, False) for name, value in defaults_of(region))
    for statement in own_statements(region):
        if isinstance(statement, ast.Assign | ast.AnnAssign) and (value := statement.value):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            for target in targets:
                names, values = getattr(target, "elts", [target]), getattr(value, "elts", [])
                paired = hasattr(target, "elts") and len(names) == len(values)
                for index, name in enumerate(names):
                    if dotted := dotted_name(name):
                        yield (
                            dotted,
                            values[index] if paired else value,
                            len(targets) > 1 or (name is not target and not paired),
                        )
