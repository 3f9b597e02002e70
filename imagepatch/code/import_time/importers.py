"""The functions that import a module by its name."""

import ast

from imagepatch.code.import_time.arguments import Arguments
from imagepatch.code.import_time.constants import CHANGEABLE, UNDECIDED, literals_of, texts_of
from imagepatch.code.index.code import Code
from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.walk import first_part, last_part

IMPORTERS = ("import_module", "__import__", "find_spec")
_PACKAGE, _FROM_LIST, _LEVEL = 1, 3, 4  # the places of these arguments


def modules_loaded(code: Code, function: str, arguments: Arguments) -> list[str]:
    names = _modules_named(code, function, arguments)
    if last_part(function) == "find_spec":
        return [name.rpartition(".")[0] for name in names if "." in name]
    submodules = [f"{name}.{item}" for name in names for item in _from_list(arguments)]
    return names + submodules


def module_returned(code: Code, function: str, arguments: Arguments) -> list[str]:
    names = _modules_named(code, function, arguments)
    if last_part(function) == "__import__" and not _from_list(arguments):
        return [first_part(name) for name in names]
    return names


def is_name_known(arguments: Arguments) -> bool:
    meanings = [meaning for meaning in arguments.get(0, "name") if meaning not in (CHANGEABLE, UNDECIDED)]
    return bool(meanings) and len(texts_of(meanings)) == len(meanings)


def _modules_named(code: Code, function: str, arguments: Arguments) -> list[str]:
    packages = [code.package]
    dots = ""
    if last_part(function) == "__import__":
        level = literals_of(arguments.get(_LEVEL, "level"))[0]
        if isinstance(level, int):
            dots = "." * min(level, len(code.name))
    else:
        packages = texts_of(arguments.get(_PACKAGE, "package")) or packages
    names = [dots + name for name in texts_of(arguments.get(0, "name"))]
    return [_absolute(name, package) for name in names for package in packages]


def _absolute(name: str, package: str) -> str:
    plain = name.lstrip(".")
    return imported_from(ast.ImportFrom(plain, [], len(name) - len(plain)), package)


def _from_list(arguments: Arguments) -> list[str]:
    lists = [literal for literal in literals_of(arguments.get(_FROM_LIST, "fromlist")) if type(literal) is tuple]
    return [str(item) for items in lists for item in items]
