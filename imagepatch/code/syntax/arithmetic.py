"""Works out arithmetic on numbers, without running any code."""

import ast
import operator
from collections.abc import Callable
from typing import Any

_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: lambda left, right: left * 2**right,  # floats have no `<<`
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def number_in(node: ast.AST | None) -> float | None:
    """The value of a number, or of arithmetic on numbers such as `5 * 60`."""
    try:
        return _evaluate(node)
    except (TypeError, ArithmeticError):
        return None


def _evaluate(node: ast.AST | None) -> float:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float) and not isinstance(node.value, bool):
        return float(node.value)
    if isinstance(node, ast.UnaryOp) and type(node.op) in _ARITHMETIC:
        operation = _ARITHMETIC[type(node.op)]
        return float(operation(_evaluate(node.operand)))
    if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
        operation = _ARITHMETIC[type(node.op)]
        return float(operation(_evaluate(node.left), _evaluate(node.right)))
    raise TypeError("not arithmetic on numbers")
