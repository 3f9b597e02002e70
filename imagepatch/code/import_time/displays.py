"""What comes out of a tuple, a list or a dict that is written out in the code."""

import ast
from collections.abc import Iterator, Sequence

from imagepatch.code.import_time.constants import CHANGEABLE, UNDECIDED, UNKNOWN, literals_of
from imagepatch.code.index.meanings import Meaning, Unknown, Value
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.syntax.walk import last_name

_SAME_ITEMS = {"frozenset", "iter", "list", "reversed", "set", "sorted", "tuple"}


def items_of(resolver: Resolver, collections: Sequence[Meaning]) -> list[Meaning]:
    """What a loop over one of the collections may get."""
    found: list[Meaning] = []
    for collection in collections:
        if isinstance(collection, Value):
            found += _items(resolver, collection)
        else:
            found.append(CHANGEABLE if collection is CHANGEABLE else UNKNOWN)
    return found


def _items(resolver: Resolver, collection: Value) -> Iterator[Meaning]:
    code, node = collection
    if isinstance(node, ast.Tuple | ast.List | ast.Set | ast.Dict):
        items = node.keys if isinstance(node, ast.Dict) else node.elts
        for item in items:
            yield from resolver.meanings(code, item) if item else [UNKNOWN]
    elif isinstance(node, ast.Constant) and isinstance(node.value, tuple):
        yield from (Value(code, ast.Constant(item)) for item in node.value)
    elif isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
        yield from resolver.meanings(code, node.elt)
    elif isinstance(node, ast.Call) and last_name(node.func) in _SAME_ITEMS and node.args:
        inner = node.args[0]
        yield from resolver.guarded((node, "items"), lambda: items_of(resolver, resolver.meanings(code, inner)))
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        for table in resolver.meanings(code, node.func.value):
            yield from _view(resolver, table, node.func.attr)
    else:
        yield UNKNOWN


def _view(resolver: Resolver, table: Meaning, method: str) -> Iterator[Meaning]:
    if not isinstance(table, Value) or not isinstance(table.node, ast.Dict):
        yield CHANGEABLE if table is CHANGEABLE else UNKNOWN
        return
    for key, value in zip(table.node.keys, table.node.values, strict=True):
        if key is None or method not in ("keys", "values", "items"):
            yield UNKNOWN
        elif method == "items":
            yield Value(table.code, _pair(key, value))
        else:
            yield from resolver.meanings(table.code, key if method == "keys" else value)


def _pair(key: ast.expr, value: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Tuple([key, value], ast.Load()), key)


def looked_up(resolver: Resolver, collections: Sequence[Meaning], keys: Sequence[Meaning]) -> list[Meaning]:
    """What `collection[key]` may be."""
    wanted = [literal for literal in literals_of(keys) if literal is not CHANGEABLE]
    found: list[Meaning] = []
    for collection in collections:
        if not isinstance(collection, Value) or not (entries := _entries(collection.node)):
            found.append(CHANGEABLE if collection is CHANGEABLE else UNKNOWN)
            continue
        for key, value in entries:
            if key in wanted and not isinstance(key, Unknown):
                found += resolver.meanings(collection.code, value)
            elif isinstance(key, Unknown) or UNKNOWN in wanted:
                found += [*resolver.meanings(collection.code, value), UNDECIDED]
    return found or [UNKNOWN]


def _entries(node: ast.expr) -> list[tuple[object, ast.expr]]:
    if isinstance(node, ast.Tuple | ast.List):
        return list(enumerate(node.elts))
    if not isinstance(node, ast.Dict):
        return []
    keys = [key.value if isinstance(key, ast.Constant) else UNKNOWN for key in node.keys]
    return list(zip(keys, node.values, strict=True))


def unpacked(resolver: Resolver, name: str, target: ast.expr, values: list[Meaning]) -> list[Meaning]:
    """What the name gets when the values are assigned to the target. Nothing, if the target doesn't have it."""
    if isinstance(target, ast.Name):
        return (values or [UNKNOWN]) if target.id == name else []
    if isinstance(target, ast.Starred):
        return unpacked(resolver, name, target.value, [UNKNOWN])
    found = []
    for index, inner in enumerate(getattr(target, "elts", ())):
        parts: list[Meaning] = []
        for value in values:
            if isinstance(value, Value):
                parts += looked_up(resolver, [value], [Value(value.code, ast.Constant(index))])
            else:
                parts.append(value if isinstance(value, Unknown) else UNKNOWN)
        found += unpacked(resolver, name, inner, parts)
    return found
