"""Finds two modules that each import a name from the other before they have defined what that one wants."""

import ast
from collections.abc import Iterator, Sequence

from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.walk import first_part, last_part, position


def circular_imports(
    index: Index, code: Code, statements: Sequence[ast.ImportFrom]
) -> Iterator[tuple[ast.ImportFrom, str, str]]:
    """The names in these top-level imports that fail, whichever of the two modules is imported first."""
    for statement in statements:
        module = imported_from(statement, code.package)
        if module == code.name or first_part(module) != first_part(code.name):
            continue
        is_importer = last_part(code.name).encode() in index.modules.source_bytes(index.modules.find(module))
        other = index.module(module) if is_importer else None
        if not isinstance(other, Code):
            continue
        for back, its_module in _from_imports(other):
            if its_module == code.name and any(_comes_later(code, alias.name, statement) for alias in back.names):
                yield from (
                    (statement, module, alias.name)
                    for alias in statement.names
                    if _comes_later(other, alias.name, back)
                )


def _from_imports(code: Code) -> Iterator[tuple[ast.ImportFrom, str]]:
    for statement in code.tree.body:
        if isinstance(statement, ast.ImportFrom):
            yield statement, imported_from(statement, code.package)


def _comes_later(code: Code, name: str, statement: ast.stmt) -> bool:
    sites = code.globals.get(name, [])
    if not sites or name == "*" or "__getattr__" in code.globals or code.path.endswith("/__init__.py"):
        return False  # a package may fall back on a submodule
    earlier = [site for site in (*sites, *code.globals.get("*", ())) if site.ready <= position(statement)]
    return not earlier and not any(site.from_outside for site in sites)
