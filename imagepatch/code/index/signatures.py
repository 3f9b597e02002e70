"""What a function's own text declares for a parameter."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from imagepatch.code.index.code import Code
from imagepatch.code.index.meanings import Value
from imagepatch.code.syntax.walk import Function

Kind = Literal[
    "named",  # it can be passed by its name
    "positional",  # only by its position
    "collected",  # `**kwargs` takes it, and what becomes of it is not known
    "ignored",  # `**kwargs` takes it, and nothing reads that
    "refused",  # passing it is a TypeError
    "unknown",  # the callee's signature could not be read
]


class Parameter(NamedTuple):
    """How one callee takes one argument."""

    kind: Kind
    callee: str  # for messages
    position: int | None = None  # as the caller counts, so without `self`
    default: Value | None = None
    note: str = ""  # why it is refused or unknown
    is_sure: bool = True  # a decorator or a metaclass may change all this
    takes_more: bool = False  # it has `*args`, which might hold the argument

    def after(self, given: int) -> "Parameter":
        """For a caller on whose behalf the first arguments are passed, as `self` is."""
        if self.position is None:
            return self
        if self.position < given:
            return Parameter("refused", self.callee, note=f"{self.callee} gets it by position already")
        return self._replace(position=self.position - given)


def defaults_of(function: Function | ast.Lambda) -> Iterator[tuple[str, ast.expr]]:
    arguments = function.args
    positional = zip(reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False)
    for parameter, value in [*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]:
        if value:
            yield parameter.arg, value


def positional_names(function: Function | ast.Lambda) -> list[str]:
    return [parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)]


def declared_parameter(code: Code, function: Function | ast.Lambda, name: str, callee: str) -> Parameter:
    """Its position counts `self`."""
    arguments = function.args
    positional = positional_names(function)
    keyword_only = [parameter.arg for parameter in arguments.kwonlyargs]
    value = dict(defaults_of(function)).get(name)
    default = Value(code, value) if value else None
    if name in positional:
        position = positional.index(name)
        kind: Kind = "positional" if position < len(arguments.posonlyargs) else "named"
        return Parameter(kind, callee, position, default)
    if name in keyword_only:
        return Parameter("named", callee, default=default)
    if arguments.kwarg:
        return Parameter("collected", callee, takes_more=bool(arguments.vararg))
    return lacking(callee, [*positional, *keyword_only])._replace(takes_more=bool(arguments.vararg))


def lacking(callee: str, names: list[str]) -> Parameter:
    taken = ", ".join(name for name in names if name not in ("self", "cls"))
    return Parameter("refused", callee, note=f"{callee} takes only {taken}" if taken else f"{callee} takes no keyword")


def passed_by_name(call: ast.Call, name: str) -> ast.expr | None:
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def countable(call: ast.Call) -> list[ast.expr]:
    """The positional arguments ahead of the first `*`, past which positions can't be counted."""
    for index, argument in enumerate(call.args):
        if isinstance(argument, ast.Starred):
            return call.args[:index]
    return call.args


def binds(method: Function, call: ast.Call) -> bool:
    """Whether a method takes the arguments of a call on its object. True if in doubt."""
    keywords = [keyword.arg for keyword in call.keywords]
    if method.decorator_list or None in keywords or countable(call) != call.args:
        return True
    arguments, positional = method.args, positional_names(method)[1:]
    names = [*positional, *(each.arg for each in arguments.kwonlyargs)]
    if len(call.args) > len(positional) and not arguments.vararg:
        return False
    filled = positional[: len(call.args)]
    if any(name in filled or (name not in names and not arguments.kwarg) for name in keywords):
        return False
    return set(names) <= {*filled, *keywords, *dict(defaults_of(method))}
