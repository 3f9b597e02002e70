"""Finds code that reaches a moved submodule through its package, as `heavy.engine` does after `import heavy`."""

import ast
import re
from collections.abc import Iterator

from imagepatch.code.import_time.effort import Effort
from imagepatch.code.import_time.flow import Chance
from imagepatch.code.import_time.run import ImportTime
from imagepatch.code.index.code import Code
from imagepatch.code.index.lookup import sites_of_name
from imagepatch.code.index.sites import Site
from imagepatch.code.syntax.imports import Import, aliases_in, bound_object, full_name, is_within
from imagepatch.code.syntax.text import brief
from imagepatch.code.syntax.walk import (
    Function,
    ancestors,
    dotted_name,
    first_part,
    last_part,
    nodes_on,
    own_statements,
    position,
)
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.lazy_import.exports import modules_matching
from imagepatch.spec.steps.files.lazy_import.placement import Imports
from imagepatch.spec.steps.files.lazy_import.refusals import refuse

Inserted = dict[ast.stmt, Imports]  # the imports that go before each statement


def check_submodules(own: Code, context: Context, moving: Imports, inserted: Inserted) -> None:
    """A package has its submodule as an attribute only once something has imported it."""
    for submodule, statement in _submodules(moving, own.package).items():
        if _loaded_by_its_package(submodule, context):
            continue
        found = next(_stranded_reads(own, context, submodule, moving, inserted), None)
        if not found:
            continue
        code, node = found
        if _seems_loaded_by_its_package(submodule, context):
            context.warn(
                f"line {node.lineno} of {code.name} reaches {submodule} through its package, "
                "which is not installed here, so it is not known whether that works without the import"
            )
        elif code is own:
            reason = f"{submodule} is also reached through its package, which would not have it yet"
            raise refuse(own.source, submodule, node, reason)
        else:
            reason = f"line {node.lineno} of {code.name} reaches {submodule} without importing it"
            raise refuse(own.source, submodule, statement, f"{reason}, as {brief(ast.unparse(node))}")


def _stranded_reads(
    own: Code, context: Context, submodule: str, moving: Imports, inserted: Inserted
) -> Iterator[tuple[Code, ast.Attribute]]:
    """The reads that count on the moving import, here and in the modules that import this one."""
    for node in _reads(own, submodule):
        if not _is_imported_for(own, node, submodule, moving, inserted):
            yield own, node
    word = last_part(submodule)
    for other in modules_matching(context, [last_part(own.name)], [rf"\.{word}\b(?!\s+import\b)"]):
        for node in _reads(other, submodule):
            if not _is_imported_for(other, node, submodule, {}, {}) and _imports(other, own.name):
                yield other, node


def _submodules(moving: Imports, package: str) -> dict[str, Import]:
    """What the imports may load, below the top-level package."""
    found = {}
    for statement, aliases in moving.items():
        for alias in aliases:
            name = full_name(statement, alias, package)
            while "." in name:
                found[name] = statement
                name = name.rpartition(".")[0]
    return found


def _loaded_by_its_package(submodule: str, context: Context) -> bool:
    """Or it is no module at all, as far as the package's source shows."""
    parent = context.index.modules.find(submodule.rpartition(".")[0])
    if parent and not context.index.modules.find(submodule):
        return True
    code = context.index.module(parent.name) if parent else None
    if not isinstance(code, Code):
        return False
    if "__getattr__" in code.globals:
        return True
    for event in ImportTime(context.index).events(code, Effort(), needs=Chance.COUNTS):
        if event.load and event.chance is Chance.COUNTS and is_within(event.load.module or "", submodule):
            return True
    return False


def _seems_loaded_by_its_package(submodule: str, context: Context) -> bool:
    """For a package that is not installed: other modules read `torch.distributed` after a mere `import torch`."""
    if context.index.modules.find(first_part(submodule)):
        return False
    for other in modules_matching(context, [re.escape(submodule)]):
        if _imports(other, context.module):
            continue
        if any(not _is_imported_for(other, node, submodule, {}, {}) for node in _reads(other, submodule)):
            return True
    return False


def _reads(code: Code, submodule: str) -> Iterator[ast.Attribute]:
    word = last_part(submodule)
    for node in nodes_on(code.tree, code.source.lines_with(word)):
        if not isinstance(node, ast.Attribute) or node.attr != word:
            continue
        root = _root(node)
        if not isinstance(root, ast.Name) or _is_in_annotation(code, node):
            continue
        rest = (dotted_name(node) or "").removeprefix(root.id)
        imports = [site for site in _sites(code, root) if not site.typing_only]
        if any(_bound_object(code, site) + rest == submodule for site in imports):
            yield node


def _bound_object(code: Code, site: Site) -> str:
    return bound_object(site.statement, site.node, code.package) if isinstance(site.statement, Import) else ""


def _root(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node


def _sites(code: Code, name: ast.Name) -> list[Site]:
    lookup = sites_of_name(code, name)
    return code.globals.get(name.id, []) if lookup.is_global else list(lookup.sites)


def _is_in_annotation(code: Code, node: ast.expr) -> bool:
    """One that is never evaluated."""
    if "annotations" not in code.globals:
        return False
    chain = [*ancestors(code.tree, node), node]
    return any(
        getattr(parent, "annotation", None) in chain or getattr(parent, "returns", None) in chain for parent in chain
    )


def _is_imported_for(code: Code, node: ast.Attribute, submodule: str, moving: Imports, inserted: Inserted) -> bool:
    """Whether an import of the submodule stands before the node, in a block around it."""
    root = _root(node)
    assert isinstance(root, ast.Name)
    for site in _sites(code, root):
        if any(site.node in aliases for aliases in moving.values()) and is_within(site.node.name, submodule):
            return True  # that very import follows each use of the name
    around = ancestors(code.tree, node)
    for parent in around:
        imports = list(aliases_in(inserted.get(parent, {}))) if isinstance(parent, ast.stmt) else []
        if isinstance(parent, Function):
            before = [statement for statement in parent.body if position(statement) < position(node)]
            imports += aliases_in(other for statement in before for other in inserted.get(statement, {}))
            imports += aliases_in(own_statements(parent))
        if any(is_within(full_name(statement, alias, code.package), submodule) for statement, alias in imports):
            return True
    return _imports(code, submodule, but=moving)


def _imports(code: Code, module: str, but: Imports | None = None) -> bool:
    """Whether one of its top-level imports loads the module."""
    for sites in code.globals.values():
        for site in sites:
            statement = site.statement
            if not isinstance(statement, Import) or site.typing_only or site.node in (but or {}).get(statement, ()):
                continue
            if is_within(full_name(statement, site.node, code.package), module):
                return True
    return False
