"""The rules that `set_argument` and `set_value` share: `from`, `to` and `at_least`."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from imagepatch.core.drift import Drift
from imagepatch.core.fields import NAME, Invalid, key
from imagepatch.source.match import same
from imagepatch.source.parentheses import swap_expression
from imagepatch.source.pattern import UNKNOWN, Pattern
from imagepatch.source.template import expression_code
from imagepatch.source.text import Edit, Source, brief
from imagepatch.steps.base import PythonStep
from imagepatch.steps.files.python_fields import VALUE

_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: lambda left, right: left * 2**right,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def number_in(node: ast.AST | None) -> float | None:
    """The value of a number, or of arithmetic on numbers such as `5 * 60`."""
    try:
        if isinstance(node, ast.Constant):
            return (
                float(node.value) if isinstance(node.value, int | float) and not isinstance(node.value, bool) else None
            )
        if isinstance(node, ast.UnaryOp):
            return float(_ARITHMETIC[type(node.op)](number_in(node.operand)))
        if isinstance(node, ast.BinOp):
            return float(_ARITHMETIC[type(node.op)](number_in(node.left), number_in(node.right)))
    except (KeyError, TypeError, ArithmeticError):
        pass
    return None


@dataclass(frozen=True, kw_only=True)
class NewValue(PythonStep):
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

    def is_enough(self, value: ast.expr | None) -> bool:
        floor, number = number_in(self.at_least.expression if self.at_least else None), number_in(value)
        return floor is not None and number is not None and number >= floor

    def edits_for(self, source: Source, value: ast.expr) -> list[Edit]:
        """Nothing if the value is right already."""
        if same(self.wanted.expression, value) or self.is_enough(value):
            return []
        if self.from_ and not same(value, self.from_.expression):
            fix = f"if that should change too, set `from: {brief(source.segment(value))}`"
            raise Drift(
                f"{self.name} to be {self.from_}",
                self._describe(source, value),
                line=value.lineno,
                fix=fix,
                key="from",
                guess=brief(source.segment(value), 1000),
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
        return [self._swap(source, value, self.wanted)]

    def undo_edits(self, source: Source, value: ast.expr) -> list[Edit]:
        return [self._swap(source, value, self.from_ or Pattern(UNKNOWN))]

    def _swap(self, source: Source, value: ast.expr, new: Pattern) -> Edit:
        return swap_expression(source, value, expression_code(source, new, {}, source.start(value)))

    def _describe(self, source: Source, value: ast.expr) -> str:
        return f"{self.name}={brief(source.segment(value))}"
