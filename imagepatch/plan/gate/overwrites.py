"""Finds a value or a definition that a later one replaces before anything can read it."""

import ast
import itertools
from collections.abc import Iterator

from imagepatch.code.index.code import Code
from imagepatch.code.index.rebinding import hidden_on_instances, is_replaced_unread
from imagepatch.code.index.sites import Site
from imagepatch.code.match.matcher import same
from imagepatch.code.syntax.imports import Import, bound_object
from imagepatch.code.syntax.walk import (
    Definition,
    Function,
    Region,
    blocks_in,
    dotted_name,
    first_part,
    last_name,
    nodes_on,
    targets_of,
)
from imagepatch.plan.gate.finding import Finding
from imagepatch.plan.gate.revision import Revision

_PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "cached_property", "dataclass", "no_grad", "cache"}


def overwrites(revision: Revision, code: Code) -> Iterator[Finding]:
    for name, scope in revision.new_scopes.items():
        if isinstance(scope, Function):
            yield from _dead_stores(revision, scope)
        else:
            yield from _replaced_bindings(revision, code, scope)
        if isinstance(scope, ast.ClassDef) and (old := revision.old_scopes.get(name)):
            yield from _hidden_constants(revision, code, scope, old)
    yield from _repeated_keys(revision, code)


def _replaced_bindings(revision: Revision, code: Code, scope: Region) -> Iterator[Finding]:
    for name, sites in code.sites(scope).items():
        real = [site for site in sites if not site.typing_only and not site.from_outside]
        if name in ("_", "*"):
            continue
        for earlier, later in itertools.pairwise(real):
            if not _is_meant_to_last(earlier) or _are_the_same(code, earlier, later):
                continue
            # To assign a name again, below upstream's own line, is a plain way to set it.
            is_taken = revision.is_new(later.node) and isinstance(later.statement, Definition | Import)
            is_lost = revision.is_edited(earlier.node if isinstance(earlier.statement, Import) else earlier.statement)
            if (is_taken or is_lost) and is_replaced_unread(code, scope, name, earlier, later):
                yield _replaced(revision, name, earlier.node, later.node)


def _is_meant_to_last(site: Site) -> bool:
    """A decorator may keep what it is given, and a loop's variable is there to be replaced."""
    if isinstance(site.statement, Definition):
        return all(last_name(decorator) in _PLAIN_DECORATORS for decorator in site.statement.decorator_list)
    return isinstance(site.statement, Import) or site.value is not None


def _are_the_same(code: Code, earlier: Site, later: Site) -> bool:
    if isinstance(earlier.statement, Import) and isinstance(later.statement, Import):
        objects = {bound_object(site.statement, site.node, code.package) for site in (earlier, later)}  # type: ignore[arg-type]
        return len(objects) == 1
    return same(earlier.value or earlier.statement, later.value or later.statement)


def _replaced(revision: Revision, name: str, earlier: ast.AST, later: ast.AST) -> Finding:
    return revision.finding(
        "overwritten",
        later,
        expected=f"a {name} that lasts",
        found=f"that {revision.quoted(later)} replaces {revision.quoted(earlier)}",
        fix="see whether upstream has its own now; change that one, or use another name",
    )


def _dead_stores(revision: Revision, function: Function) -> Iterator[Finding]:
    """New assignments that one of upstream's, in the same block, overwrites."""
    for block in blocks_in(function, into_definitions=False):
        for index, statement in enumerate(block):
            name = _assigned_name(statement)
            if not name or name == "_" or not revision.is_edited(statement):
                continue
            later = next((other for other in block[index + 1 :] if _may_use(other, name)), None)
            if not isinstance(later, ast.Assign | ast.AnnAssign) or _assigned_name(later) != name or not later.value:
                continue
            if not revision.is_edited(later) and not _may_use(later.value, name) and not same(statement, later):
                yield _replaced(revision, name, statement, later)


def _assigned_name(statement: ast.stmt) -> str | None:
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value and len(targets_of(statement)) == 1:
        return dotted_name(targets_of(statement)[0])
    return None


def _may_use(code: ast.AST, name: str) -> bool:
    """An attribute may be read by whatever gets its object. A local may be read by what follows a jump."""
    owner = first_part(name)
    for node in ast.walk(code):
        if dotted_name(node) == name or isinstance(node, ast.Break | ast.Continue | ast.Yield | ast.Await):
            return True
        if owner != name and isinstance(node, ast.Return | ast.Raise):
            return True
        if owner != name and isinstance(node, ast.Call):
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            if _is_on(node.func, owner) or owner in map(dotted_name, given):
                return True
    return False


def _is_on(callee: ast.expr, owner: str) -> bool:
    return any(isinstance(node, ast.Name) and node.id in (owner, "super") for node in ast.walk(callee))


def _hidden_constants(revision: Revision, code: Code, cls: ast.ClassDef, old: Region) -> Iterator[Finding]:
    """A class's constant that has a new value, though each instance sets its own."""
    for statement in cls.body:
        name = _assigned_name(statement)
        if not name or not revision.is_edited(statement) or name not in map(_assigned_name, old.body):
            continue
        hiding = hidden_on_instances(code, cls, name)
        is_read_from_class = any(f"{owner}.{name}" in code.source.text for owner in ("cls", cls.name))
        is_field = isinstance(statement, ast.AnnAssign)
        if hiding and not revision.is_new(hiding) and not is_read_from_class and not is_field:
            yield _replaced(revision, name, statement, hiding)


def _repeated_keys(revision: Revision, code: Code) -> Iterator[Finding]:
    known = _pairs_of_keys(revision.old, revision.touched[0]) if revision.old else {}
    for spelling, (earlier, later) in _pairs_of_keys(code, revision.touched[1]).items():
        if spelling not in known:
            yield _replaced(revision, f"value for {ast.unparse(later)}", earlier, later)


def _pairs_of_keys(code: Code, lines: list[int]) -> dict[tuple[str, str], tuple[ast.expr, ast.expr]]:
    """Each key that one dict has twice with different values, by the key and the value that loses."""
    pairs: dict[tuple[str, str], tuple[ast.expr, ast.expr]] = {}
    for node in nodes_on(code.tree, lines):
        if not isinstance(node, ast.Dict):
            continue
        seen: dict[str, tuple[ast.expr, ast.expr]] = {}
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant | ast.Attribute | ast.Name):
                spelling = ast.unparse(key)
                if spelling in seen and not same(seen[spelling][1], value):
                    pairs[spelling, ast.unparse(seen[spelling][1])] = (seen[spelling][0], key)
                seen[spelling] = (key, value)
    return pairs
