"""Finds where a module's first statements read a name that none of them binds."""

import ast
import functools
from collections.abc import Iterator

from imagepatch.code.syntax.scopes import Names, Use, has_lazy_annotations
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Definition, dotted_name, first_part


class EarlyUses:
    """It reads each statement once, and a function's body only if a statement calls it."""

    def __init__(self, source: Source) -> None:
        self._statements = source.tree.body
        self._lazy_annotations = has_lazy_annotations(source.tree)
        self._count_read = 0
        self._first_needs: dict[str, int] = {}
        self._first_bindings: dict[str, int] = {}
        self._definitions: dict[str, Definition] = {}
        self._reads_of = functools.cache(self._all_reads)

    def first_to_need(self, name: str, count: int) -> int | None:
        """Among the first `count`, the index of the first that reads it as it runs, by itself or through a call."""
        while self._count_read < count:
            self._read(self._count_read)
            self._count_read += 1
        first = self._first_needs.get(name, count)
        is_bound = self._first_bindings.get(name, count) < count
        return first if first < count and not is_bound else None

    def _read(self, index: int) -> None:
        statement = self._statements[index]
        names = Names(ast.Module([statement], []), enter=lambda _: False)
        now = {use.node.id for use in self._global_uses(names) if use.scope.runs_with is names.module}
        defined = now.intersection(self._definitions)
        reached = self._reached(defined & _callees(statement)) if defined else set()
        for name in now | reached:
            self._first_needs.setdefault(name, index)
        for name in names.module.bindings:
            self._first_bindings.setdefault(name, index)
        if isinstance(statement, Definition):
            self._definitions[statement.name] = statement

    def _reached(self, called: set[str]) -> set[str]:
        reached: set[str] = set()
        todo = list(called)
        while todo:
            definition = self._definitions.get(todo.pop())
            new = self._reads_of(definition) - reached if definition else set()
            reached |= new
            todo += new
        return reached

    def _all_reads(self, definition: Definition) -> set[str]:
        return {use.node.id for use in self._global_uses(Names(ast.Module([definition], [])))}

    def _global_uses(self, names: Names) -> Iterator[Use]:
        for use in names.uses:
            is_evaluated = not use.typing_only and not (use.annotation and self._lazy_annotations)
            if is_evaluated and use.scope.owner_of(use.node.id) is names.module:
                yield use


def _callees(statement: ast.stmt) -> set[str]:
    callees = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return {first_part(dotted_name(node) or "") for node in (*callees, *getattr(statement, "decorator_list", ()))}
