"""Checks that no other module takes the imported name from this one."""

import ast
import re
from collections.abc import Iterator, Sequence

from imagepatch.code.import_time.constants import texts_of
from imagepatch.code.import_time.values import Values
from imagepatch.code.index.code import Code
from imagepatch.code.index.lookup import sites_of_name
from imagepatch.code.index.meanings import ModuleObject
from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import first_part, last_name, last_part, nodes_on
from imagepatch.core.drift import Drift
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.lazy_import.refusals import refuse

_BY_NAME = ("getattr", "hasattr", "setattr", "object")  # the last is mock's `patch.object`


def check_exports(source: Source, alias: ast.alias, used: bool, context: Context) -> None:
    name = bound_name(alias)
    if alias.asname == alias.name or (not used and context.package == context.module):
        raise refuse(source, name, alias, "the import re-exports it")
    for node in nodes_on(source.tree, source.lines_with("__all__")):
        is_listing = isinstance(node, ast.stmt) and not hasattr(node, "body")
        if is_listing and any(isinstance(inner, ast.Constant) and inner.value == name for inner in ast.walk(node)):
            raise refuse(source, name, node, "`__all__` re-exports it")
    own = context.code(source)
    _check_own_lookups(own, name)
    exporters = _exporters(own, name, context)
    for other in modules_matching(context, [name], _signs_of(name, exporters)):
        if line := _line_that_takes(Values(context.index, other), other, name, exporters):
            raise Drift(
                f"{name} to be needed only inside functions",
                f"{other.name} takes it from this module, on its line {line}: {brief(other.source.line(line))}",
                line=alias.lineno,
                fix=f"patch {other.name} first, so that it imports {name} by itself",
                code="import-needed",
            )


def modules_matching(context: Context, *signs: Sequence[str]) -> Iterator[Code]:
    """The package's other modules that have each sign. A sign is a choice of regular expressions.

    One that starts with plain text is many times as quick as one that starts with a choice or with `\\b`.
    """
    choices = [[re.compile(pattern.encode()) for pattern in sign] for sign in signs]
    for module, data in context.index.contents(first_part(context.module)):
        if module.name == context.module:
            continue
        if not all(any(pattern.search(data) for pattern in choice) for choice in choices):
            continue
        code = context.index.parsed(module, data)
        if isinstance(code, Code):
            yield code
        else:
            context.warn(f"{code.name} can't be parsed, so it is not known what it does with this module's names")


def _check_own_lookups(own: Code, name: str) -> None:
    for node in nodes_on(own.tree, own.source.lines_with("globals()")):
        if isinstance(node, ast.Subscript | ast.Call) and re.fullmatch(
            rf"globals\(\)(\[|\.get\()'{name}'.*", ast.unparse(node)
        ):
            raise refuse(own.source, name, node, "it is looked up by its name")


def _exporters(own: Code, name: str, context: Context) -> list[str]:
    """This module, and those that get the name through star imports, as a package's __init__ often does."""
    exporters = [own.name]
    if not own.exports(name):
        return exporters
    for exporter in exporters:
        from_it = [rf"{origin}\s*import\s*\*" for origin in _origins([exporter])]
        for other in modules_matching(context, [r"import\s*\*"], from_it):
            stars = [site.statement for site in other.globals.get("*", ())]
            origins = [imported_from(star, other.package) for star in stars if isinstance(star, ast.ImportFrom)]
            if exporter in origins and other.name not in exporters and not _binds_it_itself(other, name):
                exporters.append(other.name)
    return exporters


def _binds_it_itself(code: Code, name: str) -> bool:
    return any(not site.typing_only and not site.from_outside for site in code.globals.get(name, ()))


def _signs_of(name: str, exporters: list[str]) -> list[str]:
    """An attribute or a string of that name, or an import from one of the exporters."""
    imports = [rf"{origin}\s*import\b" for origin in _origins(exporters)]
    return [*imports, rf"{name}(?<=['\"]{name})\b", rf"\.\s*{name}\b(?<!from \.{name})"]


def _origins(modules: list[str]) -> list[str]:
    """How `from ... import` may end the name of one of the modules, as regular expressions."""
    return [*(re.escape(last_part(module)) for module in modules), r"from[ \t]*\.[. ]*"]


def _line_that_takes(values: Values, code: Code, name: str, exporters: list[str]) -> int | None:
    def is_exporter(node: ast.expr) -> bool:
        return any(isinstance(found, ModuleObject) and found.name in exporters for found in values.meanings(code, node))

    if code.name in exporters and name in (code.listed or ()):
        return int(code.globals["__all__"][0].node.lineno)
    for node in nodes_on(code.tree, code.source.lines_with(name)):
        if isinstance(node, ast.ImportFrom):
            takes = imported_from(node, code.package) in exporters and any(each.name == name for each in node.names)
        elif isinstance(node, ast.Attribute):
            takes = node.attr == name and is_exporter(node.value)
        elif isinstance(node, ast.Name):
            takes = node.id == name and code.name in exporters and sites_of_name(code, node).is_global
        elif isinstance(node, ast.Call) and last_name(node) in _BY_NAME and len(node.args) > 1:
            takes = name in texts_of(values.meanings(code, node.args[1])) and is_exporter(node.args[0])
        elif isinstance(node, ast.Constant):
            takes = any(node.value in (f"{exporter}.{name}", f"{exporter}:{name}") for exporter in exporters)
        else:
            continue
        if takes:
            return node.lineno
    return None
