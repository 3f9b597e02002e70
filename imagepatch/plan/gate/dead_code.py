"""Finds new code that would never run."""

import ast
import builtins
import re
from collections.abc import Iterator
from typing import Any

from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.meanings import FunctionObject
from imagepatch.code.match.matcher import same
from imagepatch.code.syntax.extra_nodes import clauses_of, is_elif
from imagepatch.code.syntax.flow import first_dead_end
from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.walk import Definition, Function, Region, blocks_in, dotted_name, last_name, own_statements
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.revision import Revision

_REGISTERS = re.compile(r"register|route|command|hook|listen|subscribe|callback|^(on|add)_|^(get|post|put|delete)$")


def dead_code(revision: Revision, code: Code, index: Index) -> Iterator[Finding]:
    for name, scope in revision.new_scopes.items():
        yield from _after_dead_ends(revision, scope, revision.old_scopes.get(name))
        for statement in own_statements(scope, revision.added):
            if not is_elif(code.source, statement):
                yield from _covered_clauses(revision, clauses_of(code.source, statement))
        if old := revision.old_scopes.get(name):
            yield from _bypassed_wrappers(revision, code, index, scope, old)


def _never_runs(revision: Revision, node: ast.AST, found: str, fix: str) -> Finding:
    return revision.finding("never-runs", node, expected="a place where the code would run", found=found, fix=fix)


def _after_dead_ends(revision: Revision, scope: Region, old: Region | None) -> Iterator[Finding]:
    """To make upstream's code dead may be the very purpose of a new `return`."""
    for block in blocks_in(scope, into_definitions=False):
        fresh = [each for each in block[1:] if not isinstance(each, Definition) and revision.is_edited(each)]
        fresh += [each for each in block[1:] if isinstance(each, Definition) and revision.is_new(each)]
        dead_end = first_dead_end(block) if fresh else None
        upstreams = own_statements(old) if old and dead_end else []
        if dead_end is None or (revision.is_new(dead_end) and not _shared_a_line(dead_end, upstreams)):
            continue
        for statement in fresh:
            is_moved = revision.is_edited(dead_end) and any(same(statement, each) for each in upstreams)
            if block.index(statement) > block.index(dead_end) and not is_moved:
                found = f"that nothing runs after {revision.quoted(dead_end)}"
                yield _never_runs(revision, dead_end, found, "put the code above that")
                break


def _shared_a_line(statement: ast.stmt, upstreams: list[ast.stmt]) -> bool:
    """Then an edit may have given it a line of its own."""
    twins = [each for each in upstreams if same(statement, each)]
    return any(twin.lineno == other.lineno and twin is not other for twin in twins for other in upstreams)


def _covered_clauses(revision: Revision, chain: list[Any]) -> Iterator[Finding]:
    for index, later in enumerate(chain):
        if not revision.is_new(later):
            covering = [earlier for earlier in chain[:index] if revision.is_new(earlier)]
        else:
            covering = chain[:index]
        for earlier in covering:
            if _covers(earlier, later):
                found = f"that {revision.quoted(earlier)} takes all the cases of {revision.quoted(later)}"
                yield _never_runs(
                    revision, earlier, found, "change their order; if upstream's does the job, drop the step"
                )


def _covers(earlier: Any, later: Any) -> bool:
    if same(earlier.head, later.head):
        return True
    if later.family == "case" and not earlier.guard:
        ours, theirs = (
            test.patterns if isinstance(test, ast.MatchOr) else [test] for test in (later.test, earlier.test)
        )
        return all(any(same(our, their) for their in theirs) for our in ours)
    if later.family != "except" or not later.test:
        return False
    caught = tuple(filter(None, map(_builtin_exception, _types_in(earlier))))
    if BaseException in caught:
        return True
    # An exception that is named so derives from Exception.
    kinds = [
        _builtin_exception(node) or (Exception if last_name(node).endswith("Error") else None)
        for node in _types_in(later)
    ]
    return all(kind and issubclass(kind, caught) for kind in kinds)


def _types_in(handler: Any) -> list[ast.expr]:
    if isinstance(handler.test, ast.Tuple):
        return handler.test.elts
    return [handler.test] if handler.test else []


def _builtin_exception(node: ast.expr) -> type | None:
    found = getattr(builtins, dotted_name(node) or "", None)
    return found if isinstance(found, type) else None


def _bypassed_wrappers(
    revision: Revision, code: Code, index: Index, scope: Region, old_scope: Region
) -> Iterator[Finding]:
    """A definition has a new name, but a decorator still hands it out in the place of the one with its old name."""
    old = {node.name: node for node in old_scope.body if isinstance(node, Definition) and node.decorator_list}
    new = {node.name: node for node in scope.body if isinstance(node, Definition)}
    for name, before in old.items():
        wrapper = new.get(name)
        if not wrapper or not revision.is_new(wrapper):
            continue
        for decorator in before.decorator_list:
            holders = [node for node in new.values() if any(same(decorator, other) for other in node.decorator_list)]
            renamed = [node for node in holders if revision.is_new(node) and node.name not in old]
            if renamed and wrapper not in holders and _registers(code, index, renamed[0], decorator):
                found = f"that `@{ast.unparse(decorator)}` registers {renamed[0].name}, and not the new {name}"
                yield _never_runs(revision, wrapper, found, "move the decorator to the wrapper, or use `wrap`")


def _registers(code: Code, index: Index, definition: Definition, old_decorator: ast.expr) -> bool:
    decorator = next(each for each in definition.decorator_list if same(each, old_decorator))
    callee = decorator.func if isinstance(decorator, ast.Call) else decorator
    meaning = index.resolver(code, everywhere=True).meaning(code, callee)
    is_seen_to = isinstance(meaning, FunctionObject) and _stores_a_parameter(meaning.node)
    return is_seen_to or bool(_REGISTERS.search(last_name(decorator)))


def _stores_a_parameter(decorator: Function) -> bool:
    functions = [node for node in ast.walk(decorator) if isinstance(node, Function)]
    parameters = {each.arg for function in functions for each in parameters_of(function.args)}
    for node in ast.walk(decorator):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            stored = [node.value]
        elif isinstance(node, ast.Call) and last_name(node) in ("append", "add", "setdefault", "insert", "setattr"):
            stored = node.args
        else:
            continue
        if not parameters.isdisjoint(map(dotted_name, stored)):
            return True
    return False
