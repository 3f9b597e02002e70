"""Finds a call that one side has written for a function that the other has changed.

A type checker doesn't see an argument that now goes to another parameter, nor a result that has another length. It sees
a call that no longer binds only where it knows the object's class, which a Ray actor's handle never shows.
"""

import ast
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.align.pairing import call_of, target_of
from imagepatch.code.align.syntax_keys import head_nodes, key_of
from imagepatch.code.merge.package_versions import Release
from imagepatch.code.syntax.walk import last_name

_DEFINITION = re.compile(rb"(?:def|class) +(\w+)")
_RESULT, _ITSELF, _KEYWORD = -1, -2, -3  # stand for the position of a call's result, of its callee, and of a keyword


class Misfit(NamedTuple):
    caller: str
    line: int  # in the result, from 1
    callee: str
    reason: str


class _Contract(NamedTuple):
    positions: tuple[str, ...]
    lengths: frozenset[int]  # of what it returns
    is_property: bool = False
    is_async: bool = False
    keywords: frozenset[str] = frozenset()
    takes_any_position: bool = True
    takes_any_keyword: bool = True


class _Use(NamedTuple):
    """A call, one of its arguments, or its result if that is used."""

    callee: str
    position: int
    argument: Hashable  # or its keyword, or for the call itself whether it is awaited


class Calls:
    """`branch` is the base with one side's changes, and `result` has both sides'."""

    def __init__(self, base: Release, branch: Release, result: Release, near: str) -> None:
        self._base, self._branch, self._result = base, branch, result
        self._paths = result.near(near)

    def made_in(self, paths: Iterable[str]) -> Iterator[Misfit]:
        """For the calls that the branch has written in these files."""
        uses = {path: self._new_uses(path) for path in paths}
        names = {use.callee for found in uses.values() for use in found}
        changed = self._changed_contracts(names, self._paths)
        for path, found in uses.items():
            yield from self._misfits(path, found, changed)

    def made_to(self, paths: Iterable[str]) -> Iterator[Misfit]:
        """For the calls that the branch has written anywhere, to what these files define."""
        paths = list(paths)
        names = {name.decode() for path in paths for name in _DEFINITION.findall(self._result.data(path))}
        changed = self._changed_contracts(names, paths)
        if not changed:
            return
        calls = [f"{name}{end}".encode() for name in changed for end in ("(", ".remote(")]
        for path in self._paths:
            data = self._branch.data(path)
            if any(call in data for call in calls) and data != self._base.data(path):
                yield from self._misfits(path, self._new_uses(path, changed), changed)

    def _new_uses(self, path: str, callees: Collection[str] = ()) -> Counter[_Use]:
        old, new = (_calling(each.text(path), callees) for each in (self._base, self._branch))
        before, after = (
            Counter(
                use
                for code, found in own.items()
                for each in found[len(other.get(code, ())) :]
                for use, _ in _uses(each)
            )
            for own, other in ((old, new), (new, old))
        )
        return after - before

    def _changed_contracts(self, names: set[str], paths: Iterable[str]) -> dict[str, tuple[str, _Contract, _Contract]]:
        """By name: the file, and the contract on the branch and in the result."""
        changed = {}
        for path in paths:
            data = self._result.data(path)
            if self._branch.data(path) == data or names.isdisjoint(each.decode() for each in _DEFINITION.findall(data)):
                continue
            old, new = _definitions(self._branch.text(path)), _definitions(self._result.text(path))
            for name in names & old.keys() & new.keys():
                before, after = _contract(old[name]), _contract(new[name])
                if not before or not after or before == after:
                    continue
                if before != _contract(_definitions(self._base.text(path)).get(name, [])):
                    # What the branch itself has added may only wait for a conflict to be settled.
                    after = after._replace(is_async=before.is_async, takes_any_position=True, takes_any_keyword=True)
                changed[name] = (path, before, after)
        return changed

    def _misfits(
        self, path: str, new: Counter[_Use], changed: dict[str, tuple[str, _Contract, _Contract]]
    ) -> Iterator[Misfit]:
        callees = {use.callee for use in new if use.callee in changed}
        if not callees:
            return
        statements = _calling(self._result.text(path), callees).values()
        uses = [use for found in statements for statement in found for use in _uses(statement)]
        for use, line in uses:
            if use in new and use.callee in changed:
                home, before, after = changed[use.callee]
                if (reason := _why_not(use, before, after)) and (home == path or self._is_only_home(home, use)):
                    yield Misfit(path, line, home, reason)

    def _is_only_home(self, home: str, use: _Use) -> bool:
        """A namesake that lacks the keyword too is no way out."""
        heading = re.compile(rb"(?:def|class) +%b\b" % re.escape(use.callee.encode()))
        keyword = str(use.argument).encode() if use.position == _KEYWORD else b""
        others = [self._result.data(path) for path in self._paths if path != home]
        return not any(keyword in data and heading.search(data) for data in others)


def _why_not(use: _Use, before: _Contract, after: _Contract) -> str:
    if use.position == _ITSELF:
        if use.argument and before.is_async and not after.is_async:
            return f"one side awaits a new call of {use.callee}, which is not async on the other"
        is_gone = after.is_property and not before.is_property
        return f"one side has made {use.callee} a property, and the other has a new call of it" if is_gone else ""
    if use.position == _RESULT:
        is_other = before.lengths and after.lengths and not after.lengths <= before.lengths
        return f"one side has changed what {use.callee} returns, and the other has a new call of it" if is_other else ""
    if use.position == _KEYWORD:
        is_gone = use.argument in before.keywords - after.keywords and not after.takes_any_keyword
        return _no_parameter(use, str(use.argument)) if is_gone else ""
    if use.position >= len(before.positions):
        return ""
    if use.position >= len(after.positions):
        return "" if after.takes_any_position else _no_parameter(use, before.positions[use.position])
    meant, now = before.positions[use.position], after.positions[use.position]
    is_only_renamed = meant not in after.positions and now not in before.positions
    if meant == now or is_only_renamed:
        return ""
    return f"a new call of {use.callee} passes {meant} by position, where {now} stands now"


def _no_parameter(use: _Use, name: str) -> str:
    return f"a new call of {use.callee} would fail: it has no parameter {name}"


def _calling(text: Text | None, callees: Collection[str]) -> dict[str, list[Statement]]:
    """The statements that may call one of these, or without any, whatever. They are listed by their code."""
    found = text.statements_by_code if text else {}
    return {code: each for code, each in found.items() if any(name in code for name in callees or "(")}


def _uses(statement: Statement) -> Iterator[tuple[_Use, int]]:
    awaited = [node.value for node in head_nodes(statement.node) if isinstance(node, ast.Await)]
    for call in head_nodes(statement.node):
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name | ast.Attribute):
            continue
        # Ray's `actor.method.remote(...)` passes the method's arguments, and gives a future in the place of its result.
        callee = last_name(call)
        if isinstance(call.func, ast.Attribute) and callee == "remote":
            callee = last_name(call.func.value)
        else:
            yield _Use(callee, _ITSELF, call in awaited), call.lineno
            if call is not call_of(statement.node):
                yield _Use(callee, _RESULT, None), call.lineno
        for keyword in call.keywords:
            yield _Use(callee, _KEYWORD, keyword.arg), keyword.lineno
        for position, argument in enumerate(call.args):
            if isinstance(argument, ast.Starred):
                break
            yield _Use(callee, position, key_of(argument)), argument.lineno


def _definitions(text: Text | None) -> dict[str, list[Statement]]:
    found: dict[str, list[Statement]] = {}
    for statement in (text or Text("", b"")).top.beneath(into_definitions=True):
        if statement.name:
            found.setdefault(statement.name, []).append(statement)
    return found


def _contract(found: list[Statement]) -> _Contract | None:
    if len(found) != 1:
        return None
    if found[0].is_function:
        return _of_function(found[0])
    if constructor := found[0].named("__init__"):
        return _of_function(constructor)
    fields = [target_of(each.node) for each in found[0].children if isinstance(each.node, ast.AnnAssign)]
    return _Contract(tuple(fields), frozenset())


def _of_function(function: Statement) -> _Contract:
    arguments = function.node.args
    names = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    values = [each.node.value for each in function.beneath() if isinstance(each.node, ast.Return)]
    lengths = {len(value.elts) if isinstance(value, ast.Tuple) else 1 for value in values if value}
    is_property = any(last_name(each).endswith("property") for each in function.node.decorator_list)
    return _Contract(
        positions=tuple(name for name in names if name not in ("self", "cls")),
        lengths=frozenset(lengths),
        is_property=is_property,
        is_async=isinstance(function.node, ast.AsyncFunctionDef),
        keywords=frozenset(each.arg for each in (*arguments.args, *arguments.kwonlyargs)),
        takes_any_position=bool(arguments.vararg),
        takes_any_keyword=bool(arguments.kwarg),
    )
