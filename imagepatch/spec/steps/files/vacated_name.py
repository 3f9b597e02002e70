"""What must hold at the end of a run for a name that `rename` has taken from its definition.

The checks of the result see whether a function or a class is defined, but not who calls a method of an untyped object.
"""

import ast
import re
from collections.abc import Callable

from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import Definition, Region, dotted_name, first_part, last_name, own_statements
from imagepatch.core.drift import Drift
from imagepatch.spec.steps.base import Context


def check_vacated_name(scope: Callable[[Source], list[Region]], old: str, new: str, context: Context) -> None:
    source = read_source(context.read(context.path).data or b"")
    try:
        found = scope(source)
    except Drift:
        return  # a later step has renamed what holds it
    for region in found:
        _check_own_super(source, region, old, new, context)
        if isinstance(region, ast.ClassDef):
            _check_method(source, region, old, context)


def _check_own_super(source: Source, region: Region, old: str, new: str, context: Context) -> None:
    """`super(Old, self)` would start from the class that has taken the name."""
    for renamed in own_statements(region):
        if not (isinstance(renamed, ast.ClassDef) and renamed.name == new):
            continue
        for node in ast.walk(renamed):
            is_super = isinstance(node, ast.Call) and dotted_name(node.func) == "super"
            if isinstance(node, ast.Call) and is_super and node.args and dotted_name(node.args[0]) == old:
                found = f"`{brief(source.segment(node))}`, which would now mean the other class"
                fix = "add a `replace` step that makes it `super()`"
                expected = f"{new} not to need its old name"
                context.object_to(Drift(expected, found, line=node.lineno, fix=fix, code="captured-name"))


def _binds(statement: ast.stmt, name: str) -> bool:
    for node in own_statements(ast.Module([statement], [])):
        if isinstance(node, Definition) and node.name == name:
            return True
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.Import | ast.ImportFrom) and name in _targets(node):
            return True
    return False


def _targets(statement: ast.stmt) -> set[str]:
    stored = [node for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)]
    imported = {alias.asname or alias.name for alias in ast.walk(statement) if isinstance(alias, ast.alias)}
    return {last_name(node) for node in stored} | imported


def _check_method(source: Source, owner: ast.ClassDef, name: str, context: Context) -> None:
    is_replaced = any(_binds(statement, name) for statement in owner.body)
    is_assigned = re.search(rf"\b(?:{owner.name}|self)\.{name}\s*=(?!=)", source.text)
    if is_replaced or is_assigned:
        return
    is_special = name.startswith("__") and name.endswith("__")
    user = f"Python itself calls {name}" if is_special else _first_user(source, name, context)
    if not user:
        return
    fix = f"insert a method {name} in the same patch, or change its callers"
    expected = f"{owner.name} to have a method {name}"
    found = f"none of its own, and {user}"
    context.object_to(Drift(expected, found, line=owner.lineno, fix=fix, code="missing-attribute"))


def _first_user(source: Source, name: str, context: Context) -> str:
    """Any attribute of that name counts, since we can't tell what it is read from."""
    attribute = re.compile(rf"\.{name}\b".encode())
    if attribute.search(source.data):
        return "this module uses that name"
    for module, data in context.index.contents(first_part(context.module)):
        if attribute.search(data):
            return f"{module.name} uses that name"
    return ""
