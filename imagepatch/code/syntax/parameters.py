"""A function's parameters, each with its default."""

import ast
from typing import NamedTuple

from imagepatch.code.syntax.walk import Function, position


class Parameter(NamedTuple):
    node: ast.arg
    default: ast.expr | None

    @property
    def name(self) -> str:
        return self.node.arg


def parameters_in(function: Function) -> list[Parameter]:
    """In source order."""
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
    pairs = [*zip(positional, defaults, strict=True), *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]
    pairs += [(starred, None) for starred in (arguments.vararg, arguments.kwarg) if starred]
    return sorted((Parameter(*pair) for pair in pairs), key=lambda parameter: position(parameter.node))
