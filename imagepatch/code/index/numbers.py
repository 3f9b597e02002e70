"""The numbers that an expression may be, with named constants followed."""

import ast
import itertools
import math

from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.meanings import External, Instance, Meaning, Super, Unknown, Value
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.syntax.arithmetic import number_in
from imagepatch.code.syntax.walk import dotted_name

Numbers = list[float | None]  # None stands for a value that is not known, or is no number

_INFINITE = {"math.inf", "sys.maxsize", "numpy.inf", "threading.TIMEOUT_MAX"}
_MAX_STEPS = 200


class Constants(Resolver):
    """Knows what modules and classes hold. An instance's attribute may have been set to anything."""

    def __init__(self, index: Index, own: Code) -> None:
        super().__init__(index, own, everywhere=True)
        self._evaluated = 0

    def attribute(self, owner: Meaning, name: str) -> list[Meaning]:
        if isinstance(owner, Instance | Super):
            return [Unknown(f"{name} belongs to an instance")]
        return super().attribute(owner, name)

    def numbers(self, value: Value) -> Numbers:
        """Never empty."""
        self._evaluated += 1
        if self._evaluated > _MAX_STEPS:
            return [None]
        found: Numbers = []
        for meaning in self.meanings(value.code, value.node):
            if isinstance(meaning, Value):
                found += self._computed(meaning.code, meaning.node)
            elif isinstance(meaning, External) and meaning.name in _INFINITE:
                found.append(math.inf)
            else:
                found.append(None)
        return list(dict.fromkeys(found))

    def _computed(self, code: Code, node: ast.expr) -> Numbers:
        number = number_in(node)
        if number is not None:
            return [number]
        if isinstance(node, ast.BinOp):
            sides = itertools.product(self.numbers(Value(code, node.left)), self.numbers(Value(code, node.right)))
            return [number_in(ast.BinOp(ast.Constant(left), node.op, ast.Constant(right))) for left, right in sides]
        if isinstance(node, ast.BoolOp):
            return [number for part in node.values for number in self.numbers(Value(code, part))]
        if isinstance(node, ast.Call) and node.args:
            return self._result(code, node)
        return [None]

    def _result(self, code: Code, call: ast.Call) -> Numbers:
        callee = dotted_name(call.func) or ""
        if callee.endswith(("getenv", "environ.get")) and len(call.args) == 2:
            return [None, *self._converted(code, call.args[1])]
        if callee in ("int", "float") and len(call.args) == 1:
            numbers = self._converted(code, call.args[0])
            return [number if callee == "float" or (number or 0.0).is_integer() else None for number in numbers]
        if callee in ("min", "max") and not call.keywords:
            choices = [self.numbers(Value(code, argument)) for argument in call.args]
            known = [only for only, *others in choices if only is not None and not others]
            if len(known) == len(choices):
                return [min(known) if callee == "min" else max(known)]
        return [None]

    def _converted(self, code: Code, node: ast.expr) -> Numbers:
        """Like `numbers`, but a number may be written as a string."""
        if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
            return self.numbers(Value(code, node))
        try:
            return [float(node.value)]
        except ValueError:
            return [None]
