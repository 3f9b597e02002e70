import ast
from dataclasses import dataclass

from imagepatch.core.drift import Drift
from imagepatch.core.fields import Invalid, key
from imagepatch.source import layout
from imagepatch.source.imports import Import, bound_object, full_name, import_code
from imagepatch.source.match import same
from imagepatch.source.pattern import Pattern
from imagepatch.source.scopes import Names, bound_name
from imagepatch.source.text import Source, brief
from imagepatch.source.walk import own_statements, preamble_length
from imagepatch.steps.base import Context, PythonStep
from imagepatch.steps.files.python_fields import PATTERN


@dataclass(frozen=True, kw_only=True)
class AddImport(PythonStep):
    """Import something at the top of the module, unless it already does."""

    code: Pattern = key(PATTERN, "One or more import statements.")

    def __post_init__(self) -> None:
        if self.code.holes or not all(isinstance(statement, Import) for statement in self.code.body):
            raise Invalid("must hold plain imports only", "use `insert` for other code", key="code")

    @property
    def anchored(self) -> bool:
        return False

    def rewrite(self, source: Source, context: Context) -> Source:
        have = {_meaning(s, alias, context) for s in source.tree.body if isinstance(s, Import) for alias in s.names}
        lines = []
        for statement in self.code.body:
            assert isinstance(statement, Import)
            if missing := [alias for alias in statement.names if _meaning(statement, alias, context) not in have]:
                _check_unclaimed(source, statement, missing, context)
                lines.append(import_code(statement, missing))
        if not lines:
            return source
        start = preamble_length(source.tree)
        source = layout.unfold(source, source.tree.body[max(start - 1, 0) :][:1])
        return source.edited([layout.insert_at(source, source.tree.body, start, "\n".join(lines), leans_up=True)])

    def unwrite(self, source: Source, context: Context) -> Source:
        def ours(source: Source) -> list[ast.stmt]:
            return [s for s in source.tree.body if any(same(s, other) for other in self.code.body)]

        source = layout.unfold(source, ours(source))
        return source.edited(layout.remove_statements(source, ours(source)))


def _meaning(statement: Import, alias: ast.alias, context: Context) -> tuple[str, str]:
    return bound_name(alias), full_name(statement, alias, context.package)


def _check_unclaimed(source: Source, statement: Import, aliases: list[ast.alias], context: Context) -> None:
    bindings = Names(source.tree, lambda _: False).module.bindings
    imports = (s for s in own_statements(source.tree) if isinstance(s, Import))
    objects = {alias: bound_object(s, alias, context.package) for s in imports for alias in s.names}
    for alias in aliases:
        for binding in bindings.get(bound_name(alias), ()) if alias.name != "*" else ():
            if objects.get(binding.node) != bound_object(statement, alias, context.package):
                line = binding.node.lineno
                found = f"that the module gives it another meaning: {brief(source.line(line))}"
                raise Drift(
                    f"the name {bound_name(alias)} to be free",
                    found,
                    line=line,
                    fix="import it `as` another name",
                    key="code",
                )
