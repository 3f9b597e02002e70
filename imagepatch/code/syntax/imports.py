"""What an import statement names and binds."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from imagepatch.code.syntax.scopes import bound_name

STAR_IMPORT = re.compile(rb"import[\s\\]*\*")
# The origin and the list. It finds too many, as in a string, but never too few.
FROM_IMPORT = re.compile(
    rb"from\b[ \t]*([\w.]+?)[ \t\\\r\n]*\bimport\b[ \t]*(\((?:#[^\n]*\n|[^)#])*\)|(?:\\\r?\n|[^\n])*)"
)

Import = ast.Import | ast.ImportFrom


def aliases_in(statements: Iterable[ast.AST]) -> Iterator[tuple[Import, ast.alias]]:
    """Each name that the imports among the statements list, with its statement."""
    for statement in statements:
        if isinstance(statement, Import):
            for alias in statement.names:
                yield statement, alias


def imported_from(statement: ast.ImportFrom, package: str) -> str:
    """The absolute name after `from`. `package` is the one that holds the importing module."""
    if not statement.level:
        return _dotted(statement.module)
    parents = package.split(".")
    levels_up = statement.level - 1  # one dot is the package itself
    kept = max(len(parents) - levels_up, 0)
    return _dotted(*parents[:kept], statement.module)


def full_name(statement: Import, alias: ast.alias, package: str) -> str:
    """The absolute name of one imported thing: `a.b` for both `import a.b` and `from a import b`."""
    if isinstance(statement, ast.Import):
        return alias.name
    return _dotted(imported_from(statement, package), alias.name)


def bound_object(statement: Import, alias: ast.alias, package: str) -> str:
    """The full name of what the import binds. `import a.b` binds `a`."""
    if isinstance(statement, ast.Import) and not alias.asname:
        return bound_name(alias)
    return full_name(statement, alias, package)


def origin_of(tree: ast.Module, name: str, package: str) -> tuple[str, str] | None:
    """The module that a top-level `from` import takes a name from, and what it is called there."""
    for statement in reversed(tree.body):  # the last import of a name wins
        if not isinstance(statement, ast.ImportFrom):
            continue
        for alias in reversed(statement.names):
            if bound_name(alias) == name:
                return imported_from(statement, package), alias.name
    return None


def package_of(module: str, path: str) -> str:
    """What a relative import in the module's file starts from."""
    if path.endswith("/__init__.py"):
        return module
    parent, _, _ = module.rpartition(".")
    return parent


def is_within(name: str, module: str) -> bool:
    """Whether a dotted name is the module, or something inside it."""
    return name == module or name.startswith(module + ".")


def import_code(statement: Import, aliases: list[ast.alias]) -> str:
    """The statement, written out for just these names."""
    if isinstance(statement, ast.Import):
        return ast.unparse(ast.Import(aliases))
    return ast.unparse(ast.ImportFrom(statement.module, aliases, statement.level))


def _dotted(*parts: str | None) -> str:
    return ".".join(part for part in parts if part)


def sort_key(statement: ast.AST) -> str:
    """That of an import, as isort has it. Anything else comes after them all."""
    if isinstance(statement, ast.Import):
        return f"1 {statement.names[0].name.lower()}"
    if isinstance(statement, ast.ImportFrom):
        return "0" if statement.module == "__future__" else f"2 {(statement.module or '').lower()}"
    return "3"


def sorted_place(names: Sequence[str], start: int, end: int, new: str) -> int:
    """Where a name goes in `names[start:end]`. Names that are sorted stay so."""
    index = start
    while 0 < index < end and names[index - 1] <= names[index] < new:
        index += 1
    return index
