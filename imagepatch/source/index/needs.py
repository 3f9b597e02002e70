"""The modules and names that one module's code would fail without."""

import ast
import builtins
import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from imagepatch.source.imports import imported_from
from imagepatch.source.index.code import Code
from imagepatch.source.index.guards import Visit, running_nodes
from imagepatch.source.index.lookup import sites_of_name
from imagepatch.source.index.meanings import ModuleObject, Value
from imagepatch.source.index.resolver import Resolver
from imagepatch.source.walk import ancestors, last_name, last_part


class Need(NamedTuple):
    module: str
    name: str  # empty if it is the module itself
    line: int

    @property
    def word(self) -> str:
        return self.name or last_part(self.module)

    @property
    def full_name(self) -> str:
        return f"{self.module}.{self.name}" if self.name else self.module


def needs_of(code: Code, resolver: Resolver, words: Set[str]) -> Iterator[Need]:
    """Those that have one of the words in their name. What the code is ready to do without is left out."""
    lines = {line for word in words for line in code.source.lines_with(word)}
    lines.update(code.source.lines_with("import"))  # a relative one need not spell out its module
    for visit in running_nodes(code.tree, sorted(lines)):
        for need in (*_imported(code, visit), *_read(code, resolver, visit, words)):
            if not words.isdisjoint(need.full_name.split(".")):
                yield need
    for name in sorted(words & (code.listed or set())):
        yield Need(code.name, name, code.globals["__all__"][0].node.lineno)


def _imported(code: Code, visit: Visit) -> Iterator[Need]:
    node = visit.node
    if not visit.survives("ModuleNotFoundError"):
        for module in _modules_imported_by(node, code.package):
            yield Need(module, "", node.lineno)
    if isinstance(node, ast.ImportFrom) and not visit.survives("ImportError"):
        for alias in node.names:
            if alias.name != "*":
                yield Need(imported_from(node, code.package), alias.name, alias.lineno)


def _modules_imported_by(node: ast.AST, package: str) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [imported_from(node, package)]
    return _imported_by_call(node)


def _imported_by_call(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Call) and last_name(node.func) in ("import_module", "__import__") and node.args:
        name = node.args[0]
        if isinstance(name, ast.Constant) and isinstance(name.value, str) and not name.value.startswith("."):
            return [name.value]
    return []


def _read(code: Code, resolver: Resolver, visit: Visit, words: Set[str]) -> Iterator[Need]:
    node = visit.node
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in words:
        if _must_come_by_star(code, node) and not visit.survives("NameError"):
            yield Need(code.name, node.id, node.lineno)
        return
    owner, name = _attribute_read_by(node)
    if owner is None or name not in words or visit.survives("AttributeError") or _is_tested_for(code, name):
        return
    module = resolver.meaning(code, owner)
    if isinstance(module, ModuleObject):
        yield Need(module.name, name, node.lineno)
    elif isinstance(module, Value) and last_name(module.node) == "import_module":
        yield from (Need(imported, name, node.lineno) for imported in _imported_by_call(module.node))


def _must_come_by_star(code: Code, node: ast.Name) -> bool:
    if "*" not in code.globals or node.id in code.globals or hasattr(builtins, node.id):
        return False
    if node.id.startswith("__") or any(getattr(parent, "type_params", ()) for parent in ancestors(code.tree, node)):
        return False
    return sites_of_name(code, node).is_global


def _attribute_read_by(node: ast.AST) -> tuple[ast.expr | None, str]:
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        return node.value, node.attr
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Attribute):
        return node.target.value, node.target.attr
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "getattr":
        match node.args:
            case [owner, ast.Constant(value=str(name))]:
                return owner, name
    return None, ""


def _is_tested_for(code: Code, name: str) -> bool:
    return bool(re.search(rf"""hasattr\([^()]*["']{re.escape(name)}["']""", code.source.text))
