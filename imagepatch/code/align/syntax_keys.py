"""Code as flat tuples, which are equal whatever a formatter has done: to quotes, brackets, lines and docstrings."""

import ast
import itertools
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

Key = tuple[Hashable, ...]  # types of nodes, names and constants, and the length of each list
Shingles = Counter[tuple[Hashable, Hashable]]  # neighbouring words, by which code is compared

BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")  # in source order
_LAYOUT_FIELDS = ("ctx", "kind", "type_comment", "type_ignores", "simple")
_WORDLESS = (ast.Name, ast.Constant, ast.Attribute, ast.Call, ast.keyword, ast.alias, ast.arg, ast.arguments)
_keys: "WeakKeyDictionary[ast.AST, Key]" = WeakKeyDictionary()
_head_keys: "WeakKeyDictionary[ast.AST, Key]" = WeakKeyDictionary()


def key_of(value: Any) -> Key:
    """Of a node with all that it holds, or of a field's value."""
    if not isinstance(value, ast.AST):
        return _flattened([value])
    if value not in _keys:
        _keys[value] = _flattened([value])
    return _keys[value]


def head_key(node: Any) -> Key:
    """Of a statement without its blocks, or of any other node."""
    if not is_compound(node):
        return key_of(node)
    if node not in _head_keys:
        _head_keys[node] = (type(node), *_flattened([getattr(node, name) for name in head_fields(node)]))
    return _head_keys[node]


def is_compound(node: ast.AST) -> bool:
    return isinstance(getattr(node, "body", None), list) or isinstance(node, ast.Match)


def head_fields(node: ast.AST) -> list[str]:
    skipped = (*_LAYOUT_FIELDS, *BLOCK_FIELDS) if is_compound(node) else _LAYOUT_FIELDS
    return [name for name in node._fields if name not in skipped]


def head_values(node: ast.AST) -> Iterator[Any]:
    """What its fields hold, item by item, but for its blocks."""
    for name in head_fields(node):
        value = getattr(node, name)
        yield from value if isinstance(value, list) else [value]


def head_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Every node of a statement but those of its blocks."""
    yield node
    for child in head_values(node):
        if isinstance(child, ast.AST):
            yield from ast.walk(child)


def is_docstring(node: ast.AST) -> bool:
    """Or any other string that stands as a statement."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _flattened(values: list[Any]) -> Key:
    key: list[Any] = []
    todo = values[::-1]
    while todo:
        value = todo.pop()
        if isinstance(value, list):
            key.append(len(value))
            todo += reversed(value)
        elif not isinstance(value, ast.AST):
            key.append(value)
        elif isinstance(value, ast.Name):
            key += (ast.Name, value.id)
        elif isinstance(value, ast.Constant):
            key += (ast.Constant, *_constant(value.value))
        elif isinstance(value, ast.Expr) and is_docstring(value):
            prose: Any = value.value
            key += (ast.Expr, ast.Constant, *_constant("\n".join(map(str.strip, prose.value.strip().splitlines()))))
        else:
            key.append(type(value))
            todo += [getattr(value, name, None) for name in reversed(value._fields) if name not in _LAYOUT_FIELDS]
    return tuple(key)


def _constant(value: object) -> list[str]:
    """A string is a word for each line. No name starts as these do."""
    if isinstance(value, str):
        return [f'"{line}' for line in value.split("\n")]
    return [f"={value:#x}" if type(value) is int else f"={value!r}"]  # `repr` refuses very long numbers


def words_of(key: Iterable[Hashable]) -> list[Hashable]:
    """Its names, constants, operators and kinds of statement."""
    return [each for each in key if isinstance(each, str) or (isinstance(each, type) and each not in _WORDLESS)]


def shingles_of(key: Key) -> Shingles:
    return Counter(itertools.pairwise(["", *words_of(key), ""]))


def block_shingles(node: ast.AST) -> Shingles:
    return shingles_of(key_of([getattr(node, name, None) for name in BLOCK_FIELDS]))
