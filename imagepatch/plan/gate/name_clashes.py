"""Finds a name that new code and old code use for different things."""

import ast
import builtins
from collections.abc import Iterator

from imagepatch.code.index.code import Code
from imagepatch.code.index.signatures import defaults_of
from imagepatch.code.index.sites import Site
from imagepatch.code.match.matcher import same
from imagepatch.code.syntax.imports import Import, bound_object
from imagepatch.code.syntax.scopes import Names, Use
from imagepatch.code.syntax.walk import (
    Function,
    ancestors,
    dotted_name,
    end_position,
    last_line,
    last_name,
    nodes_on,
    position,
)
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.revision import Revision


def captures(revision: Revision, code: Code) -> Iterator[Finding]:
    yield from _hidden_builtins(revision, code)
    for name, function in revision.new_scopes.items():
        old = revision.old_scopes.get(name)
        if not isinstance(function, Function) or not isinstance(old, Function) or not revision.is_edited(function):
            continue
        bound = {name for name, sites in code.sites(function).items() if any(_is_new(revision, site) for site in sites)}
        if bound:
            names = Names(ast.Module([function], []))
            yield from _hidden_globals(revision, code, function, old, names)
            # If some of upstream's lines were edited too, its variables may well be meant to change.
            if any(old.lineno <= line <= last_line(old) for line in revision.removed):
                continue
            for variable in sorted(bound):
                uses = [
                    use
                    for use in names.uses
                    if use.node.id == variable and use.scope.owner_of(variable).node is function
                ]
                yield from _shared_variable(revision, code, function, variable, uses)


def _is_new(revision: Revision, site: Site) -> bool:
    return revision.is_new(site.node)


def _captured(revision: Revision, name: str, binding: ast.AST, reader: ast.AST) -> Finding:
    return revision.finding(
        "captured-name",
        reader,
        expected=f"{name} to keep its meaning",
        found=f"that {revision.quoted(reader)} would get it from {revision.quoted(binding)}",
        fix="use another name in the new code",
    )


def _hidden_builtins(revision: Revision, code: Code) -> Iterator[Finding]:
    for name in code.globals.keys() & vars(builtins).keys():
        if name.startswith("_") or not revision.old or name in revision.old.globals:
            continue
        names = Names(code.tree)
        for use in names.uses:
            if use.node.id == name and not revision.is_new(use.node) and use.scope.owner_of(name) is names.module:
                yield _captured(revision, name, code.globals[name][0].node, use.node)
                break


def _hidden_globals(
    revision: Revision, code: Code, function: Function, old: Function, names: Names
) -> Iterator[Finding]:
    """A new parameter or local hides what upstream's code read from outside."""
    old_names = Names(ast.Module([old], []))
    outer = [use.node for use in old_names.uses if use.scope.owner_of(use.node.id) is old_names.module]
    on_lines = {(node.lineno, node.id) for node in outer}
    # A body may share the line of a header that has changed.
    is_body_the_same = function.body[0].lineno == function.lineno and same(function.body, old.body)
    reported = set()
    for use in names.uses:
        name = use.node.id
        if name in reported or use.scope.owner_of(name).node is not function:
            continue
        was_outer = (revision.old_line(use.node.lineno), name) in on_lines or (
            is_body_the_same and (old.lineno, name) in on_lines
        )
        if was_outer and _is_another_thing(code, function, name):
            reported.add(name)
            yield _captured(revision, name, code.sites(function)[name][0].node, use.node)


def _is_another_thing(code: Code, function: Function, name: str) -> bool:
    """Not if the outer name has only moved into the function, or is handed in."""
    enclosing = [node for node in ancestors(code.tree, function) if isinstance(node, Function)]
    outer = [
        site for scope in (code.tree, *enclosing) for site in code.sites(scope).get(name, ()) if not site.typing_only
    ]
    inner = code.sites(function).get(name, [])
    if not inner or not (outer or hasattr(builtins, name)):
        return False
    default = dict(defaults_of(function)).get(name)
    if default and dotted_name(default) == name:
        return False
    if isinstance(inner[0].node, ast.arg) and _is_passed_on(code, function, name):
        return False
    return not {_imported(code, site) for site in inner} <= {_imported(code, site) for site in outer} - {None}


def _is_passed_on(code: Code, function: Function, name: str) -> bool:
    for node in nodes_on(code.tree, code.source.lines_with(function.name)):
        if not isinstance(node, ast.Call) or last_name(node) != function.name:
            continue
        if name in map(dotted_name, (*node.args, *(keyword.value for keyword in node.keywords))):
            return True
    return False


def _imported(code: Code, site: Site) -> str | None:
    return bound_object(site.statement, site.node, code.package) if isinstance(site.statement, Import) else None


def _shared_variable(
    revision: Revision, code: Code, function: Function, name: str, uses: list[Use]
) -> Iterator[Finding]:
    """New code has a variable for its own use, and upstream's code has one of that name."""
    sites = [site for site in code.sites(function)[name] if not site.deletes]
    ours = [site for site in sites if _is_new(revision, site)]
    theirs = [site for site in sites if not _is_new(revision, site)]
    if name == "_" or not ours or not theirs or not all(_is_fresh(site, name) for site in ours):
        return
    our_reads = [use.node for use in uses if revision.is_new(use.node) and _is_reached(ours[0], use.node)]
    for read in our_reads:
        for site in theirs:
            if (
                ours[0].ready < site.ready <= position(read)
                and _last_before(sites, read) is site
                and _is_fresh(site, name)
            ):
                yield _captured(revision, name, site.node, read)
                return
    if not our_reads:
        return
    for use in uses:
        last = _last_before(sites, use.node)
        if last and last in ours and not revision.is_new(use.node) and _is_temporary(last, use.node, our_reads):
            yield _captured(revision, name, last.node, use.node)
            return


def _is_fresh(site: Site, name: str) -> bool:
    """Whether the value owes nothing to the name's last one, and is not a mere default for it."""
    if isinstance(site.statement, ast.AugAssign | Import) or isinstance(site.node, ast.arg):
        return False
    value = getattr(site.statement, "value", None) or getattr(site.statement, "iter", None)
    is_empty = isinstance(value, ast.Constant) and (value.value is None or value.value is False)
    return not is_empty and not (value and name in map(dotted_name, ast.walk(value)))


def _is_reached(site: Site, read: ast.AST) -> bool:
    """Whether the site always runs before the read. A loop's own variable counts in its body."""
    return site.ready <= position(read) <= max(site.sure_until, end_position(site.statement))


def _last_before(sites: list[Site], node: ast.AST) -> Site | None:
    return max((site for site in sites if site.ready <= position(node)), key=lambda site: site.ready, default=None)


def _is_temporary(site: Site, read: ast.AST, our_reads: list[ast.Name]) -> bool:
    """Whether it always runs before upstream's read, and is there for the new code: a loop's, or one read later on."""
    if isinstance(site.statement, ast.For | ast.AsyncFor | ast.With | ast.AsyncWith):
        return position(read) > end_position(site.statement)
    return position(read) <= site.sure_until and any(position(ours) > position(read) for ours in our_reads)
