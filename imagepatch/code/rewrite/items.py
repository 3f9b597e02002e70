"""Items between commas: arguments, elements, a dict's entries and imported names."""

import ast
from collections.abc import Sequence
from typing import Any

from imagepatch.code.match.matcher import Captures, same
from imagepatch.code.match.metavariables import run_name
from imagepatch.code.match.pattern import Pattern, item_lists
from imagepatch.code.rewrite.commas import CommaList
from imagepatch.code.rewrite.item_runs import closing_bracket, opening_bracket
from imagepatch.code.syntax.extra_nodes import Entry
from imagepatch.code.syntax.parameters import parameters_in
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Function, position

Holder = ast.Call | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.ImportFrom


def items_of(holder: Holder) -> list[Any]:
    (items,) = item_lists(holder)
    return items


def comma_list_of(source: Source, holder: Holder | Function) -> CommaList | None:
    """A function's is that of its parameters. None for a bare tuple, and a call of nothing but a bare generator."""
    if isinstance(holder, Function):
        type_parameters = getattr(holder, "type_params", None)
        after_name = source.end(type_parameters[-1]) if type_parameters else source.offset(*position(holder))
        start = source.text.index("(", after_name)
        spans = [(source.start(node), source.end(default or node)) for node, default in parameters_in(holder)]
        return CommaList(source, start + 1, closing_bracket(source, start), spans)
    items = items_of(holder)
    extents = [(source.start(item), source.end(item)) for item in items]
    end = source.end(holder)
    if isinstance(holder, ast.ImportFrom) and source.text[end - 1] != ")":
        return CommaList(source, source.start(items[0]), end, extents)
    opening = _opening(source, holder)
    return None if opening is None else CommaList(source, opening + 1, end - 1, extents)


def _opening(source: Source, holder: Holder) -> int | None:
    start = source.start(holder)
    if isinstance(holder, ast.ImportFrom):
        return source.text.index("(", start)
    if isinstance(holder, ast.Call):
        items = items_of(holder)
        return opening_bracket(source, holder, items[0]) if items else source.text.index("(", source.end(holder.func))
    is_enclosed = source.text[start] in "([{" and closing_bracket(source, start) == source.end(holder) - 1
    return start if is_enclosed else None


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
    spelt_before = [item for holder in _displays(old) for item in items_of(holder)]
    for holder in _displays(new):
        items = items_of(holder)
        runs = [captures[name] for name in map(run_name, items) if name in captures]
        captured = [item for run in runs for item in run.items]
        for item in items:
            is_telling = bool(name_of(item)) or (isinstance(item, ast.Constant) and isinstance(item.value, str))
            if is_telling and not twin_of(item, spelt_before) and (twin := twin_of(item, captured)):
                return twin
    return None


def _displays(pattern: Pattern) -> list[Holder]:
    return [node for node in pattern.nodes() if isinstance(node, ast.List | ast.Set | ast.Dict)]
