"""Proposes steps that might make one difference between two modules, the most readable first."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from imagepatch.authoring.differences import Difference, header, narrowing
from imagepatch.source.imports import Import, imported_from
from imagepatch.source.layout import moved, start_with_comments
from imagepatch.source.match import same
from imagepatch.source.text import Source
from imagepatch.source.walk import Block, Function, blocks_of, dotted_name, last_part, targets_of

Written = dict[str, dict[str, Any]]  # a step as a spec has it
_DEFAULTS_DEPTH = 2  # a default is in a parameter list, which is in a function


class _Change(NamedTuple):
    before: Any
    after: Any


def lazy_imports(old: Source, new: Source, package: str) -> Iterator[Written]:
    """A step for each import that has left the top level, but whose module is still mentioned."""
    for statement in old.tree.body:
        if not isinstance(statement, Import) or any(same(statement, other) for other in new.tree.body):
            continue
        module = statement.names[0].name if isinstance(statement, ast.Import) else imported_from(statement, package)
        if last_part(module) in new.text:
            yield {"lazy_import": {"module": module}}


def candidates_for(difference: Difference, new: Source) -> list[Written]:
    candidates: list[Written] = []
    for written in _unscoped(difference, new):
        candidates += _scoped(written, difference.scopes)
    return candidates


def _scoped(written: Written, scopes: tuple[str, ...]) -> Iterator[Written]:
    """The step with an ever narrower `in`, so that it gets as little as makes it unique."""
    yield written
    [(name, values)] = written.items()
    if "in" in values or name == "add_import":
        return
    for depth in range(1, len(scopes) + 1):
        yield {name: {"in": ".".join(scopes[:depth]), **values}}


def _unscoped(difference: Difference, new: Source) -> Iterator[Written]:
    if not difference.old:
        yield from _insertions(difference, new)
    elif not difference.new or same(difference.new, [ast.Pass()]):
        yield {"delete": {"find": _pattern(difference.old)}}
    elif len(difference.old) == len(difference.new) == 1:
        yield from _within_a_statement(difference, new)
    if not difference.header_only:
        yield from _statement_replacements(difference, new)


def _neighbours(difference: Difference) -> tuple[Block, Block]:
    """The statement above the difference and the one below. Each list is empty if there is none."""
    above = difference.block[max(difference.start - 1, 0) : difference.start]
    below = difference.block[difference.end : difference.end + 1]
    return above, below


def _insertions(difference: Difference, new: Source) -> Iterator[Written]:
    code = _code(new, difference.new)
    scope = {"in": ".".join(difference.scopes)} if difference.scopes else {}
    above, below = _neighbours(difference)
    yield {"add_import": {"code": code}}
    yield {"insert": {**scope, "at": "start", "code": code}}
    if above:
        yield {"insert": {"after": _anchor(above[0]), "code": code}}
    if below:
        yield {"insert": {"before": _anchor(below[0]), "code": code}}
    yield {"insert": {**scope, "at": "end", "code": code}}


def _statement_replacements(difference: Difference, new: Source) -> Iterator[Written]:
    """With more and more of the simple statements around the difference, which may make it unique."""
    code = _code(new, difference.new) if difference.new else ""
    above, below = _neighbours(difference)
    surroundings: list[tuple[Block, Block]] = [([], []), (above, []), ([], below), (above, below)]
    for before, after in surroundings:
        found = [*before, *difference.old, *after]
        if not found or any(blocks_of(statement) for statement in before + after):
            continue
        parts = [_pattern(before), code, _pattern(after)]
        yield {"replace": {"find": _pattern(found), "with": "\n".join(part for part in parts if part)}}


def _within_a_statement(difference: Difference, source: Source) -> Iterator[Written]:
    [old], [new] = difference.old, difference.new
    changes = [_Change(*pair) for pair in narrowing(header(old), header(new))]
    if isinstance(old, ast.Assign | ast.AnnAssign) and isinstance(new, ast.Assign | ast.AnnAssign):
        yield from _new_value(old, new, source)
    if isinstance(old, Function) and len(changes) > _DEFAULTS_DEPTH:
        yield from _new_default(old, changes[_DEFAULTS_DEPTH], difference.scopes, source)
    innermost_first = changes[::-1]
    for before, after in innermost_first:
        if isinstance(before, ast.Call) and isinstance(after, ast.Call):
            yield from _new_arguments(before, after, source)
    yield from _expression_replacements(innermost_first, source, in_header=difference.header_only)


def _new_value(old: ast.Assign | ast.AnnAssign, new: ast.Assign | ast.AnnAssign, source: Source) -> Iterator[Written]:
    name = dotted_name(targets_of(old)[0])
    if not name or not old.value or not new.value:
        return
    if not any(isinstance(node, ast.Call) for node in ast.walk(old.value)):
        yield {"set_value": {"name": name, "from": ast.unparse(old.value), "to": _expression(source, new.value)}}


def _new_default(function: Function, change: _Change, scopes: tuple[str, ...], source: Source) -> Iterator[Written]:
    """A step for each parameter. Trying them shows whose default it is."""
    if not isinstance(change.before, ast.expr):
        return
    region = ".".join([*scopes, function.name])
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            values = {"from": ast.unparse(change.before), "to": _expression(source, change.after)}
            yield {"set_value": {"in": region, "name": node.arg, **values}}


def _new_arguments(old: ast.Call, new: ast.Call, source: Source) -> Iterator[Written]:
    callee = dotted_name(old.func)
    if not callee:
        return
    old_values = {keyword.arg: keyword.value for keyword in old.keywords}
    for keyword in new.keywords:
        old_value = old_values.get(keyword.arg)
        if not keyword.arg or same(old_value, keyword.value):
            continue
        values = {"call": callee, "name": keyword.arg}
        if old_value:
            values["from"] = ast.unparse(old_value)
        values["to"] = _expression(source, keyword.value)
        yield {"set_argument": values}


def _expression_replacements(changes: list[_Change], source: Source, *, in_header: bool) -> Iterator[Written]:
    expressions = [change for change in changes if all(isinstance(node, ast.expr) for node in change)]
    # A bare name or number is unique only by luck, so it comes last.
    expressions.sort(key=lambda change: isinstance(change.before, ast.Constant | ast.Name | ast.Attribute))
    for before, after in expressions:
        if in_header or not isinstance(before, ast.Constant | ast.Name):
            yield {"replace": {"find": ast.unparse(before), "with": _expression(source, after)}}


def _code(source: Source, statements: Block) -> str:
    """As it was typed, with its comments, at no indentation."""
    start = start_with_comments(source, statements[0])
    end = source.end(statements[-1])
    rest_of_line = source.text[end : source.line_end(end)]
    if rest_of_line.lstrip().startswith("#"):
        end += len(rest_of_line)
    return moved(source, start, end, statements, indent="")


def _expression(source: Source, node: ast.expr) -> str:
    """On one line, and as it was typed if that was on one."""
    return source.segment(node) if node.lineno == node.end_lineno else ast.unparse(node)


def _pattern(statements: Block) -> str:
    return "\n".join(ast.unparse(statement) for statement in statements)


def _anchor(statement: ast.stmt) -> str:
    """A pattern for the statement, whatever its blocks hold."""
    return ast.unparse(header(statement, filler="$$$_"))
