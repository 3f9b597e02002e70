"""Finds the scope in which a name is read, by Python's rules."""

import ast
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from imagepatch.code.index.code import Code
from imagepatch.code.index.sites import END, START, Point, Site, reaching
from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.walk import Definition, Function, ancestors, end_position, own_statements, position

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Lookup(NamedTuple):
    """A local name has the sites that reach it. A global one has the point of the module's run at which it is read."""

    is_global: bool
    sites: Sequence[Site] = ()
    point: Point = END
    loop_end: Point = START


def sites_of_name(code: Code, node: ast.Name) -> Lookup:
    if node not in code.lookups:
        code.lookups[node] = _looked_up(code, node)
    found: Lookup = code.lookups[node]
    return found


def _looked_up(code: Code, node: ast.Name) -> Lookup:
    name, point, loop_end = node.id, position(node), START
    is_innermost = True
    runs_later = False
    for parent, child in reversed(list(pairwise([*ancestors(code.tree, node), node]))):
        if isinstance(parent, ast.For | ast.AsyncFor | ast.While) and not runs_later:
            loop_end = end_position(parent)
        elif isinstance(parent, ast.Lambda) and child is parent.body:
            if any(parameter.arg == name for parameter in parameters_of(parent.args)):
                return Lookup(is_global=False)
            is_innermost, runs_later = False, True
        elif isinstance(parent, _COMPREHENSIONS) and not _is_in_first_iterable(node, parent):
            if name in _loop_variables(parent.generators):
                return Lookup(is_global=False)
            is_innermost = False
        elif isinstance(parent, Definition) and child in parent.body:
            is_function = isinstance(parent, Function)
            sites = code.sites(parent).get(name, []) if is_function or is_innermost else []
            if sites and runs_later:
                return Lookup(is_global=False, sites=sites)
            reached = reaching(sites, point, loop_end=loop_end)
            if reached or (sites and is_function):
                return Lookup(is_global=False, sites=reached)
            is_innermost = False
            runs_later = runs_later or is_function
            if is_function and _declares_global(code, parent, name):
                break
    if runs_later:
        return Lookup(is_global=True)
    return Lookup(is_global=True, point=point, loop_end=loop_end)


def _is_in_first_iterable(node: ast.Name, comprehension: ast.AST) -> bool:
    """That one is evaluated outside the comprehension."""
    assert isinstance(comprehension, _COMPREHENSIONS)
    iterable = comprehension.generators[0].iter
    return position(iterable) <= position(node) < end_position(iterable)


def _loop_variables(generators: Sequence[ast.comprehension]) -> set[str]:
    parts = [part for generator in generators for part in ast.walk(generator.target)]
    return {part.id for part in parts if isinstance(part, ast.Name)}


def _declares_global(code: Code, function: ast.AST, name: str) -> bool:
    if "global " not in code.source.text:
        return False
    return any(isinstance(statement, ast.Global) and name in statement.names for statement in own_statements(function))
