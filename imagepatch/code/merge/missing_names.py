"""Finds the names that an edit takes from the old version of its package, and that the new version lacks.

A type checker sees such a name only where it knows the type of what has it, which `config.new_option` seldom shows.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterable

from imagepatch.code.align.outline import Text
from imagepatch.code.merge.package_versions import Release
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.walk import Definition, dotted_name, last_name, last_part


def names_gained(before: bytes, after: bytes) -> list[str]:
    """The names, attributes, keywords and imports that a module reads more often after an edit."""
    old, new = (Counter(filter(None, map(_name_used, _nodes(data)))) for data in (before, after))
    return sorted(new - old)


def attributes_gained(before: bytes, after: bytes) -> list[str]:
    """Of the attributes that it reads more often, not those that it takes from something imported."""
    old, new = (Counter(_attributes(data)) for data in (before, after))
    return sorted(new - old)


def missing_names(names: Iterable[str], path: str, old: Release, new: Release) -> list[str]:
    """Those that the old package defines, and that the new one's code doesn't even mention."""
    lacking = [name for name in names if not any(mentions(new.data(each), name) for each in [path, *new.near(path)])]
    return [name for name in lacking if any(defines(old.data(each), name) for each in old.near(path))]


def spells(data: bytes, name: str) -> bool:
    """Anywhere in the text. The flag `--a-b` counts for `a_b`."""
    if name.encode() not in data and name.replace("_", "-").encode() not in data:
        return False
    return bool(re.search(rb"\b%b\b" % re.escape(name.encode()).replace(b"_", b"[_-]"), data))


def mentions(data: bytes, name: str) -> bool:
    """A string counts, since a name may be made from one. Comments and sentences don't."""
    if not spells(data, name):
        return False
    nodes = _nodes(data)
    if not nodes or any(name in (_name_used(node), _name_defined(node)) for node in nodes):
        return True
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    words = [each for each in strings if " " not in each or b"namedtuple(" in data]
    return any(spells(each.encode(errors="replace"), name) for each in words)


def defines(data: bytes, name: str) -> bool:
    return spells(data, name) and any(_name_defined(node) == name for node in _nodes(data))


def _nodes(data: bytes) -> list[ast.AST]:
    text = Text.of("module.py", data)
    return list(ast.walk(text.source.tree)) if text.is_code else []


def _attributes(data: bytes) -> list[str]:
    """The gate judges what comes from an import, and that may be another library's."""
    nodes = _nodes(data)
    imported = {bound_name(node) for node in nodes if isinstance(node, ast.alias)}
    own = set(map(_name_defined, nodes))
    guarded = {node.value for node in nodes if isinstance(node, ast.Constant)}  # as by `hasattr`
    return [
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute)
        and node.attr not in own
        and node.attr not in guarded
        and (dotted_name(node) or "").partition(".")[0] not in imported
    ]


def _name_used(node: ast.AST) -> str:
    if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
        return last_name(node)
    if isinstance(node, ast.keyword):
        return node.arg or ""
    if isinstance(node, ast.ImportFrom):
        return last_part(node.module or "")
    return last_part(node.name) if isinstance(node, ast.alias) else ""


def _name_defined(node: ast.AST) -> str:
    if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
        return last_name(node)
    if isinstance(node, ast.arg):
        return node.arg
    return node.name if isinstance(node, Definition) else ""
