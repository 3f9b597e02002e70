"""Finds calls that break where ty doesn't look: behind a decorator, in a subclass, or by a change of positions."""

import ast
import re
from collections.abc import Iterator, Sequence

from imagepatch.code.index.callees import Callees
from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.overrides import overrides_of
from imagepatch.code.index.signatures import binds, countable, positional_names
from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.text import brief
from imagepatch.code.syntax.walk import Function, Region, dotted_name, last_name, last_part, nodes_on
from imagepatch.plan.gate.environment_change import Scene
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.revision import Revision

_FIX = "change the call and its callee together"


def broken_calls(scene: Scene, users: Sequence[str]) -> Iterator[Finding]:
    for revision in scene.parsed:
        yield from _edited_calls(scene, revision)
    for revision in scene.parsed:
        for name, scope in revision.new_scopes.items():
            old = revision.old_scopes.get(name)
            if old and (displaced := _displaced(old, scope)):
                yield from _shifted_arguments(scene, users, _called_as(name), displaced)
            is_method = isinstance(revision.new_scopes.get(name.rpartition(".")[0]), ast.ClassDef)
            if is_method and isinstance(scope, Function) and _has_new_signature(old, scope):
                yield from _calls_of_method(scene, revision, scope)


def _calls_on(code: Code, lines: Sequence[int]) -> list[ast.Call]:
    return [node for node in nodes_on(code.tree, lines) if isinstance(node, ast.Call)]


def _shape(call: ast.Call) -> tuple[str | None, int, frozenset[str | None]]:
    return dotted_name(call.func), len(call.args), frozenset(keyword.arg for keyword in call.keywords)


def _edited_calls(scene: Scene, revision: Revision) -> Iterator[Finding]:
    assert revision.old and revision.new
    code = revision.new
    old_shapes = {_shape(call) for call in _calls_on(revision.old, revision.touched[0])}
    old_keywords = {(callee, keyword) for callee, _, keywords in old_shapes for keyword in keywords}
    for call in _calls_on(code, revision.added):
        callee = dotted_name(call.func)
        if _shape(call) in old_shapes or not revision.is_edited(call):
            continue
        added = [each.arg for each in call.keywords if each.arg and (callee, each.arg) not in old_keywords]
        yield from _refused_keywords(scene.after, code, call, added)
        if callee and callee.startswith("self.") and callee.count(".") == 1:
            yield from _unfit_overrides(scene.after, code, call)


def _bad_call(code: Code, call: ast.Call, reason: str) -> Finding:
    found = f"that `{brief(code.source.segment(call))}` would fail: {reason}"
    return Finding("bad-call", code.path, call.lineno, "calls that fit their callees", found, _FIX)


def _refused_keywords(index: Index, code: Code, call: ast.Call, keywords: Sequence[str]) -> Iterator[Finding]:
    """Our index follows decorators that only pass their arguments on, and `**kwargs` that are handed on."""
    resolver = index.resolver(code, everywhere=True)
    for keyword in keywords:
        parameters = Callees(resolver, keyword).of_call(code, call)
        if not parameters or not all(each.is_sure for each in parameters):
            continue
        if all(each.kind == "refused" for each in parameters):
            overrides = [
                Callees(resolver, keyword).of_meaning(each) for each in overrides_of(index, resolver, code, call)
            ]
            if all(each.kind == "refused" for found in overrides for each in found):
                yield _bad_call(code, call, parameters[0].note)
        elif all(each.position is not None and each.position < len(countable(call)) for each in parameters):
            yield _bad_call(code, call, f"{parameters[0].callee} gets {keyword} twice")


def _unfit_overrides(index: Index, code: Code, call: ast.Call, only: Function | None = None) -> Iterator[Finding]:
    for override in overrides_of(index, index.resolver(code), code, call):
        is_meant = only is None or ast.dump(override.node.args) == ast.dump(only.args)
        if is_meant and not binds(override.node, call):
            place = f"{override.code.name}:{override.node.lineno}"
            yield _bad_call(code, call, f"the override of {override.node.name} at {place} doesn't take these arguments")


def _has_new_signature(old: Region | None, method: Function) -> bool:
    if method.name.startswith("__"):
        return False
    if not isinstance(old, Function):
        return True
    return [each.arg for each in parameters_of(old.args)] != [each.arg for each in parameters_of(method.args)]


def _calls_of_method(scene: Scene, revision: Revision, method: Function) -> Iterator[Finding]:
    """Those in its base classes, which ty checks only against the base's own method."""
    spelling = f"self.{method.name}("
    for path, data in scene.package_files(revision.module.partition(".")[0]).items():
        code = scene.code_at(path) if spelling.encode() in data and b"def " + method.name.encode() in data else None
        if not code:
            continue
        for call in _calls_on(code, code.source.lines_with(spelling)):
            if dotted_name(call.func) == f"self.{method.name}" and not binds(method, call):
                yield from _unfit_overrides(scene.after, code, call, only=method)


def _positional(scope: Region) -> list[str]:
    """A function's parameters, or a class's fields."""
    if isinstance(scope, Function):
        return positional_names(scope)
    fields = scope.body if isinstance(scope, ast.ClassDef) else []
    return [dotted_name(each.target) or "" for each in fields if isinstance(each, ast.AnnAssign)]


def _displaced(old: Region, new: Region) -> list[str]:
    """The parameters that both have, in different positions. One that has only been renamed is not among them."""
    before, after = _positional(old), _positional(new)
    return [name for position, name in enumerate(before) if name in after and after.index(name) != position]


def _called_as(qualified: str) -> set[str]:
    owner, _, name = qualified.rstrip("'").rpartition(".")
    return {name, last_part(owner), "cls"} if name == "__init__" else {name}


def _shifted_arguments(
    scene: Scene, users: Sequence[str], callees: set[str], displaced: list[str]
) -> Iterator[Finding]:
    """In calls that the edits have left as they were."""
    for path in (*scene.revisions, *users):
        code = scene.code_at(path)
        if not code:
            continue
        names = callees | {alias for callee in callees for alias in re.findall(rf"{callee} as (\w+)", code.source.text)}
        lines = sorted({line for name in names for line in code.source.lines_with(name)})
        for call in _calls_on(code, lines):
            if last_name(call.func) in names and (parameter := _displaced_in(scene, code, call, displaced)):
                found = f"that in `{brief(code.source.segment(call))}`, the value for {parameter} would go elsewhere"
                fix = "add the parameter last, or change the call too"
                yield Finding("shifted-argument", path, call.lineno, "arguments that keep their meaning", found, fix)


def _displaced_in(scene: Scene, code: Code, call: ast.Call, displaced: list[str]) -> str | None:
    old_code, old_call = code, call
    if revision := scene.revisions.get(code.path):
        twins = _calls_on(revision.old, [revision.old_line(call.lineno) or 0]) if revision.old else []
        twins = [each for each in twins if ast.dump(each) == ast.dump(call)]
        if not twins or not revision.old:
            return None
        old_code, old_call = revision.old, twins[0]
    for name in displaced:
        before = _positions(scene.before, old_code, old_call, name)
        after = _positions(scene.after, code, call, name)
        if before and after and before != after and max(before) < len(countable(call)):
            return name
    return None


def _positions(index: Index, code: Code, call: ast.Call, name: str) -> set[int]:
    parameters = Callees(index.resolver(code, everywhere=True), name).of_call(code, call)
    return {each.position for each in parameters if each.position is not None}
