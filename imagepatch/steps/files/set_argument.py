"""The `set_argument` step."""

import ast
import contextlib
import functools
from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import WHOLE_NUMBER, key
from imagepatch.source.match import matches
from imagepatch.source.pattern import Pattern
from imagepatch.source.signatures import Parameter, declared_parameter
from imagepatch.source.template import expression_code
from imagepatch.source.text import Edit, Source, brief, least_edit, read_source
from imagepatch.source.walk import Region, depth, dotted_name, first_part, nodes_on, position, regions
from imagepatch.steps.base import Context
from imagepatch.steps.files.counted import check_count, how_many
from imagepatch.steps.files.new_value import NewValue
from imagepatch.steps.files.python_fields import EXPRESSION, IN_DOC, REGIONS

_LIBCST_DEPTH = 100  # it overflows the stack at about 400


@dataclass(frozen=True, kw_only=True)
class SetArgument(NewValue):
    """Set an argument of a call."""

    call: tuple[Pattern, ...] = key(EXPRESSION.listed(), "The callee exactly as the code writes it, or alternatives.")
    position: int | None = key(WHOLE_NUMBER, "Where the argument is if it is passed without its name, from 0.", None)
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def may_hold(self, data: bytes) -> bool:
        return any(callee.may_be_in(data) for callee in self.call)

    def rewrite(self, source: Source, context: Context) -> Source:
        scope = regions(source, self.in_)
        calls = self._calls(source, scope)
        expected = how_many(self.count, "call of ", "calls of ") + self._signature
        if not calls:
            raise self._absent(source, scope, expected)
        check_count(self.count, [call.lineno for call in calls], expected)
        edits = []
        for call in calls:
            value = self._argument(source, call, context)
            if value:
                edits += self.edits_for(source, value)
            elif not self._default_is_enough(source, call, context):
                edits.append(self._add(source, call))
        return source.edited(edits)

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for call in self._calls(source, regions(source, self.in_)):
            if value := self._argument(source, call, context):
                edits += self.undo_edits(source, value)
        return source.edited(edits)

    @property
    def _signature(self) -> str:
        return " or ".join(f"{callee}({self.name}={self.from_ or '...'})" for callee in self.call)

    def _calls(self, source: Source, scope: list[Region]) -> list[ast.Call]:
        found = set()
        for callee in self.call:
            lines = source.lines_with(callee.words[0]) if callee.words else None
            for region in scope:
                for node in nodes_on(region, lines):
                    if isinstance(node, ast.Call) and matches(callee, node.func):
                        found.add(node)
        return sorted(found, key=position)

    def _argument(self, source: Source, call: ast.Call, context: Context) -> ast.expr | None:
        """The value that the call passes, by name or by position."""
        for keyword in call.keywords:
            if keyword.arg == self.name:
                return keyword.value
        index = self.position
        if index is None and call.args:
            # Adding it by name where it is passed by position would be a TypeError.
            index = self._declared(source, call, context).position
        if index is None or index >= len(call.args):
            return None
        if _any_starred(call.args[: index + 1]):
            return None  # positions can't be counted past a `*`
        return call.args[index]

    def _default_is_enough(self, source: Source, call: ast.Call, context: Context) -> bool:
        if not self.at_least:
            return False
        return self.is_enough(self._declared(source, call, context).default)

    def _declared(self, source: Source, call: ast.Call, context: Context) -> Parameter:
        read = functools.partial(_read_neighbour, context)
        return declared_parameter(source.tree, call, self.name, package=context.package, read=read)

    def _check_can_add(self, source: Source, call: ast.Call) -> None:
        text = source.segment(call)
        if self.from_:
            fix = "if it is passed without its name, give `position`; to add it, remove `from`"
            raise Drift(self._signature, f"no {self.name} in {brief(text)}", line=call.lineno, fix=fix, key="from")
        if _any_starred(call.args) or any(keyword.arg is None for keyword in call.keywords):
            found = f"{brief(text)}, where the starred arguments might pass {self.name} too"
            raise Drift(f"a call that {self.name} can be added to", found, line=call.lineno, fix="use a `replace` step")
        if depth(call) > _LIBCST_DEPTH:
            raise Drift(
                "a call that libcst can rewrite", "one nested too deeply", line=call.lineno, fix="use a `text` step"
            )

    def _add(self, source: Source, call: ast.Call) -> Edit:
        self._check_can_add(source, call)
        from imagepatch.source import cst

        value = expression_code(source, self.wanted, {}, at=source.end(call))
        needs_brackets = isinstance(self.wanted.expression, ast.Tuple) or "\n" in value
        has_brackets = value.startswith(("(", "[", "{")) and value.endswith((")", "]", "}"))
        if needs_brackets and not has_brackets:
            value = f"({value})"
        new_call = cst.add_keyword(source.segment(call), self.name, value)
        return least_edit(source, source.start(call), source.end(call), new_call)

    def _similar_call(self, scope: list[Region]) -> ast.Call | None:
        """The first call of the callee that looks most like a new name for ours."""
        calls = []
        for region in scope:
            calls += [node for node in ast.walk(region) if isinstance(node, ast.Call)]
        with_keyword = [call for call in calls if any(keyword.arg == self.name for keyword in call.keywords)]
        # Passing our argument is a sign in itself, so such a callee's name may be less alike.
        wanted = str(self.call[0])
        close = nearest(wanted, _callees(with_keyword), cutoff=0.3) or nearest(wanted, _callees(calls), cutoff=0.7)
        if not close:
            return None
        return min((call for call in calls if dotted_name(call.func) == close), key=position)

    def _absent(self, source: Source, scope: list[Region], expected: str) -> Absent:
        call = self._similar_call(scope)
        if call is None:
            fix = "write `call` exactly as the code does, such as self.client.wait"
            return Absent(expected, "none", fix=fix, key="call")
        callee = dotted_name(call.func) or ""
        return Absent(
            expected,
            f"none; the nearest is {brief(source.segment(call))}",
            line=call.lineno,
            fix=f"if {callee} is its new name, add that to `call`",
            key="call",
            guess=callee,
        )


def _any_starred(arguments: list[ast.expr]) -> bool:
    return any(isinstance(argument, ast.Starred) for argument in arguments)


def _callees(calls: list[ast.Call]) -> list[str]:
    names = [dotted_name(call.func) for call in calls]
    return [name for name in names if name]


def _read_neighbour(context: Context, module: str, name: str) -> ast.Module | None:
    """The tree of a module, if it is of the same package, mentions the name and parses."""
    if first_part(module) != first_part(context.module):
        return None
    with contextlib.suppress(Drift):
        for other, _package, data in context.neighbours([name]):
            if other == module:
                return read_source(data).tree
    return None
