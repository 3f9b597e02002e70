import ast
from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import WHOLE_NUMBER, key
from imagepatch.source.match import matches
from imagepatch.source.pattern import Pattern
from imagepatch.source.signatures import Parameter, declared_parameter
from imagepatch.source.template import expression_code
from imagepatch.source.text import Edit, Source, brief, least_edit, read_source
from imagepatch.source.walk import Region, depth, dotted_name, nodes_on, position, regions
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
            elif not (self.at_least and self.is_enough(self._declared(source, call, context).default)):
                edits.append(self._add(source, call))
        return source.edited(edits)

    def unwrite(self, source: Source, context: Context) -> Source:
        values = [self._argument(source, call, context) for call in self._calls(source, regions(source, self.in_))]
        return source.edited(edit for value in values if value for edit in self.undo_edits(source, value))

    @property
    def _signature(self) -> str:
        return " or ".join(f"{callee}({self.name}={self.from_ or '...'})" for callee in self.call)

    def _calls(self, source: Source, scope: list[Region]) -> list[ast.Call]:
        found = set()
        for callee in self.call:
            lines = source.lines_with(callee.words[0]) if callee.words else None
            nodes = (node for region in scope for node in nodes_on(region, lines))
            found |= {node for node in nodes if isinstance(node, ast.Call) and matches(callee, node.func)}
        return sorted(found, key=position)

    def _argument(self, source: Source, call: ast.Call, context: Context) -> ast.expr | None:
        for keyword in call.keywords:
            if keyword.arg == self.name:
                return keyword.value
        # Adding it by name where it is passed by position would be a TypeError.
        index = self._declared(source, call, context).position if self.position is None and call.args else self.position
        if index is None or index >= len(call.args) or any(isinstance(a, ast.Starred) for a in call.args[: index + 1]):
            return None
        return call.args[index]

    def _declared(self, source: Source, call: ast.Call, context: Context) -> Parameter:
        def read(module: str, name: str) -> ast.Module | None:
            ours = module.partition(".")[0] == context.module.partition(".")[0]
            found = (data for other, _, data in (context.neighbours([name]) if ours else ()) if other == module)
            try:
                return read_source(next(found, b"")).tree
            except Drift:
                return None

        return declared_parameter(source.tree, call, self.name, context.package, read)

    def _add(self, source: Source, call: ast.Call) -> Edit:
        text = source.segment(call)
        if self.from_:
            fix = "if it is passed without its name, give `position`; to add it, remove `from`"
            raise Drift(self._signature, f"no {self.name} in {brief(text)}", line=call.lineno, fix=fix, key="from")
        if any(isinstance(a, ast.Starred) for a in call.args) or any(k.arg is None for k in call.keywords):
            found = f"{brief(text)}, where the starred arguments might pass {self.name} too"
            raise Drift(f"a call that {self.name} can be added to", found, line=call.lineno, fix="use a `replace` step")
        if depth(call) > _LIBCST_DEPTH:
            raise Drift(
                "a call that libcst can rewrite", "one nested too deeply", line=call.lineno, fix="use a `text` step"
            )
        from imagepatch.source import cst

        value = expression_code(source, self.wanted, {}, source.end(call))
        if isinstance(self.wanted.expression, ast.Tuple) or "\n" in value:
            value = value if value.startswith(("(", "[", "{")) and value.endswith((")", "]", "}")) else f"({value})"
        return least_edit(source, source.start(call), source.end(call), cst.add_keyword(text, self.name, value))

    def _similar_calls(self, source: Source, scope: list[Region]) -> list[ast.Call]:
        """The calls of the one callee that looks most like a new name for ours."""
        calls = [node for region in scope for node in ast.walk(region) if isinstance(node, ast.Call)]
        with_keyword = [call for call in calls if any(keyword.arg == self.name for keyword in call.keywords)]
        for candidates, cutoff in ((with_keyword, 0.3), (calls, 0.7)):
            names = filter(None, (dotted_name(call.func) for call in candidates))
            if close := nearest(str(self.call[0]), names, cutoff):
                return sorted((call for call in calls if dotted_name(call.func) == close), key=position)
        return []

    def _absent(self, source: Source, scope: list[Region], expected: str) -> Absent:
        for call in self._similar_calls(source, scope):
            found = f"none; the nearest is {brief(source.segment(call))}"
            fix = f"if {dotted_name(call.func)} is its new name, add that to `call`"
            return Absent(expected, found, line=call.lineno, fix=fix, key="call", guess=dotted_name(call.func) or "")
        return Absent(
            expected, "none", fix="write `call` exactly as the code does, such as self.client.wait", key="call"
        )
