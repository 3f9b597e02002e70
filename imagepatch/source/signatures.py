"""What a function of the same package declares for a parameter."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from imagepatch.source.imports import origin_of
from imagepatch.source.walk import Function, ancestors, dotted_name, last_name


class Parameter(NamedTuple):
    position: int | None  # as the caller counts, so without `self`
    default: ast.expr | None


def defaults_of(function: Function) -> Iterator[tuple[str, ast.expr]]:
    arguments = function.args
    positional = zip(reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False)
    for parameter, value in [*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]:
        if value:
            yield parameter.arg, value


def declared_parameter(
    tree: ast.Module, call: ast.Call, name: str, package: str, read: Callable[[str, str], ast.Module | None]
) -> Parameter:
    """Knows the module's functions and classes, `self.method`, and what it imports by name. `read` gives a module
    that defines a name."""
    callee = dotted_name(call.func) or ""
    owner, _, last = callee.rpartition(".")
    body, bound = tree.body, False
    if owner in ("self", "cls"):
        classes = [node for node in ancestors(tree, call) if isinstance(node, ast.ClassDef)]
        body, bound, callee = classes[-1].body if classes else [], True, last
    if not owner and (origin := origin_of(tree, last, package)):
        other = read(*origin)
        body, callee = other.body if other else [], origin[1]
    node = next((s for s in reversed(body) if getattr(s, "name", None) == callee), None)
    if isinstance(node, ast.ClassDef):
        node, bound = next((s for s in node.body if getattr(s, "name", None) == "__init__"), None), True
    if not isinstance(node, Function):
        return Parameter(None, None)
    skipped = bound and "staticmethod" not in map(last_name, node.decorator_list)
    names = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)][skipped:]
    return Parameter(names.index(name) if name in names else None, dict(defaults_of(node)).get(name))
