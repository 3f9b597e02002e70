"""The `rename` step."""

import ast
import builtins
import re
from dataclasses import dataclass
from functools import partial

from imagepatch.code.syntax.scopes import Names
from imagepatch.code.syntax.text import Edit, Source, brief
from imagepatch.code.syntax.walk import Definition, Region, last_name, last_part, own_statements, position, regions
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import DOTTED_NAME, NAME, Invalid, key
from imagepatch.spec.steps.base import Context, PythonStep
from imagepatch.spec.steps.files.count_key import Counted, check_count, how_many
from imagepatch.spec.steps.files.python_fields import REGIONS
from imagepatch.spec.steps.files.vacated_name import check_vacated_name

_KEYWORD = re.compile(r"(?:async[\s\\]+)?(?:def|class)[\s\\]+(?P<name>\w+)")


@dataclass(frozen=True, kw_only=True)
class Rename(Counted, PythonStep):
    """Rename a function or class, and not its callers, so that a wrapper can take its place."""

    name: str = key(DOTTED_NAME, "Its name. `Class.method` is short for the name with `in`.")
    to: str = key(NAME, "Its new name.")
    in_: tuple[str, ...] = key(REGIONS, "The class or function that defines it, or these. If unset: the module.", ())

    def __post_init__(self) -> None:
        if self.to == self._old:
            raise Invalid("is the name that it has", key="to")

    @property
    def _old(self) -> str:
        return last_part(self.name)

    def _scope(self, source: Source) -> list[Region]:
        owner = self.name.rpartition(".")[0]
        if owner and self.in_:
            return regions(source, [f"{outer}.{owner}" for outer in self.in_])
        return regions(source, [owner] if owner else self.in_)

    def may_hold(self, data: bytes) -> bool:
        return self._old.encode() in data or self.to.encode() in data

    def rewrite(self, source: Source, context: Context) -> Source:
        todo: list[Definition] = []
        done: list[Definition] = []
        for region in self._scope(source):
            old = _definitions(region, self._old)
            if old:
                self._check_free(source, region)
            todo += old
            done += _definitions(region, self.to)
        expected = how_many(self.count, "definition of ", "definitions of ") + self.name
        if not todo and not done:
            raise self._absent(source, expected)
        check_count(self.count, [site.lineno for site in todo + done if not _is_stub(site)], expected)
        context.defer(partial(check_vacated_name, self._scope, self._old, self.to, context))
        return source.edited(_renamed(source, site, self.to) for site in todo)

    def unwrite(self, source: Source, context: Context) -> Source:
        done = [site for region in self._scope(source) for site in _definitions(region, self.to)]
        return source.edited(_renamed(source, site, self._old) for site in done)

    def _check_free(self, source: Source, region: Region) -> None:
        if line := _line_that_binds(region, self.to) or _line_that_needs_builtin(region, self.to):
            raise Drift(
                f"the name {self.to} to be free",
                f"`{brief(source.line(line))}`",
                line=line,
                fix="choose another name; if that is an earlier wrapper's work, `revert` it first",
                key="to",
            )

    def _absent(self, source: Source, expected: str) -> Absent:
        scope = self._scope(source)
        for region in scope:
            if line := _line_that_binds(region, self._old):
                found = f"no `def` or `class`, but `{brief(source.line(line))}`"
                return Absent(expected, found, line=line, fix="rename it where it is defined, or use `replace`")
        defined = [node for region in scope for node in own_statements(region) if isinstance(node, Definition)]
        lines = {node.name: node.lineno for node in defined}
        close = nearest(self._old, lines, cutoff=0.6)
        if not close:
            return Absent(expected, "none", fix="for a method, name its class with `in`", key="name")
        fix = "if that is its new name, update `name` and the wrapper"
        return Absent(expected, f"none; the nearest is {close}", line=lines[close], fix=fix, key="name")


def _definitions(region: Region, name: str) -> list[Definition]:
    return [node for node in own_statements(region) if isinstance(node, Definition) and node.name == name]


def _is_stub(definition: Definition) -> bool:
    return any(last_name(decorator) == "overload" for decorator in definition.decorator_list)


def _line_that_binds(region: Region, name: str) -> int | None:
    bindings = Names(ast.Module(region.body, []), enter=lambda _: False).module.bindings.get(name)
    return bindings[0].node.lineno if bindings else None


def _line_that_needs_builtin(region: Region, name: str) -> int | None:
    if isinstance(region, ast.ClassDef) or not hasattr(builtins, name):
        return None
    return next((node.lineno for node in ast.walk(region) if isinstance(node, ast.Name) and node.id == name), None)


def _renamed(source: Source, definition: Definition, name: str) -> Edit:
    found = _KEYWORD.match(source.text, source.offset(*position(definition)))
    assert found, "a definition starts with its keyword"
    return Edit(found.start("name"), found.end("name"), name)
