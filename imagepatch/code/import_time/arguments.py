"""What a call hands over, and which parameter gets each piece."""

import ast
from collections.abc import Hashable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from imagepatch.code.import_time.constants import CHANGEABLE, UNDECIDED, UNKNOWN, Evaluate
from imagepatch.code.index.meanings import ClassObject, FunctionObject, Instance, Meaning, Unknown, Value
from imagepatch.code.syntax.walk import end_position, position

Parameters = dict[str, list[Meaning]]


class Arguments(NamedTuple):
    positional: tuple[list[Meaning], ...] = ()
    named: Mapping[str, list[Meaning]] = MappingProxyType({})
    has_more: bool = False  # through `*` or `**`

    def get(self, index: int, name: str = "") -> list[Meaning]:
        if index < len(self.positional):
            return self.positional[index]
        return self.named.get(name, [])

    def after(self, *first: Meaning) -> "Arguments":
        return self._replace(positional=(*([meaning] for meaning in first), *self.positional))


ANY_ARGUMENTS = Arguments(has_more=True)


class Invocation(NamedTuple):
    """A call, after it is settled what is called."""

    callee: Meaning
    arguments: Arguments = Arguments()


def arguments_of(call: ast.Call, evaluate: Evaluate) -> Arguments:
    positional = []
    for argument in call.args:
        if isinstance(argument, ast.Starred):
            break
        positional.append(evaluate(argument))
    named = {keyword.arg: evaluate(keyword.value) for keyword in call.keywords if keyword.arg}
    has_more = len(positional) + len(named) < len(call.args) + len(call.keywords)
    return Arguments(tuple(positional), named, has_more)


def parameters_for(signature: ast.arguments, arguments: Arguments, evaluate: Evaluate) -> Parameters:
    """`evaluate` is for the default values."""
    ordered = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    defaults: dict[str, ast.expr | None] = dict(zip(reversed(ordered), reversed(signature.defaults), strict=False))
    defaults.update(zip([parameter.arg for parameter in signature.kwonlyargs], signature.kw_defaults, strict=True))
    given = {**arguments.named, **dict(zip(ordered, arguments.positional, strict=False))}
    parameters = {}
    for name in [*ordered, *(parameter.arg for parameter in signature.kwonlyargs)]:
        default = defaults.get(name)
        if name in given:
            parameters[name] = given[name]
        elif default:
            parameters[name] = evaluate(default) + ([UNKNOWN] if arguments.has_more else [])
    if signature.vararg:
        parameters[f"*{signature.vararg.arg}"] = [
            item for rest in arguments.positional[len(ordered) :] for item in rest
        ]
    return parameters


def without_constants(parameters: Parameters) -> Parameters:
    """What can be called stays, so that no callback is lost."""
    return {name: [*filter(_may_be_called, meanings), UNKNOWN] for name, meanings in parameters.items()}


def _may_be_called(meaning: Meaning) -> bool:
    if isinstance(meaning, Value):
        return isinstance(meaning.node, ast.Lambda)
    return not isinstance(meaning, Unknown)


def identity(meaning: Meaning) -> Hashable:
    """The same for each parse of the module, and it holds no syntax tree."""
    if isinstance(meaning, Instance):
        return "instance", meaning.of.key
    if isinstance(meaning, ClassObject):
        return meaning.key
    if isinstance(meaning, FunctionObject):
        return meaning.code.name, position(meaning.node), meaning.receiver and identity(meaning.receiver)
    if isinstance(meaning, Unknown) and meaning not in (CHANGEABLE, UNDECIDED):
        return None
    if not isinstance(meaning, Value):
        return repr(meaning)
    if isinstance(meaning.node, ast.Constant):
        return "constant", meaning.node.value
    return meaning.code.name, position(meaning.node), end_position(meaning.node)
