"""Classes and their instances: the order of bases, attributes, and where an instance comes from."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from imagepatch.code.index.code import Code
from imagepatch.code.index.meanings import (
    ClassObject,
    External,
    FunctionObject,
    Instance,
    Meaning,
    Missing,
    Super,
    Unknown,
    Value,
)
from imagepatch.code.index.sites import END, START, Site, reaching, targets_of
from imagepatch.code.syntax.walk import Function, ancestors, dotted_name, last_name, own_statements

Base = ClassObject | External | Unknown

# They add nothing that a subclass would call.
_EMPTY_BASES = {"builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol", "typing_extensions.Protocol"}
_PROPERTIES = {"property", "cached_property"}
_IMPLICIT_CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}
_MAX_ANCESTRY = 30


class NameResolver(Protocol):
    """All that `Classes` asks about the names in a class's code."""

    def meaning(self, code: Code, node: ast.expr) -> Meaning: ...

    def evaluate(self, code: Code, node: ast.expr) -> list[Meaning]: ...

    def attribute(self, owner: Meaning, name: str) -> list[Meaning]: ...

    def bound_at(self, code: Code, sites: Iterable[Site]) -> list[Meaning]: ...


class Classes:
    """The resolver's part for classes."""

    def __init__(self, resolver: NameResolver) -> None:
        self._resolver = resolver
        self._ordering: set[tuple[str, int]] = set()

    def mro(self, cls: ClassObject) -> list[Base]:
        """The class and its bases, in the order in which Python searches them."""
        if cls.key in self._ordering or len(self._ordering) > _MAX_ANCESTRY:
            return [Unknown(f"the bases of {cls.node.name} have no end")]
        self._ordering.add(cls.key)
        try:
            bases = [self._base(cls.code, node) for node in cls.node.bases]
            bases = [base for base in bases if not (isinstance(base, External) and base.name in _EMPTY_BASES)]
            lines: list[list[Base]] = [self.mro(base) if isinstance(base, ClassObject) else [base] for base in bases]
        finally:
            self._ordering.remove(cls.key)
        return [cls, *_merged([*lines, bases])]

    def _base(self, code: Code, node: ast.expr) -> Base:
        meaning = self._resolver.meaning(code, node.value if isinstance(node, ast.Subscript) else node)
        if isinstance(meaning, ClassObject | External):
            return meaning
        return Unknown(f"the base class {ast.unparse(node)} is not known")

    def attribute(self, owner: ClassObject | Instance | Super, name: str) -> list[Meaning]:
        if isinstance(owner, Super):
            return self._inherited(self.mro(owner.after)[1:], name, owner.receiver)
        if isinstance(owner, ClassObject):
            return self._inherited(self.mro(owner), name, owner)
        order = self.mro(owner.of)
        in_class = self._inherited(order, name, owner)
        assigned = [found for base in order if isinstance(base, ClassObject) for found in self._on_self(base, name)]
        if not assigned:
            return in_class
        return assigned + [found for found in in_class if not isinstance(found, Missing | External | Unknown)]

    def _inherited(self, order: Sequence[Base], name: str, receiver: ClassObject | Instance) -> list[Meaning]:
        for base in order:
            if not isinstance(base, ClassObject):
                return self._resolver.attribute(base, name)
            sites = reaching(base.code.sites(base.node).get(name, []))
            if sites:
                return [self._taken_from(receiver, found) for found in self._resolver.bound_at(base.code, sites)]
        return [External(f"builtins.object.{name}") if hasattr(object, name) else Missing(name)]

    def _taken_from(self, receiver: ClassObject | Instance, meaning: Meaning) -> Meaning:
        if not isinstance(meaning, FunctionObject) or meaning.receiver:
            return meaning
        decorators = set(map(last_name, meaning.node.decorator_list))
        if decorators & _PROPERTIES or "setter" in decorators:
            return Unknown(f"{meaning.node.name} is a property")
        return meaning._replace(receiver=receiver)

    def _on_self(self, cls: ClassObject, name: str) -> Iterator[Meaning]:
        """What the class's own code says of an instance's attribute."""
        lines = cls.code.source.lines_with(f".{name}")
        for member in own_statements(cls.node):
            if isinstance(member, ast.AnnAssign) and dotted_name(member.target) == name:
                yield from self._annotated(cls.code, member.annotation)
            if not isinstance(member, Function) or not member.args.args:
                continue
            if not any(member.lineno <= line <= (member.end_lineno or 0) for line in lines):
                continue
            wanted = f"{member.args.args[0].arg}.{name}"
            for statement in own_statements(member):
                for target in targets_of(statement):
                    if dotted_name(target) == wanted:
                        yield from self._resolver.bound_at(cls.code, [Site(target, statement, START, END)])

    def result_of(self, code: Code, call: ast.Call, callee: Meaning) -> list[Meaning]:
        if isinstance(callee, ClassObject):
            return [Instance(callee)]
        if isinstance(callee, External) and callee.name == "builtins.super":
            return self._super(code, call)
        if isinstance(callee, FunctionObject) and isinstance(callee.node, ast.FunctionDef) and callee.node.returns:
            return self._annotated(callee.code, callee.node.returns) or [Value(code, call)]
        return [Value(code, call)]

    def _super(self, code: Code, call: ast.Call) -> list[Meaning]:
        around = ancestors(code.tree, call)
        classes = [node for node in around if isinstance(node, ast.ClassDef)]
        if not classes:
            return [Unknown("super() stands outside a class")]
        own = ClassObject(code, classes[-1])
        after = self._resolver.meaning(code, call.args[0]) if call.args else own
        if not isinstance(after, ClassObject):
            return [Unknown("the class that super() starts from is not known")]
        methods = [node for node in around[around.index(own.node) :] if isinstance(node, Function)]
        if methods and is_class_method(methods[0]):
            return [Super(after, own)]
        return [Super(after, Instance(own, is_exact=False))]

    def parameter(self, code: Code, function: Function, parameter: ast.arg) -> list[Meaning]:
        """`self` and `cls` are known, and so is a parameter that is annotated with a class."""
        arguments = function.args
        positional = [*arguments.posonlyargs, *arguments.args]
        if positional and parameter is positional[0] and "staticmethod" not in map(last_name, function.decorator_list):
            scopes = [node for node in ancestors(code.tree, function) if isinstance(node, Function | ast.ClassDef)]
            if scopes and isinstance(scopes[-1], ast.ClassDef):
                cls = ClassObject(code, scopes[-1])
                return [cls if is_class_method(function) else Instance(cls, is_exact=False)]
        found: list[Meaning] = []
        if parameter.annotation and parameter not in (arguments.vararg, arguments.kwarg):
            found = self._annotated(code, parameter.annotation)
        return found or [Unknown(f"{parameter.arg} is a parameter")]

    def _annotated(self, code: Code, annotation: ast.expr) -> list[Meaning]:
        """An instance of the one class that an annotation names, or else nothing."""
        if isinstance(annotation, ast.Subscript) and last_name(annotation) == "Optional":
            return self._annotated(code, annotation.slice)
        if isinstance(annotation, ast.BinOp) and ast.unparse(annotation.right) == "None":
            return self._annotated(code, annotation.left)
        if isinstance(annotation, ast.Constant) and str(annotation.value).isidentifier():
            found = self._resolver.bound_at(code, reaching(code.globals.get(str(annotation.value), [])))
        elif dotted_name(annotation):
            found = self._resolver.evaluate(code, annotation)
        else:
            return []
        if len(found) == 1 and isinstance(found[0], ClassObject):
            return [Instance(found[0], is_exact=False)]
        return []

    def entered(self, code: Code, statement: ast.With | ast.AsyncWith, target: ast.AST) -> list[Meaning]:
        """What `with ... as` binds. That is known where `__enter__` returns `self`."""
        method = "__enter__" if isinstance(statement, ast.With) else "__aenter__"
        for item in statement.items:
            if item.optional_vars is not target:
                continue
            manager = self._resolver.meaning(code, item.context_expr)
            if isinstance(manager, Instance) and all(map(_returns_self, self.attribute(manager, method))):
                return [manager]
        return [Unknown("a `with` statement gives it")]


def is_class_method(function: Function) -> bool:
    return function.name in _IMPLICIT_CLASS_METHODS or "classmethod" in map(last_name, function.decorator_list)


def _returns_self(method: Meaning) -> bool:
    if not isinstance(method, FunctionObject) or not method.node.args.args:
        return False
    values = [statement.value for statement in own_statements(method.node) if isinstance(statement, ast.Return)]
    names = {dotted_name(value) if value else None for value in values}
    return names == {method.node.args.args[0].arg}


def _identity(base: Base) -> object:
    return base.key if isinstance(base, ClassObject) else base


def _merged(lines: list[list[Base]]) -> list[Base]:
    """The C3 merge."""
    order: list[Base] = []
    while any(lines):
        lines = [line for line in lines if line]
        in_tails = {_identity(base) for line in lines for base in line[1:]}
        heads = [line[0] for line in lines if _identity(line[0]) not in in_tails]
        if not heads:
            return [*order, Unknown("its bases have no consistent order")]
        order.append(heads[0])
        lines = [[base for base in line if _identity(base) != _identity(heads[0])] for line in lines]
    return order
