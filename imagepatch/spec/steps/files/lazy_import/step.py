"""The `lazy_import` step."""

import ast
from collections import defaultdict
from dataclasses import dataclass
from typing import ClassVar

from imagepatch.code.rewrite import layout
from imagepatch.code.syntax.imports import Import, aliases_in, full_name, import_code, is_within
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import (
    ancestors,
    blocks_in,
    last_part,
    position,
    preamble_length,
)
from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import DOTTED_NAME, WORDS, key
from imagepatch.spec.steps.base import Context, PythonStep
from imagepatch.spec.steps.files.lazy_import import refusals
from imagepatch.spec.steps.files.lazy_import.placement import CAUSE, Imports


@dataclass(frozen=True, kw_only=True)
class LazyImport(PythonStep):
    """Move an import from the top of a module into the functions that use it."""

    module: str = key(DOTTED_NAME, "The module that is imported. Its submodules count too.")
    names: tuple[str, ...] = key(DOTTED_NAME.listed(), "Move only these of its names.", ())
    error: str | None = key(WORDS, "If the import fails, raise RuntimeError with this message, from the cause.", None)

    finds_common_code: ClassVar[bool] = True

    def may_hold(self, data: bytes) -> bool:
        return last_part(self.module).encode() in data

    def rewrite(self, source: Source, context: Context) -> Source:
        everywhere = self._imports(source, context)
        self._check_found(source, context, everywhere)
        with context.index.files_held():
            return self._moved(source, context, everywhere)

    def _moved(self, source: Source, context: Context, everywhere: Imports) -> Source:
        # A run with nothing to do loads this file too, and needs none of these.
        from imagepatch.spec.steps.files.lazy_import.callers import Callers
        from imagepatch.spec.steps.files.lazy_import.move import Move
        from imagepatch.spec.steps.files.lazy_import.submodules import check_submodules

        own = context.code(source)
        callers = Callers(own, context)
        eager = {statement: aliases for statement, aliases in everywhere.items() if callers.is_eager(statement)}
        self._check_plain(source, eager)
        if not self.names:
            callers.check_other_imports(self.module, everywhere)
        if not eager:
            callers.check_still_lazy(self.module, everywhere)
            callers.check_all_followed(self.module)
            return source
        move = Move(own, context, eager=eager, error=self.error)
        callers.check_own(move.needs)
        move.check_package()
        check_submodules(own, context, eager, move.ahead_of)
        callers.check_others(move.needs)
        callers.check_all_followed(self.module)
        while (unfolded := layout.unfold(source, [*eager, *move.ahead_of])) is not source:
            # Every position has changed.
            source, own = unfolded, context.code(unfolded)
            top_level = set(source.tree.body)
            eager = {each: aliases for each, aliases in self._imports(source, context).items() if each in top_level}
            move = Move(own, context, eager=eager, error=self.error)
        return source.edited(move.edits())

    def _check_plain(self, source: Source, eager: Imports) -> None:
        top_level = set(source.tree.body)
        for statement, aliases in eager.items():
            if statement not in top_level:
                raise self._nested(source, statement)
            if aliases[0].name == "*":
                raise refusals.refuse(source, self.module, statement, "a star import hides which names it gives")

    def unwrite(self, source: Source, context: Context) -> Source:
        source = layout.unfold(source, self._imports(source, context))
        imports = self._imports(source, context)
        removals = layout.remove_statements(source, [_with_its_guard(source, statement) for statement in imports])
        first = source.tree.body[preamble_length(source.tree)]
        return source.edited([*removals, layout.insert_before(source, first, _merged_code(imports))])

    def _imports(self, source: Source, context: Context) -> Imports:
        """The module's imports, in every scope."""
        found: Imports = {}
        for statement, alias in aliases_in(sorted(_all_imports(source), key=position)):
            if self._selects(statement, alias, context):
                found.setdefault(statement, []).append(alias)
        return found

    def _selects(self, statement: Import, alias: ast.alias, context: Context) -> bool:
        named = not self.names or alias.name in self.names or bound_name(alias) in self.names
        return named and is_within(full_name(statement, alias, context.package), self.module)

    def _check_found(self, source: Source, context: Context, imports: Imports) -> None:
        if not imports:
            raise self._absent(source, context)
        seen = set()
        for aliases in imports.values():
            for alias in aliases:
                seen.update([alias.name, bound_name(alias)])
        for name in self.names:
            if name not in seen:
                raise Drift(
                    f"{name} to be imported from {self.module}",
                    "that it isn't",
                    line=min(statement.lineno for statement in imports),
                    key="names",
                    fix="update `names`",
                )

    def _absent(self, source: Source, context: Context) -> Absent:
        wanted = self.module
        expected = f"an import of {self.module}"
        if self.names:
            wanted += f".{self.names[0]}"
            expected += f" that gives {', '.join(self.names)}"
        by_name = {}
        for statement, alias in aliases_in(_all_imports(source)):
            by_name[full_name(statement, alias, context.package)] = statement
        fix = "if the import has gone, drop the patch"
        close = nearest(wanted, by_name, cutoff=0.5)
        if not close:
            return Absent(expected, "none", fix=fix, key="module")
        found = f"none; the nearest is {brief(source.segment(by_name[close]))}"
        return Absent(expected, found, line=by_name[close].lineno, fix=fix, key="module")

    def _nested(self, source: Source, statement: Import) -> Drift:
        enclosing = [node for node in ancestors(source.tree, statement) if isinstance(node, ast.stmt)]
        parent = enclosing[-1]
        return Drift(
            f"a plain import of {self.module} at the top level",
            f"it inside `{brief(source.line(parent.lineno))}`, which runs at import time",
            line=statement.lineno,
            fix="make it a plain import first, with a `replace` step ahead of this one",
        )


def _all_imports(source: Source) -> list[Import]:
    imports = []
    for block in blocks_in(source.tree):
        imports += [statement for statement in block if isinstance(statement, Import)]
    return imports


def _with_its_guard(source: Source, statement: Import) -> ast.stmt:
    """The `try` that this step put around the import, or else the import itself."""
    parent = ancestors(source.tree, statement)[-1]
    if isinstance(parent, ast.Try) and any(handler.name == CAUSE for handler in parent.handlers):
        return parent
    return statement


def _merged_code(imports: Imports) -> str:
    """The imports as sorted lines, with each name once."""
    first_statements: dict[str, Import] = {}
    names: dict[str, dict[str, ast.alias]] = defaultdict(dict)
    for statement, aliases in imports.items():
        origin = _origin(statement, aliases)
        first_statements.setdefault(origin, statement)
        for alias in aliases:
            names[origin][ast.unparse(alias)] = alias
    lines = [import_code(first_statements[origin], list(names[origin].values())) for origin in sorted(names)]
    return "\n".join(lines)


def _origin(statement: Import, aliases: list[ast.alias]) -> str:
    """The same for imports that can share a line."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module or ""
    return aliases[0].name + " "  # the space keeps `import a` apart from `from a import b`
