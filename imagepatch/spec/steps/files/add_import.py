"""The `add_import` step."""

import ast
import sys
from dataclasses import dataclass

from imagepatch.code.match.matcher import same
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.rewrite import layout
from imagepatch.code.syntax.early_uses import EarlyUses
from imagepatch.code.syntax.imports import Import, aliases_in, full_name, import_code
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import first_part, position, preamble_length
from imagepatch.core.fields import Invalid, key
from imagepatch.core.trees.file import File
from imagepatch.spec.steps.base import Context, PythonStep
from imagepatch.spec.steps.files.python_fields import PATTERN


@dataclass(frozen=True, kw_only=True)
class AddImport(PythonStep):
    """Import something at the top of the module, unless it already does."""

    code: Pattern = key(PATTERN, "One or more import statements.")

    def __post_init__(self) -> None:
        if self.code.metavariables or not all(isinstance(statement, Import) for statement in self.code.body):
            raise Invalid("must hold plain imports only", "use `insert` for other code", key="code")

    @property
    def anchored(self) -> bool:
        return False

    def rewrite(self, source: Source, context: Context) -> Source:
        present = _top_level_meanings(source, context)
        lines = []
        for statement in self.code.body:
            assert isinstance(statement, Import)
            missing = [alias for alias in statement.names if _meaning(statement, alias, context) not in present]
            if missing:
                lines.append(import_code(statement, missing))
        if lines:
            source = _with_lines(source, preamble_length(source.tree), lines)
        return self._in_time(source, context)

    def follow_up(self, file: File, context: Context) -> File:
        return file.holding(self._in_time(read_source(file.data or b""), context).data)

    def _in_time(self, source: Source, context: Context) -> Source:
        """Repeat an import that the module has only below the code that needs it."""
        for statement, alias in aliases_in(self.code.body):
            index = _needed_early(source, statement, alias, context)
            if index is None:
                continue
            # Another package may rely on what the module does first, such as setting a variable or the path.
            is_standard = first_part(full_name(statement, alias, context.package)) in sys.stdlib_module_names
            index = preamble_length(source.tree) if is_standard else index
            source = _with_lines(source, index, [import_code(statement, [alias])])
        return source

    def unwrite(self, source: Source, context: Context) -> Source:
        source = layout.unfold(source, self._added(source))
        return source.edited(layout.remove_statements(source, self._added(source)))

    def _added(self, source: Source) -> list[ast.stmt]:
        """Where one stands twice, the second is upstream's own."""
        added = set()
        for ours in self.code.body:
            added.update([statement for statement in source.tree.body if same(statement, ours)][:1])
        return sorted(added, key=position)


def _with_lines(source: Source, index: int, lines: list[str]) -> Source:
    if source.tree.body:
        neighbour = source.tree.body[max(index - 1, 0)]  # the statement above, or else the first of all
        source = layout.unfold(source, [neighbour])
    return source.edited([layout.insert_at(source, source.tree.body, index, "\n".join(lines), leans_up=True)])


def _needed_early(source: Source, statement: Import, alias: ast.alias, context: Context) -> int | None:
    """The index of the first statement that needs the name, if that stands above the module's import of it."""
    wanted = _meaning(statement, alias, context)
    for index, candidate in enumerate(source.tree.body):
        if any(_meaning(*pair, context) == wanted for pair in aliases_in([candidate])):
            return EarlyUses(source).first_to_need(bound_name(alias), index)
    return None


def _meaning(statement: Import, alias: ast.alias, context: Context) -> tuple[str, str]:
    """The name that is bound, and what is imported. However two imports are spelt, these say if they are the same."""
    return bound_name(alias), full_name(statement, alias, context.package)


def _top_level_meanings(source: Source, context: Context) -> set[tuple[str, str]]:
    return {_meaning(statement, alias, context) for statement, alias in aliases_in(source.tree.body)}
