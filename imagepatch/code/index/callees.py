"""Follows a call to its callee, and says how that takes one argument."""

import ast
from collections.abc import Sequence

from imagepatch.code.index import fields
from imagepatch.code.index.classes import Base, is_class_method
from imagepatch.code.index.code import Code
from imagepatch.code.index.decorators import keeps_signature
from imagepatch.code.index.meanings import (
    ClassObject,
    External,
    FunctionObject,
    Instance,
    Meaning,
    Super,
    Unknown,
    Value,
)
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.index.signatures import (
    Parameter,
    countable,
    declared_parameter,
    lacking,
    passed_by_name,
    positional_names,
)
from imagepatch.code.syntax.walk import Function, dotted_name, last_name

_MAX_CALLEES = 50  # for one call, with all that its arguments are handed on to
_READERS = {"get", "pop", "setdefault"}


class Callees:
    """Answers for the argument `name`. Each answer has an entry for everything that the callee may be."""

    def __init__(self, resolver: Resolver, name: str) -> None:
        self._resolver = resolver
        self._name = name
        self._followed = 0

    def of_call(self, code: Code, call: ast.Call) -> list[Parameter]:
        callee = call.func
        if isinstance(callee, ast.Attribute) and callee.attr == "__init__":
            owner = self._resolver.meaning(code, callee.value)
            if isinstance(owner, ClassObject):
                return self._constructor(self._resolver.classes.mro(owner))
            if isinstance(owner, Super) and (bases := self._resolver.classes.mro(owner.after)[1:]):
                return _after(1, self._constructor(bases))
        return self._of_expression(code, callee)

    def _of_expression(self, code: Code, callee: ast.expr) -> list[Parameter]:
        return [found for meaning in self._resolver.meanings(code, callee) for found in self.of_meaning(meaning)]

    def of_meaning(self, callee: Meaning) -> list[Parameter]:
        self._followed += 1
        if self._followed > _MAX_CALLEES:
            return [_unknown("it leads through too many functions")]
        if isinstance(callee, FunctionObject):
            return _after(_given_to(callee), self._function(callee.code, callee.node, callee.node.name))
        if isinstance(callee, ClassObject):
            return _after(1, self._constructor(self._resolver.classes.mro(callee)))
        if isinstance(callee, Instance):
            return [
                found for method in self._resolver.attribute(callee, "__call__") for found in self.of_meaning(method)
            ]
        if isinstance(callee, Value):
            return self._value(callee.code, callee.node)
        if isinstance(callee, External):
            return [_unknown(f"the source of {callee.name} is not here")]
        return [_unknown(callee.why if isinstance(callee, Unknown) else "its definition was not found")]

    def _value(self, code: Code, node: ast.expr) -> list[Parameter]:
        if isinstance(node, ast.Constant):
            return []  # a placeholder such as None, which is never called
        if isinstance(node, ast.Lambda):
            return self._function(code, node, "the lambda")
        if not isinstance(node, ast.Call) or last_name(node.func) != "partial" or not node.args:
            return [_unknown("it is made at run time")]
        if countable(node) != node.args or any(keyword.arg is None for keyword in node.keywords):
            return [_unknown("it is given starred arguments in advance")]
        found = _after(len(node.args) - 1, self._of_expression(code, node.args[0]))
        if preset := passed_by_name(node, self._name):
            return [parameter._replace(default=Value(code, preset), position=None) for parameter in found]
        return found

    def _function(self, code: Code, function: Function | ast.Lambda, label: str) -> list[Parameter]:
        found = [declared_parameter(code, function, self._name, label)]
        if found[0].kind == "collected":
            found = self._collected(code, function, found[0])
        if isinstance(function, Function) and not keeps_signature(self._resolver, code, function):
            return _unsure(found)
        return found

    def _collected(self, code: Code, function: Function | ast.Lambda, collected: Parameter) -> list[Parameter]:
        """What the function does with its `**kwargs`."""
        assert function.args.kwarg
        kwargs = function.args.kwarg.arg
        nodes = list(ast.walk(function))
        uses = sum(isinstance(node, ast.Name) and node.id == kwargs for node in nodes)
        if not uses:
            return [collected._replace(kind="ignored")]
        handed_on = []
        for call in nodes:
            if not isinstance(call, ast.Call):
                continue
            key = _key_read_by(call, kwargs)
            if key == self._name:
                default = Value(code, call.args[1]) if len(call.args) > 1 else None
                return [Parameter("named", collected.callee, default=default)]
            if key:
                uses -= 1
            if any(keyword.arg is None and dotted_name(keyword.value) == kwargs for keyword in call.keywords):
                handed_on.append(call)
        if not uses:
            return [collected._replace(kind="ignored")]
        if len(handed_on) != uses:
            return [collected]
        return [self._through(function, call, inner) for call in handed_on for inner in self.of_call(code, call)]

    def _through(self, function: Function | ast.Lambda, call: ast.Call, inner: Parameter) -> Parameter:
        """As the caller of `function` sees a parameter of the `call` that its `**kwargs` go to."""
        if passed_by_name(call, self._name):
            return Parameter("refused", inner.callee, note=f"it is passed to {inner.callee} already")
        vararg = function.args.vararg
        if inner.kind == "unknown":
            return inner._replace(kind="collected", takes_more=bool(vararg))
        inner = inner.after(len(countable(call)))
        rest = [ast.unparse(argument) for argument in call.args[len(countable(call)) :]]
        if inner.position is not None and vararg and rest == [f"*{vararg.arg}"]:
            return inner._replace(position=len(positional_names(function)) + inner.position)
        return inner._replace(position=None, takes_more=bool(vararg and rest) and inner.kind != "named")

    def _constructor(self, order: Sequence[Base]) -> list[Parameter]:
        """Positions count `self`."""
        found = self._initialiser(order)
        default = fields.annotated_default(order, self._name)
        for index, parameter in enumerate(found):
            if parameter.kind in ("collected", "unknown"):
                found[index] = parameter._replace(default=default)
        return found if all(map(self._is_made_plainly, order)) else _unsure(found)

    def _initialiser(self, order: Sequence[Base]) -> list[Parameter]:
        for method in ("__init__", "__new__"):
            for base in order:
                if not isinstance(base, ClassObject):
                    return [_unknown("it has a base class whose source is not here")]
                if found := self._own_initialiser(base, method):
                    return found
        first = order[0]
        return [lacking(first.node.name if isinstance(first, ClassObject) else "it", [])]

    def _own_initialiser(self, cls: ClassObject, method: str) -> list[Parameter]:
        found = []
        for meaning in self._resolver.bound_at(cls.code, cls.code.sites(cls.node).get(method, [])):
            if isinstance(meaning, FunctionObject):
                found += self._function(meaning.code, meaning.node, cls.node.name)
            else:
                found.append(_unknown(f"its {method} is made at run time"))
        decorator = fields.dataclass_decorator(self._resolver, cls)
        has_fields = fields.is_named_tuple(cls) or (decorator and fields.option(decorator, "init", True))
        if has_fields and not found:
            return [fields.field_parameter(self._resolver, cls, self._name)]
        return found

    def _is_made_plainly(self, base: Base) -> bool:
        if not isinstance(base, ClassObject):
            return True
        if any(keyword.arg == "metaclass" and last_name(keyword.value) != "ABCMeta" for keyword in base.node.keywords):
            return False
        is_dataclass = len(base.node.decorator_list) == 1 and fields.dataclass_decorator(self._resolver, base)
        return bool(is_dataclass) or keeps_signature(self._resolver, base.code, base.node)


def _given_to(function: FunctionObject) -> int:
    """How many arguments Python passes by itself."""
    if function.receiver is None or "staticmethod" in map(last_name, function.node.decorator_list):
        return 0
    is_bound = isinstance(function.receiver, Instance) or is_class_method(function.node)
    return 1 if is_bound and function.node.name != "__new__" else 0


def _key_read_by(call: ast.Call, kwargs: str) -> object:
    """`a` for `kwargs.get("a")`."""
    owner, _, method = (dotted_name(call.func) or "").partition(".")
    if owner == kwargs and method in _READERS and call.args and isinstance(call.args[0], ast.Constant):
        return call.args[0].value
    return None


def _after(given: int, parameters: list[Parameter]) -> list[Parameter]:
    return [parameter.after(given) for parameter in parameters]


def _unsure(parameters: list[Parameter]) -> list[Parameter]:
    return [parameter._replace(is_sure=False) for parameter in parameters]


def _unknown(why: str) -> Parameter:
    return Parameter("unknown", "the callee", note=why, takes_more=True)
