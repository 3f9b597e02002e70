"""Finds what fails if it is done twice: adding a flag to a parser, and taking a lock."""

import ast
import re
from collections.abc import Iterator

from imagepatch.code.index.code import Code
from imagepatch.code.index.sites import targets_of
from imagepatch.code.syntax.walk import Function, Region, blocks_of, dotted_name, last_name, last_part, own_statements
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.revision import Revision

_LOCKS = ("Lock", "Semaphore", "BoundedSemaphore")
_LOCK_NAME = re.compile(r"(?i)(^|_)(lock|mutex)$")
_With = ast.With | ast.AsyncWith


def repeats(revision: Revision, code: Code) -> Iterator[Finding]:
    old_flags = {flag for scope in revision.old_scopes.values() for flag, _ in _repeated_flags(scope)}
    for scope in revision.new_scopes.values():
        for flag, call in _repeated_flags(scope):
            if flag not in old_flags:
                found = f"that {revision.quoted(call)} adds it again, which argparse refuses"
                fix = "see whether upstream has the flag now; if so, change that one"
                yield revision.finding("duplicate", call, expected=f"one flag {flag}", found=found, fix=fix)
    if not any(isinstance(node, _With) for scope in revision.new_scopes.values() for node in own_statements(scope)):
        return
    old_locks = {(name, lock) for name, lock, _ in _locks_taken_twice(revision.old)} if revision.old else set()
    for name, lock, node in _locks_taken_twice(code):
        if (name, lock) not in old_locks:
            found = f"that {revision.quoted(node)} takes it again, inside `with {lock}`"
            fix = "see whether upstream takes the lock itself now; if so, drop the step"
            yield revision.finding("deadlock", node, expected=f"{lock} to be taken once", found=found, fix=fix)


def _repeated_flags(scope: Region) -> Iterator[tuple[str, ast.Call]]:
    if not any(
        last_name(getattr(statement, "value", statement)) == "add_argument" for statement in own_statements(scope)
    ):
        return
    if "conflict_handler" not in (node.arg for node in ast.walk(scope) if isinstance(node, ast.keyword)):
        yield from _flags_in(scope.body, flags={})


def _flags_in(block: list[ast.stmt], flags: dict[str, set[str]]) -> Iterator[tuple[str, ast.Call]]:
    """`flags` has those of each parser so far. A group shares its parser's set, and a branch has copies."""
    for statement in block:
        call = getattr(statement, "value", None)
        owner = (
            dotted_name(call.func.value)
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
            else None
        )
        if owner and isinstance(call, ast.Call) and last_name(call) == "add_argument":
            known = flags.setdefault(owner, set())
            names = {each.value for each in call.args if isinstance(each, ast.Constant) and str(each.value)[:1] == "-"}
            yield from ((str(name), call) for name in names if name in known)
            known.update(map(str, names))
        for target in targets_of(statement):
            is_group = owner and call and last_name(call).endswith("_group")
            flags[dotted_name(target) or ""] = flags.setdefault(owner or "", set()) if is_group else set()
        if isinstance(statement, ast.If | _With) and len(blocks_of(statement)) <= 2:
            for inner in blocks_of(statement):
                yield from _flags_in(inner, {name: set(known) for name, known in flags.items()})


def _locks_taken_twice(code: Code) -> Iterator[tuple[str, str, ast.AST]]:
    """Each with the function that holds it, and the statement or call that takes it again."""
    scopes: list[Region] = [code.tree, *(node for node in code.tree.body if isinstance(node, ast.ClassDef))]
    for scope in scopes:
        functions = {node.name: node for node in scope.body if isinstance(node, Function)}
        prefix = "" if scope is code.tree else "self."
        callees = {prefix + name: function for name, function in functions.items()}
        for name, function in functions.items():
            for outer in own_statements(function):
                for lock in _locks_of(outer):
                    if _is_plain_lock(code, lock) and (taker := _taker(outer, lock, callees, seen={function})):
                        yield name, lock, taker


def _locks_of(statement: ast.AST) -> list[str]:
    items = statement.items if isinstance(statement, _With) else []
    return [name for item in items if (name := dotted_name(item.context_expr))]


def _is_plain_lock(code: Code, lock: str) -> bool:
    """By what the module assigns to it, or else by its name."""
    kinds = re.findall(rf"\b{last_part(lock)}\b[^=\n(]*= *[\w.]*?(\w+)\(", code.source.text)
    return all(kind in _LOCKS for kind in kinds) if kinds else bool(_LOCK_NAME.search(last_part(lock)))


def _taker(holder: ast.AST, lock: str, callees: dict[str, Function], seen: set[Function]) -> ast.AST | None:
    """What takes the lock inside a `with` or a function, directly or by a call of another of the scope's functions."""
    for statement in own_statements(holder):
        if lock in _locks_of(statement):
            return statement
        value = getattr(statement, "value", None)
        call = value.value if isinstance(value, ast.Await) else value
        callee = callees.get(dotted_name(call.func) or "") if isinstance(call, ast.Call) else None
        if callee and callee not in seen:
            seen.add(callee)
            if _taker(callee, lock, callees, seen):
                return statement
    return None
