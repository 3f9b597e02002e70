"""Finds what would undo a new value: other code that binds the same name."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.sites import END, Site, reaching, sites_in, targets_of
from imagepatch.code.syntax.walk import (
    Function,
    Region,
    ancestors,
    dotted_name,
    end_position,
    nodes_on,
    own_statements,
    position,
)


class Rebinding(NamedTuple):
    line: int
    is_sure: bool  # nothing can ever see the new value


def sites_of(code: Code, index: Index, scope: Region, name: str) -> list[Site]:
    """With the star imports that are known to bring the name."""
    lines = sorted([*code.source.lines_with(name), *code.source.lines_with("import")])
    by_name = sites_in(scope, code.source, lines)
    sites = by_name.get(name, [])
    for star in by_name.get("*", []):
        from imagepatch.code.index.provided_names import Supply

        other = index.resolver(code).starred_module(code, star)
        if isinstance(other, Code) and name in Supply(index).names(other.name, exported=True):
            sites.append(star)
    return sorted((site for site in sites if not site.typing_only), key=lambda site: site.ready)


def rebinding(code: Code, index: Index, scope: Region, name: str, values: Sequence[ast.expr]) -> Rebinding | None:
    """`values` are those that the step sets."""
    sites = sites_of(code, index, scope, name)
    ours = [site for site in sites if site.value in values or isinstance(site.node, ast.arg)]
    if not ours:
        return None
    later = [site for site in sites if site not in ours and site.ready > ours[-1].ready and not site.from_outside]
    for site in later:
        if _always_follows(site, ours[-1]) and not _is_read(code, scope, name, ours[0], site):
            return Rebinding(site.node.lineno, is_sure=True)
    if isinstance(scope, Function):
        return None  # a local is there to be changed
    for site in reaching(sites):
        is_harmless = site.deletes or (site.from_outside and not _runs_on_import(code, site))
        if site not in ours and not is_harmless:
            return Rebinding(site.node.lineno, is_sure=False)
    return _of_attribute(code, scope, name) if isinstance(scope, ast.ClassDef) else None


def is_replaced_unread(code: Code, scope: Region, name: str, earlier: Site, later: Site) -> bool:
    return _always_follows(later, earlier) and not _is_read(code, scope, name, earlier, later)


def _always_follows(later: Site, earlier: Site) -> bool:
    return not later.deletes and (later.sure_until == END or later.sure_until == earlier.sure_until)


def _is_read(code: Code, scope: Region, name: str, first: Site, last: Site) -> bool:
    """Whether anything may read the name between the two."""
    if isinstance(last.statement, ast.AugAssign):
        return True
    for node in nodes_on(scope, code.source.lines_with(name)):
        is_load = isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load)
        if is_load and position(node) < last.ready and _may_run_between(node, scope, first, last):
            return True
    return False


def _may_run_between(use: ast.AST, scope: Region, first: Site, last: Site) -> bool:
    functions = [node for node in ancestors(scope, use) if isinstance(node, Function) and node is not scope]
    if not functions or position(use) < position(functions[0].body[0]):
        return position(use) >= first.ready
    calls = [node for node in _calls_in(scope) if first.ready <= position(node) < last.ready]
    return bool(calls)


def _calls_in(scope: Region) -> list[ast.Call]:
    simple = [statement for statement in own_statements(scope) if not hasattr(statement, "body")]
    return [node for statement in simple for node in ast.walk(statement) if isinstance(node, ast.Call)]


def _runs_on_import(code: Code, site: Site) -> bool:
    """For a function that assigns a global: whether the module itself calls it."""
    functions = [node.name for node in ancestors(code.tree, site.node) if isinstance(node, Function)]
    return any(dotted_name(call.func) in functions for call in _calls_in(code.tree))


def _of_attribute(code: Code, cls: ast.ClassDef, name: str) -> Rebinding | None:
    """A class's constant may be assigned below the class, or be hidden on each instance."""
    below = [statement for statement in own_statements(code.tree) if position(statement) > end_position(cls)]
    for statement in below:
        if f"{cls.name}.{name}" in map(dotted_name, targets_of(statement)):
            return Rebinding(statement.lineno, is_sure=False)
    hiding = hidden_on_instances(code, cls, name)
    return Rebinding(hiding.lineno, is_sure=False) if hiding else None


def hidden_on_instances(code: Code, cls: ast.ClassDef, name: str) -> ast.stmt | None:
    """The statement by which each new instance gets its own value, with no regard to the class's."""
    for method in cls.body:
        if not isinstance(method, Function) or method.name not in ("__init__", "__post_init__"):
            continue
        for statement in method.body:
            is_hidden = f"self.{name}" in map(dotted_name, targets_of(statement))
            if is_hidden and code.source.segment(statement).count(f".{name}") == 1:
                return statement
    return None
