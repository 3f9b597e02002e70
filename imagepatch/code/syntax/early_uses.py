"""Finds where a module's first statements read a name that none of them binds."""

import ast
from collections.abc import Sequence

from imagepatch.code.syntax.scopes import Names, Use, has_lazy_annotations
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Definition, dotted_name, first_part


def first_to_need(source: Source, statements: Sequence[ast.stmt], name: str) -> int | None:
    """The index of the first that reads it as it runs, by itself or through a call of what the others define."""
    if not statements or name not in source.text[: source.end(statements[-1])]:
        return None
    if name in Names(ast.Module(list(statements), []), enter=lambda _: False).module.bindings:
        return None
    lazy_annotations = has_lazy_annotations(source.tree)
    reads_later: dict[str, set[str]] = {}
    for index, statement in enumerate(statements):
        names = Names(ast.Module([statement], []))
        uses = [use for use in names.uses if _reads_a_global(use, names, lazy_annotations)]
        now = [use.node for use in uses if use.scope.runs_with is names.module]
        called = _callees(statement)
        reached = _reached({node.id for node in now if node.id in called}, reads_later)
        if name in reached or any(node.id == name for node in now):
            return index
        if isinstance(statement, Definition):
            reads_later[statement.name] = {use.node.id for use in uses}
    return None


def _reads_a_global(use: Use, names: Names, lazy_annotations: bool) -> bool:
    if use.typing_only or (use.annotation and lazy_annotations):
        return False
    return use.scope.owner_of(use.node.id) is names.module


def _callees(statement: ast.stmt) -> set[str]:
    callees = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return {first_part(dotted_name(node) or "") for node in (*callees, *getattr(statement, "decorator_list", ()))}


def _reached(called: set[str], reads_later: dict[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    todo = list(called)
    while todo:
        new = reads_later.get(todo.pop(), set()) - reached
        reached |= new
        todo += new
    return reached
