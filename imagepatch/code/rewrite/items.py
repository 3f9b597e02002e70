"""Items between commas: arguments, elements, a dict's entries and imported names."""

import ast
from collections.abc import Sequence
from typing import Any

from imagepatch.code.match.matcher import Captures, same
from imagepatch.code.match.metavariables import run_name
from imagepatch.code.match.pattern import Pattern, item_lists
from imagepatch.code.rewrite.commas import CommaList, closing_bracket, next_parenthesis
from imagepatch.code.syntax.extra_nodes import Entry
from imagepatch.code.syntax.parameters import parameters_in
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Definition, Function, position

Container = ast.Call | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ImportFrom


def items_of(container: Container | ast.ClassDef) -> list[Any]:
    """A class's are its bases and keywords."""
    return item_lists(container)[0]


def comma_list_of(source: Source, container: Container | Definition | ast.Import) -> CommaList:
    """A function's is that of its parameters. A class must have brackets."""
    if isinstance(container, Function):
        extents = [(source.start(node), source.end(default or node)) for node, default in parameters_in(container)]
    else:
        items = container.names if isinstance(container, ast.Import) else items_of(container)
        extents = [(source.start(item), source.end(item)) for item in items]
    opening = _opening_bracket(source, container)
    if opening is None:
        start = source.start(container) if isinstance(container, ast.Tuple) else extents[0][0]
        return CommaList(source, start, source.end(container), extents)
    closing = closing_bracket(source, opening) if isinstance(container, Definition) else source.end(container) - 1
    return CommaList(source, opening + 1, closing, extents)


def is_bare(source: Source, container: ast.AST) -> bool:
    """Whether it is a tuple without brackets, or a call whose brackets are also those of a generator."""
    if isinstance(container, ast.Call):
        return bool(container.args) and source.end(container.args[0]) == source.end(container)
    return isinstance(container, ast.Tuple) and _opening_bracket(source, container) is None


def _opening_bracket(source: Source, container: Container | Definition | ast.Import) -> int | None:
    if isinstance(container, Definition):
        type_parameters = getattr(container, "type_params", None)
        after_name = source.end(type_parameters[-1]) if type_parameters else source.offset(*position(container))
        return next_parenthesis(source, after_name)
    if isinstance(container, ast.Call):
        return next_parenthesis(source, source.end(container.func))
    start, last = source.start(container), source.end(container) - 1
    if isinstance(container, ast.Import | ast.ImportFrom):
        return next_parenthesis(source, start) if source.text[last] == ")" else None
    if isinstance(container, ast.Tuple) and (source.text[start] != "(" or closing_bracket(source, start) != last):
        return None
    return start


def name_of(item: ast.AST) -> str:
    """That of an item which a list can have only once, and in any place. Empty for any other."""
    if isinstance(item, ast.keyword):
        return item.arg or ""
    if isinstance(item, Entry) and item.key:
        return ast.unparse(item.key)
    return bound_name(item) if isinstance(item, ast.alias) else ""


def twin_of(item: ast.AST, others: Sequence[Any]) -> Any | None:
    """The one with the same name, or else with the same code."""
    name = name_of(item)
    return next((other for other in others if (name_of(other) == name if name else same(item, other))), None)


def repeated_item(old: Pattern, new: Pattern, captures: Captures) -> Any | None:
    """An item that `new` spells out beside a run, though that run has captured its twin."""
    spelt_before = [item for container in _displays(old) for item in items_of(container)]
    for container in _displays(new):
        items = items_of(container)
        runs = [captures[name] for name in map(run_name, items) if name in captures]
        captured = [item for run in runs for item in run.items]
        for item in items:
            is_distinctive = bool(name_of(item)) or (isinstance(item, ast.Constant) and isinstance(item.value, str))
            if is_distinctive and not twin_of(item, spelt_before) and (twin := twin_of(item, captured)):
                return twin
    return None


def _displays(pattern: Pattern) -> list[Container]:
    return [node for node in pattern.nodes() if isinstance(node, ast.List | ast.Set | ast.Dict)]
