"""Proposes steps for an edit to a call's arguments, a display's items or an import's names."""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any

from imagepatch.authoring.derive.as_patterns import ANY_RUN, Written, expression_of, looser_calls
from imagepatch.code.align.sequences import differences
from imagepatch.code.match.matcher import same
from imagepatch.code.rewrite.items import Container, items_of, name_of
from imagepatch.code.rewrite.layout import moved
from imagepatch.code.syntax.extra_nodes import Entry
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import dotted_name

_Valued = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return | ast.Await
_BRACKETS = {ast.List: ("[", "]"), ast.Tuple: ("(", ")"), ast.Set: ("{", "}"), ast.Dict: ("{", "}")}


def pair_items(old: Container, new: Container) -> list[tuple[Any, Any]] | None:
    """None if an item has come or gone."""
    ours, theirs = items_of(old), items_of(new)
    if list(map(name_of, ours)) != list(map(name_of, theirs)):
        return None
    return list(zip(ours, theirs, strict=True))


def _first_change(old: Container, new: Container) -> tuple[range, list[Any]] | None:
    """Some of the old items, and those that take their place."""
    ours, theirs = ([name_of(item) or ast.dump(item) for item in items_of(container)] for container in (old, new))
    runs = differences(ours, theirs)
    return (runs[0].old, items_of(new)[runs[0].new.start : runs[0].new.stop]) if runs else None


def added_items(around: Sequence[Any], new: Container, source: Source) -> Iterator[Written]:
    """`around` leads from the statement down to the old list."""
    old = around[-1]
    change = _first_change(old, new)
    if not change or change[0]:
        return
    index, added = change[0].start, change[1]
    ours = items_of(old)
    has_neighbour = index > 0 and (index < len(ours) or isinstance(old, ast.ImportFrom))
    after = {"after": _loosely(ours[index - 1])} if has_neighbour else {}
    code = ",\n".join(_text_of(source, item) for item in added)
    for target in _targets(around, index):
        yield {"add_item": {"to": target, **after, "code": code}}
    # This comes last, since it would overwrite a value that upstream adds later.
    callee = dotted_name(old.func) if isinstance(old, ast.Call) else None
    if callee and index == len(ours) and len(added) == 1 and name_of(added[0]):
        yield {"set_argument": {"call": callee, "name": name_of(added[0]), "to": expression_of(source, added[0].value)}}


def _text_of(source: Source, item: Any) -> str:
    """An entry's own span lacks its stars, and the parentheses at its ends."""
    if isinstance(item, Entry):
        start = f"{expression_of(source, item.key)}: " if item.key else "**"
        return start + expression_of(source, item.value)
    return moved(source, source.start(item), source.end(item), [item], indent="")


def _loosely(item: Any, metavariable: str = "$_") -> str:
    """A named item with any value."""
    if isinstance(item, ast.keyword) and item.arg:
        return f"{item.arg}={metavariable}"
    if isinstance(item, Entry):
        return f"{ast.unparse(item.key)}: {metavariable}" if item.key else f"**{ast.unparse(item.value)}"
    return ast.unparse(item)


def _targets(around: Sequence[Any], index: int) -> Iterator[str]:
    """Patterns for the list, from the one that says least. The last ones name an item above `index`."""
    container = around[-1]
    if isinstance(container, ast.ImportFrom):
        start = f"from {'.' * container.level}{container.module or ''} import"
        yield from (f"{start} {ANY_RUN}", f"{start} {ast.unparse(container.names[0])}, {ANY_RUN}")
        return
    items = items_of(container)
    loose = [ast.unparse(call) for call in looser_calls(container)] or [_enclosed(container, [ANY_RUN])]
    if isinstance(container, ast.Call):
        yield from loose
    if all(isinstance(node, _Valued) for node in around[:-1]):
        yield from (ast.unparse(_with_value(around, ast.Name(pattern))) for pattern in loose)
    for spelling in (_loosely, _spelt):
        for item in reversed(items[:index]):
            yield _enclosed(container, [ANY_RUN, spelling(item), ANY_RUN])


def _spelt(item: Any) -> str:
    return _loosely(item, ast.unparse(item.value)) if isinstance(item, Entry) else ast.unparse(item)


def _with_value(around: Sequence[Any], value: ast.expr) -> Any:
    made: Any = value
    for node in reversed(around[:-1]):
        container = copy.copy(node)
        container.value, made = made, container
    return made


def _enclosed(container: Container, items: Sequence[str]) -> str:
    listed = ", ".join(items)
    if isinstance(container, ast.Call):
        return f"{ast.unparse(ast.Call(container.func, [], []))[:-1]}{listed})"
    opening, closing = _BRACKETS[type(container)]
    comma = "," if isinstance(container, ast.Tuple) and len(items) == 1 else ""
    return f"{opening}{listed}{comma}{closing}"


def item_windows(old: Container, new: Container, source: Source) -> Iterator[Written]:
    """Replaces some items. Their neighbours are spelt out, so that the result shows where they stood."""
    ours, theirs = items_of(old), items_of(new)
    change = _first_change(old, new)
    if change is None:
        edited = [index for index, pair in enumerate(zip(ours, theirs, strict=True)) if not same(*pair)]
        change = (range(edited[0], edited[0] + 1), [theirs[edited[0]]]) if edited else None
    if change is None or isinstance(old, ast.ImportFrom):
        return
    span, added = change
    head, tail = [], []
    if span.start > 0:
        head = ["$$$BEFORE", _loosely(ours[span.start - 1], "$ABOVE")]
    if span.stop < len(ours):
        tail = [_loosely(ours[span.stop], "$BELOW"), "$$$AFTER"]
    before = [_spelt(item) for item in ours[span.start : span.stop]]
    after = [_text_of(source, item) for item in added]
    yield {"replace": {"find": _enclosed(old, [*head, *before, *tail]), "with": _enclosed(old, [*head, *after, *tail])}}
