"""The rules that `set_argument` and `set_value` share: `from`, `to` and `at_least`."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from imagepatch.code.match.matcher import same
from imagepatch.code.match.pattern import UNKNOWN, Pattern
from imagepatch.code.rewrite.parentheses import swap_expression
from imagepatch.code.rewrite.template import expression_code
from imagepatch.code.syntax.arithmetic import number_in
from imagepatch.code.syntax.imports import origin_of
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Edit, Source, brief
from imagepatch.core.drift import Drift
from imagepatch.core.fields import NAME, Invalid, key
from imagepatch.spec.steps.base import Context, PythonStep
from imagepatch.spec.steps.files.count_key import Counted
from imagepatch.spec.steps.files.lost_quotes import check_quotes, quoted
from imagepatch.spec.steps.files.python_fields import VALUE
from imagepatch.spec.steps.mends import KeyEdit, Mend
from imagepatch.spec.steps.registry import step_class

_LONGEST_GUESS = 1000


@dataclass(frozen=True, kw_only=True)
class NewValue(Counted, PythonStep):
    overwrites: ClassVar[bool] = True

    exactly_one_of = ("to", "at_least")

    name: str = key(NAME, "The argument's name.")
    to: Pattern | None = key(VALUE, "The new value, as Python.", None)
    at_least: Pattern | None = key(VALUE, "A number to raise the value to. A larger value stays.", None)
    from_: Pattern | None = key(VALUE, "The value that must be there now. Any other is drift.", None)

    def __post_init__(self) -> None:
        if self.at_least and number_in(self.at_least.expression) is None:
            raise Invalid(f"{self.at_least} is not a number", key="at_least")

    @property
    def wanted(self) -> Pattern:
        wanted = self.to or self.at_least
        assert wanted
        return wanted

    @property
    def names_old_value(self) -> bool:
        return self.from_ is not None

    @property
    def floor(self) -> float | None:
        return number_in(self.at_least.expression) if self.at_least else None

    def _is_enough(self, source: Source, value: ast.expr, context: Context) -> bool:
        """Whether the step has `at_least`, and the value surely reaches it."""
        if self.floor is None:
            return False
        numbers = [number_in(value)]
        if numbers == [None]:
            from imagepatch.code.index.meanings import Value
            from imagepatch.code.index.numbers import Constants

            code = context.code(source)
            numbers = Constants(context.index, code).numbers(Value(code, value))
        return all(number is not None and number >= self.floor for number in numbers)

    def edits_for(self, source: Source, value: ast.expr, context: Context) -> list[Edit]:
        """Nothing if the value is right already."""
        if same(self.wanted.expression, value) or self._is_enough(source, value, context):
            return []
        if self.from_ and not same(value, self.from_.expression):
            from imagepatch.code.contrast import contrast

            is_string = isinstance(value, ast.Constant) and isinstance(value.value, str)
            written = quoted(ast.literal_eval(value)) if is_string else source.segment(value)
            fix = f"if that should change too, set `from: {brief(written)}`"
            wanted, found = contrast(self.from_.written, source.segment(value), is_pattern=True)
            raise Drift(
                f"{self.name} to be {wanted}",
                f"{self.name}={found}",
                line=value.lineno,
                fix=fix,
                key="from",
                guess=brief(source.segment(value), _LONGEST_GUESS),
            )
        if self.at_least and number_in(value) is None and not self.from_:
            fix = "use `to`, or set the number where it is defined"
            raise Drift(
                f"{self.name} to be a number",
                self._describe(source, value),
                line=value.lineno,
                fix=fix,
                key="at_least",
                guess=source.segment(value),
            )
        if self.to:
            check_quotes(self.to, value, source, context, line=value.lineno)
        return [self._swap(source, value, self.wanted)]

    def mends(self, drift: Drift, context: Context) -> Iterator[Mend]:
        if drift.key in ("from", "at_least") and drift.guess.isidentifier():
            yield self._on_constant(drift.guess, context)
        elif drift.key != "at_least":
            yield from super().mends(drift, context)

    def _on_constant(self, name: str, context: Context) -> Mend:
        """A literal has become a constant, in this module or in one that it imports from."""
        tree = read_source(context.read(context.path).data or b"").tree
        module, name = origin_of(tree, name, context.package) or (context.module, name)
        set_value: Any = step_class("set_value")  # it derives from this class
        value = f"to: {self.to}" if self.to else f"at_least: {self.at_least}"
        edits = [KeyEdit("set", "name", name), KeyEdit("set", "module", module), KeyEdit("become", "", "set_value")]
        edits += [KeyEdit("remove", key) for key in ("call", "position", "in", "follow", "from", "count", "file")]
        return Mend(
            set_value(name=name, to=self.to, at_least=self.at_least),
            edits=tuple(edits),
            words=f"make the step `set_value: {{module: {module}, name: {name}, {value}}}`",
            news=f"{name} is a constant of {module}",
            module=module,
        )

    def undo_edits(self, source: Source, value: ast.expr) -> list[Edit]:
        """Put `from` back, or else mark the value as unknown."""
        return [self._swap(source, value, self.from_ or Pattern(UNKNOWN))]

    def _swap(self, source: Source, value: ast.expr, new: Pattern) -> Edit:
        return swap_expression(source, value, expression_code(source, new, {}, source.indent_at(source.start(value))))

    def _describe(self, source: Source, value: ast.expr) -> str:
        return f"{self.name}={brief(source.segment(value))}"
