"""The places that bind a name in one scope, and which of them reach a point."""

import ast
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from imagepatch.code.syntax.scopes import bound_name, is_type_checking, parameters_of
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import (
    Block,
    Definition,
    Function,
    Region,
    ancestors,
    blocks_of,
    end_position,
    nodes_on,
    position,
    statements_on,
)

Point = tuple[int, int]
START: Point = (0, 0)
END: Point = (sys.maxsize, 0)


class Site(NamedTuple):
    """`node` is the definition, alias, parameter or name, and `statement` is what holds it."""

    node: Any
    statement: ast.AST
    ready: Point  # where the name has this value
    sure_until: Point  # whatever runs between `ready` and here has passed this site
    typing_only: bool = False
    from_outside: bool = False  # through `global` or `nonlocal`, so at any time

    @property
    def deletes(self) -> bool:
        return isinstance(self.statement, ast.Delete)

    @property
    def value(self) -> ast.expr | None:
        """The expression that the name gets, if it gets one whole."""
        if isinstance(self.statement, ast.AnnAssign | ast.NamedExpr) and self.statement.target is self.node:
            return self.statement.value
        if isinstance(self.statement, ast.Assign):
            for target in self.statement.targets:
                if value := _paired(self.node, target, self.statement.value):
                    return value
        return None


def _paired(wanted: ast.AST, target: ast.expr, value: ast.expr) -> ast.expr | None:
    if target is wanted:
        return value
    if not isinstance(target, ast.Tuple | ast.List) or not isinstance(value, ast.Tuple | ast.List):
        return None
    if len(target.elts) != len(value.elts) or any(isinstance(item, ast.Starred) for item in value.elts):
        return None
    for inner_target, inner_value in zip(target.elts, value.elts, strict=True):
        if found := _paired(wanted, inner_target, inner_value):
            return found
    return None


def reaching(sites: Sequence[Site], point: Point = END, *, loop_end: Point = START) -> list[Site]:
    """The sites whose value the name may have at a point. `loop_end` ends the outermost loop around that point."""
    found: list[Site] = []
    for site in sites:
        if site.from_outside:
            continue
        if site.ready <= point <= site.sure_until:
            found = [site]
        elif site.ready <= max(point, loop_end):
            found.append(site)
    return found + [site for site in sites if site.from_outside]


def sites_in(scope: Region, source: Source, lines: Sequence[int] | None = None) -> dict[str, list[Site]]:
    """Each name's sites are in source order. With `lines`, statements that touch none of them may be left out."""
    sites: dict[str, list[Site]] = {}
    if isinstance(scope, Function):
        for parameter in parameters_of(scope.args):
            sites[parameter.arg] = [Site(parameter, scope, START, END)]
    foreign: set[str] = set()
    todo: list[tuple[Block, Point, bool]] = [(scope.body, END, False)]
    while todo:
        block, until, typing_only = todo.pop()
        for statement in statements_on(block, lines):
            if isinstance(statement, ast.Global | ast.Nonlocal) and not isinstance(scope, ast.Module):
                foreign.update(statement.names)
            for name, site in _sites_of(statement, until, typing_only):
                sites.setdefault(name, []).append(site)
            if hasattr(statement, "body") or isinstance(statement, ast.Match):
                todo += _inner_blocks(statement, until, typing_only)
    for name, site in (*_walruses(scope, source), *_set_from_outside(scope, source)):
        sites.setdefault(name, []).append(site)
    for named in sites.values():
        named.sort(key=lambda site: site.ready)
    return {name: named for name, named in sites.items() if name not in foreign}


def _inner_blocks(statement: Any, until: Point, typing_only: bool) -> list[tuple[Block, Point, bool]]:
    if isinstance(statement, Definition):
        return []
    if is_type_checking(statement):
        return [(statement.body, end_position(statement.body[-1]), True), (statement.orelse, until, typing_only)]
    return [(block, end_position(block[-1]), typing_only) for block in blocks_of(statement)]


def _sites_of(statement: Any, until: Point, typing_only: bool) -> Iterator[tuple[str, Site]]:
    ready = end_position(statement)
    if isinstance(statement, Definition):
        yield statement.name, Site(statement, statement, ready, until, typing_only)
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in statement.names:
            yield bound_name(alias), Site(alias, statement, ready, until, typing_only)
    elif hasattr(statement, "body") or isinstance(statement, ast.Match):
        for name, node in _bound_by_header(statement):
            yield name, Site(node, statement, position(node), START, typing_only)
    else:
        for target in targets_of(statement):
            if isinstance(target, ast.Name):
                yield target.id, Site(target, statement, ready, until, typing_only)


def targets_of(statement: Any) -> list[ast.expr]:
    """What a simple statement assigns or deletes, with tuples taken apart."""
    if isinstance(statement, ast.Assign | ast.Delete):
        return _flattened(statement.targets)
    if isinstance(statement, ast.AugAssign | ast.AnnAssign) and statement.value:
        return [statement.target]
    if hasattr(statement, "type_params") and not isinstance(statement, Definition):  # a `type` statement
        return [statement.name]
    return []


def _flattened(targets: Sequence[ast.expr]) -> list[ast.expr]:
    found = []
    for target in targets:
        if isinstance(target, ast.Tuple | ast.List):
            found += _flattened(target.elts)
        elif isinstance(target, ast.Starred):
            found += _flattened([target.value])
        else:
            found.append(target)
    return found


def _bound_by_header(statement: Any) -> Iterator[tuple[str, ast.AST]]:
    """By `for`, `with ... as`, `except ... as` and `case`."""
    targets = []
    if isinstance(statement, ast.For | ast.AsyncFor):
        targets = [statement.target]
    elif isinstance(statement, ast.With | ast.AsyncWith):
        targets = [item.optional_vars for item in statement.items if item.optional_vars]
    for target in _flattened(targets):
        if isinstance(target, ast.Name):
            yield target.id, target
    for handler in getattr(statement, "handlers", ()):
        if handler.name:
            yield handler.name, handler
    for case in getattr(statement, "cases", ()):
        for pattern in ast.walk(case.pattern):
            if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                yield name, pattern


def _lines_with(word: str, scope: Region, source: Source) -> Sequence[int]:
    lines = source.lines_with(word)
    if isinstance(scope, ast.Module):
        return lines
    return [line for line in lines if scope.lineno <= line <= end_position(scope)[0]]


def _walruses(scope: Region, source: Source) -> Iterator[tuple[str, Site]]:
    lines = _lines_with(":=", scope, source)
    if not lines:
        return
    for node in nodes_on(scope, lines):
        if isinstance(node, ast.NamedExpr) and _scope_around(node, scope) is scope:
            yield node.target.id, Site(node.target, node, end_position(node), START)


def _scope_around(node: ast.AST, top: Region) -> ast.AST:
    scopes = [parent for parent in ancestors(top, node) if isinstance(parent, Definition | ast.Lambda)]
    return scopes[-1] if scopes else top


def _set_from_outside(scope: Region, source: Source) -> Iterator[tuple[str, Site]]:
    """What the functions inside the scope bind in it."""
    kind = ast.Global if isinstance(scope, ast.Module) else ast.Nonlocal
    lines = _lines_with(f"{kind.__name__.lower()} ", scope, source)
    if not lines or isinstance(scope, ast.ClassDef):
        return
    for declaration in _nested_statements_on(scope, lines):
        if not isinstance(declaration, kind):
            continue
        function = _scope_around(declaration, scope)
        if function is scope:
            continue
        todo = blocks_of(function)
        while todo:
            for statement in todo.pop():
                for name, site in _sites_of(statement, START, False):
                    if name in declaration.names:
                        yield name, site._replace(from_outside=True)
                if not isinstance(statement, Definition):
                    todo += blocks_of(statement)


def _nested_statements_on(scope: ast.AST, lines: Sequence[int]) -> Iterator[Any]:
    todo = blocks_of(scope)
    while todo:
        for statement in todo.pop():
            first, last = statement.lineno, statement.end_lineno or 0
            if any(first <= line <= last for line in lines):
                yield statement
                todo += blocks_of(statement)
