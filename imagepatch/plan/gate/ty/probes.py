"""Asks ty again about a changed copy of the code, to tell a sure failure from a mismatch of types."""

import ast
import re
from collections.abc import Callable

from imagepatch.code.index.code import Code
from imagepatch.code.syntax.text import Edit
from imagepatch.code.syntax.walk import Function, ancestors, dotted_name, first_part
from imagepatch.plan.gate.environment_change import Scene
from imagepatch.plan.gate.ty.false_alarms import visit_at
from imagepatch.plan.gate.ty.program import Diagnostic

Ask = Callable[[Code, bytes], list[Diagnostic]]

_ON_A_VALUE = ("missing-attribute", "not-callable", "not-subscriptable", "not-iterable", "invalid-context-manager")
_PLAIN_TYPE = re.compile(
    r"(list|dict|set|tuple|str|bytes|int|float|bool|Sequence|Mapping|Iterable|Iterator|Generator)\b"
)
_DISPLAY = ast.Constant | ast.List | ast.Dict | ast.Set | ast.Tuple | ast.JoinedStr | ast.ListComp | ast.DictComp


def holds_for_any_value(scene: Scene, diagnostic: Diagnostic, ask: Ask) -> bool:
    if diagnostic.rule not in (*_ON_A_VALUE, "no-matching-overload") or diagnostic.message.startswith("Module "):
        return True
    code = scene.code_at(diagnostic.path)
    visit = visit_at(code, diagnostic) if code else None
    if not code or not visit:
        return False
    if diagnostic.rule == "no-matching-overload":
        return isinstance(visit.node, ast.Call) and _fits_no_overload(code, visit.node, diagnostic, ask)
    operand = _operand(visit.node, diagnostic)
    kind = _type_of(code, operand, ask) if operand else ""
    if not operand or re.search(r"[|&~]", re.sub(r"\[.*\]", "", kind)):
        return False  # it fails for only some of the values, which the code may rule out
    if kind.startswith("<class ") and diagnostic.rule != "missing-attribute":
        return False  # its metaclass may come from a base that depends on the version of Python
    return not _PLAIN_TYPE.match(kind) or not _is_only_declared(code, operand)


def _fits_no_overload(code: Code, call: ast.Call, diagnostic: Diagnostic, ask: Ask) -> bool:
    """Even with arguments that may be of any type."""
    source = code.source
    values = [*call.args, *(keyword.value for keyword in call.keywords)]
    if any(isinstance(value, ast.Starred) for value in values) or not all(each.arg for each in call.keywords):
        return False
    untyped = source.edited(Edit(source.start(value), source.end(value), '(eval(""))') for value in values)
    place = (diagnostic.rule, diagnostic.line, diagnostic.column)
    return any((each.rule, each.line, each.column) == place for each in ask(code, untyped.data))


def _operand(node: ast.AST, diagnostic: Diagnostic) -> ast.expr | None:
    if diagnostic.rule == "not-callable":
        return node.func if isinstance(node, ast.Call) else None
    if diagnostic.rule in ("missing-attribute", "not-subscriptable"):
        return node.value if isinstance(node, ast.Attribute | ast.Subscript) else None
    return node if isinstance(node, ast.expr) else None


def _type_of(code: Code, node: ast.expr, ask: Ask) -> str:
    source = code.source
    revealing = source.edited([Edit(source.start(node), source.end(node), f"reveal_type(({source.segment(node)}))")])
    revealed = [each for each in ask(code, revealing.data) if each.rule == "revealed-type"]
    return revealed[0].message.partition("`")[2].removesuffix("`") if revealed else ""


def _is_only_declared(code: Code, operand: ast.expr) -> bool:
    """Nothing checks an annotation, so one such as `list[int]` often stands for a tensor too."""
    if isinstance(operand, _DISPLAY):
        return False
    name = dotted_name(operand)
    if not name:
        return True
    functions = [node for node in ancestors(code.tree, operand) if isinstance(node, Function)]
    sites = [site for function in functions for site in code.sites(function).get(first_part(name), ())]
    if first_part(name) in ("self", "cls"):
        return False
    if not sites and first_part(name) in code.globals:
        bound = code.globals[first_part(name)]
        is_member = "." in name and any(isinstance(site.node, ast.ClassDef) and site.node.bases for site in bound)
        return is_member or any(isinstance(site.value, ast.Attribute | ast.Call) for site in bound)
    return not sites or not all(isinstance(site.value, _DISPLAY) for site in sites)
