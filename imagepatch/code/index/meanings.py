"""What a name or an expression can stand for."""

import ast
from typing import NamedTuple

from imagepatch.code.index.code import Code
from imagepatch.code.syntax.walk import Function


class ModuleObject(NamedTuple):
    """A module that exists. `Resolver.module` gives its code."""

    name: str


class ClassObject(NamedTuple):
    code: Code
    node: ast.ClassDef

    @property
    def key(self) -> tuple[str, int]:
        """The same for each parse of the module."""
        return self.code.name, self.node.lineno


class Instance(NamedTuple):
    """If it is not exact, as for `self` or by an annotation, its class may be a subclass."""

    of: ClassObject
    is_exact: bool = True


class FunctionObject(NamedTuple):
    """A `def`, with no regard to its decorators. A method has the class or instance that it was taken from."""

    code: Code
    node: Function
    receiver: ClassObject | Instance | None = None


class Value(NamedTuple):
    """An expression that is followed no further: a constant, a display, a lambda, a sum, most calls."""

    code: Code
    node: ast.expr


class Super(NamedTuple):
    """What `super()` gives in a method of `after`."""

    after: ClassObject
    receiver: ClassObject | Instance


class External(NamedTuple):
    """Something outside the package, by its dotted name, such as `os.path.join` or `builtins.map`."""

    name: str


class Missing(NamedTuple):
    """The package has no such module, or the module or class no such name, as far as its source shows."""

    name: str


class Unknown(NamedTuple):
    why: str


Meaning = ModuleObject | ClassObject | Instance | FunctionObject | Value | Super | External | Missing | Unknown
