"""Walks code, and knows at each node which failures the code around it is ready for."""

import ast
import bisect
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from imagepatch.code.syntax.scopes import has_lazy_annotations
from imagepatch.code.syntax.walk import Function, first_line, last_line, last_name, own_statements

_CATCH_ALL = {"Exception", "BaseException"}


class Visit(NamedTuple):
    node: Any
    caught: frozenset[str] = frozenset()  # the exceptions that the code around it gets over
    is_local: bool = False  # it is in a function's own scope

    def survives(self, error: str) -> bool:
        return not self.caught.isdisjoint({error, *_CATCH_ALL})


def running_nodes(tree: ast.Module, lines: Sequence[int]) -> Iterator[Visit]:
    """The nodes of the statements on the sorted lines, but not those that only a type checker sees."""
    lazy_annotations = has_lazy_annotations(tree)
    todo = [Visit(tree)]
    while todo:
        visit = todo.pop()
        yield visit
        is_local = visit.is_local or isinstance(visit.node, Function)
        is_local = is_local and not isinstance(visit.node, ast.ClassDef)
        skips_annotations = lazy_annotations or (is_local and isinstance(visit.node, ast.AnnAssign))
        for child in reversed(_running_children(visit.node, skips_annotations)):
            if not isinstance(child, ast.stmt) or _touches(child, lines):
                todo.append(Visit(child, _caught_in(child, visit), is_local))


def _touches(statement: ast.stmt, lines: Sequence[int]) -> bool:
    index = bisect.bisect_left(lines, first_line(statement))
    return index < len(lines) and lines[index] <= last_line(statement)


def _running_children(node: ast.AST, lazy_annotations: bool) -> list[ast.AST]:
    if isinstance(node, ast.If) and _is_never_true(node.test):
        return [*node.orelse]
    children = list(ast.iter_child_nodes(node))
    if lazy_annotations and isinstance(node, ast.arg | ast.AnnAssign):
        return [child for child in children if child is not node.annotation]
    if lazy_annotations and isinstance(node, Function):
        return [child for child in children if child is not node.returns]
    return children


def _is_never_true(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return any(map(_is_never_true, test.values))
    if isinstance(test, ast.Constant):
        return not test.value
    return isinstance(test, ast.Name | ast.Attribute) and last_name(test) == "TYPE_CHECKING"


def _caught_in(child: ast.AST, parent: Visit) -> frozenset[str]:
    node = parent.node
    if not isinstance(child, ast.stmt):
        return parent.caught
    if isinstance(node, Function):
        return frozenset()  # it runs later
    if hasattr(node, "handlers") and child in node.body:
        return parent.caught.union(*map(_handled_by, node.handlers))
    if isinstance(node, ast.With):
        return parent.caught.union(*[_suppressed_by(item.context_expr) for item in node.items])
    return parent.caught


def _handled_by(handler: ast.ExceptHandler) -> set[str]:
    """A handler that always raises only rewords the failure."""
    if isinstance(handler.body[-1], ast.Raise) and not _may_leave_early(handler):
        return set()
    if handler.type is None:
        return {"BaseException"}
    return _errors(handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type])


def _may_leave_early(handler: ast.ExceptHandler) -> bool:
    return any(isinstance(statement, ast.Return | ast.Continue | ast.Break) for statement in own_statements(handler))


def _suppressed_by(manager: ast.expr) -> set[str]:
    if isinstance(manager, ast.Call) and last_name(manager) in ("suppress", "raises", "assertRaises"):
        return _errors(manager.args)
    return set()


def _errors(nodes: Sequence[ast.expr]) -> set[str]:
    names = set(map(last_name, nodes))
    if "ImportError" in names:
        names.add("ModuleNotFoundError")
    return names
