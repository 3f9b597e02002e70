import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.errors import nearest
from imagepatch.core.fields import DOTTED_NAME, WORDS, key
from imagepatch.source import layout
from imagepatch.source.import_time import ImportTime, is_main_guard
from imagepatch.source.imports import Import, full_name, import_code, is_within
from imagepatch.source.scopes import Names, Use, bound_name, has_lazy_annotations
from imagepatch.source.text import Edit, Source, brief, least_edit, string_literal
from imagepatch.source.walk import Block, Function, ancestors, blocks_in, dotted_name, position, preamble_length
from imagepatch.steps.base import Context, PythonStep
from imagepatch.steps.files.lazy_import import refusals
from imagepatch.steps.files.lazy_import.placement import statements_to_precede

Imports = dict[Import, list[ast.alias]]
_CAUSE = "_import_error"


@dataclass(frozen=True, kw_only=True)
class LazyImport(PythonStep):
    """Move an import from the top of a module into the functions that use it."""

    module: str = key(DOTTED_NAME, "The module that is imported. Its submodules count too.")
    names: tuple[str, ...] = key(DOTTED_NAME.listed(), "Move only these of its names.", ())
    error: str | None = key(WORDS, "If the import fails, raise RuntimeError with this message, from the cause.", None)

    def may_hold(self, data: bytes) -> bool:
        return self.module.rpartition(".")[2].encode() in data

    def rewrite(self, source: Source, context: Context) -> Source:
        everywhere = self._imports(source, context)
        self._check_found(source, context, everywhere)
        import_time = ImportTime(source.tree)
        running = set(import_time.nodes)
        eager = {statement: aliases for statement, aliases in everywhere.items() if statement in running}
        for statement, aliases in eager.items():
            if statement not in source.tree.body:
                raise self._nested(source, statement)
            if aliases[0].name == "*":
                raise refusals.refuse(source, self.module, statement, "a star import hides which names it gives")
        if not eager:
            return source
        move = _Move(self, source, context, eager, import_time)
        unfolded = layout.unfold(source, [*eager, *move.ahead_of])
        return source.edited(move.edits()) if unfolded is source else self.rewrite(unfolded, context)

    def unwrite(self, source: Source, context: Context) -> Source:
        source = layout.unfold(source, self._imports(source, context))
        imports = self._imports(source, context)
        merged: dict[str, tuple[Import, dict[str, ast.alias]]] = {}
        doomed: list[ast.stmt] = []
        for statement, aliases in imports.items():
            origin = statement.module or "" if isinstance(statement, ast.ImportFrom) else aliases[0].name + " "
            merged.setdefault(origin, (statement, {}))[1].update({ast.unparse(alias): alias for alias in aliases})
            parent = ancestors(source.tree, statement)[-1]
            wrapped = isinstance(parent, ast.Try) and any(handler.name == _CAUSE for handler in parent.handlers)
            doomed.append(parent if wrapped and isinstance(parent, ast.Try) else statement)
        lines = "\n".join(
            import_code(statement, [*aliases.values()]) for _, (statement, aliases) in sorted(merged.items())
        )
        first = source.tree.body[preamble_length(source.tree)]
        return source.edited([*layout.remove_statements(source, doomed), layout.insert_before(source, first, lines)])

    def _imports(self, source: Source, context: Context) -> Imports:
        """The module's imports, in every scope."""
        statements = (s for block in blocks_in(source.tree) for s in block if isinstance(s, Import))
        found = {s: [a for a in s.names if self._selects(s, a, context)] for s in sorted(statements, key=position)}
        return {statement: aliases for statement, aliases in found.items() if aliases}

    def _selects(self, statement: Import, alias: ast.alias, context: Context) -> bool:
        named = not self.names or not {alias.name, bound_name(alias)}.isdisjoint(self.names)
        return named and is_within(full_name(statement, alias, context.package), self.module)

    def _check_found(self, source: Source, context: Context, imports: Imports) -> None:
        if not imports:
            statements = [s for block in blocks_in(source.tree) for s in block if isinstance(s, Import)]
            by_name = {full_name(s, alias, context.package): s for s in statements for alias in s.names}
            close = nearest(f"{self.module}.{self.names[0]}" if self.names else self.module, by_name, 0.5)
            raise Absent(
                f"an import of {self.module}" + (f" that gives {', '.join(self.names)}" if self.names else ""),
                f"none; the nearest is {brief(source.segment(by_name[close]))}" if close else "none",
                line=by_name[close].lineno if close else None,
                fix="if the import has gone, drop the patch",
                key="module",
            )
        seen = {name for aliases in imports.values() for alias in aliases for name in (alias.name, bound_name(alias))}
        for name in self.names:
            if name not in seen:
                line = next(iter(imports)).lineno
                raise Drift(
                    f"{name} to be imported from {self.module}",
                    "that it isn't",
                    line=line,
                    key="names",
                    fix="update `names`",
                )

    def _nested(self, source: Source, statement: Import) -> Drift:
        parent = next(node for node in reversed(ancestors(source.tree, statement)) if isinstance(node, ast.stmt))
        return Drift(
            f"a plain import of {self.module} at the top level",
            f"it inside `{brief(source.line(parent.lineno))}`, which runs at import time",
            line=statement.lineno,
            fix="make it a plain import first, with a `replace` step ahead of this one",
        )


class _Move:
    """Sorts the uses of the eager imports into those that need an import and those that are annotations."""

    def __init__(
        self, step: LazyImport, source: Source, context: Context, eager: Imports, import_time: ImportTime
    ) -> None:
        self._step, self._source, self._eager, self._import_time = step, source, eager, import_time
        self.ahead_of: dict[ast.stmt, Imports] = defaultdict(lambda: defaultdict(list))
        self._for_typing: set[ast.alias] = set()
        self._to_quote: set[ast.expr] = set()
        self._moving = {alias for aliases in eager.values() for alias in aliases}
        self._names = Names(source.tree)
        for statement, aliases in eager.items():
            for alias in aliases:
                self._follow(statement, alias, context)

    def _follow(self, statement: Import, alias: ast.alias, context: Context) -> None:
        name, names = bound_name(alias), self._names
        refusals.check_bindings(self._source, names, alias, self._moving)
        uses = [use for use in names.uses if use.node.id == name and use.scope.owner_of(name) is names.module]
        needing = uses
        if any(b.node not in self._moving and not b.typing_only for b in names.module.bindings[name]):
            needing = [use for use in uses if self._reaches(use, alias.name)]  # the root name itself stays bound
        else:
            refusals.check_exports(self._source, alias, bool(uses), context)
        if not needing:
            self._for_typing.add(alias)  # an import that vanished would leave nothing to recognise
        hosts = {id(host): host for use in needing if (host := self._host(use, alias))}
        for host in hosts.values():
            # The import makes the name local, so it must come before every read of it.
            spots = [position(use.node) for use in uses if not self._is_annotation(use) and self._body_of(use) is host]
            for target in statements_to_precede(host, spots):
                self.ahead_of[target][statement].append(alias)

    def _reaches(self, use: Use, module: str) -> bool:
        chain = [node for node in ancestors(self._source.tree, use.node) if isinstance(node, ast.Attribute)]
        return any(is_within(dotted_name(node) or "", module) for node in chain)

    def _is_annotation(self, use: Use) -> bool:
        """False for a nested function's annotation: it is evaluated when the outer function runs, like any code."""
        evaluated = use.scope.runs_with.parent and not (
            isinstance(use.annotated, ast.AnnAssign) and use.scope is use.scope.runs_with
        )
        return use.typing_only or bool(use.annotation and (not evaluated or has_lazy_annotations(self._source.tree)))

    def _body_of(self, use: Use) -> Block | None:
        """The function body, or the script's `__main__` block, that holds a use."""
        for scope in use.scope.outward():
            if isinstance(scope.node, Function):
                return scope.node.body
        guards = (s for s in self._source.tree.body if isinstance(s, ast.If) and is_main_guard(s))
        return next((s.body for s in guards if s.lineno <= use.node.lineno <= (s.body[-1].end_lineno or 0)), None)

    def _host(self, use: Use, alias: ast.alias) -> Block | None:
        source = self._source
        if self._is_annotation(use):
            self._for_typing.add(alias)
            if use.annotation:
                refusals.check_annotation(source, use)
                if not (use.typing_only or use.scope.runs_with.parent or has_lazy_annotations(source.tree)):
                    self._to_quote.add(use.annotation)
            return None
        refusals.check_call_time(source, use, self._import_time)
        if body := self._body_of(use):
            return body
        in_lambda = isinstance(use.scope.runs_with.node, ast.Lambda)
        reason = "a lambda uses it, and can't hold an import" if in_lambda else "it is used at import time"
        raise refusals.refuse(source, use.node.id, use.node, reason)

    def edits(self) -> Iterator[Edit]:
        source = self._source
        has_flag = self._first_import_of_type_checking()
        for statement, aliases in self._eager.items():
            kept = [alias for alias in aliases if alias in self._for_typing]
            lines = ""
            if kept:
                header = "" if has_flag < statement.lineno else "from typing import TYPE_CHECKING\n"
                has_flag = min(has_flag, statement.lineno)
                lines = layout.lay_out(source, f"{header}if TYPE_CHECKING:\n    {import_code(statement, kept)}", "")
            yield from self._removal(statement, aliases, lines)
        for annotation in self._to_quote:
            text = source.segment(annotation)
            quoted = string_literal(ast.unparse(annotation) if "\n" in text or "\r" in text else text, source.encoding)
            yield Edit(source.start(annotation), source.end(annotation), quoted)
        for target, imports in self.ahead_of.items():
            lines = self._guarded(import_code(statement, aliases) for statement, aliases in imports.items())
            yield layout.insert_before(source, target, layout.lay_out(source, lines, layout.indent_of(source, target)))

    def _first_import_of_type_checking(self) -> float:
        imports = (s for s in self._source.tree.body if isinstance(s, ast.ImportFrom))
        return next((s.lineno for s in imports if "TYPE_CHECKING" in map(bound_name, s.names)), float("inf"))

    def _removal(self, statement: Import, aliases: list[ast.alias], replacement: str) -> Iterator[Edit]:
        source = self._source
        if len(aliases) < len(statement.names):
            from imagepatch.source import cst

            rest = cst.drop_aliases(source.segment(statement), [statement.names.index(alias) for alias in aliases])
            yield least_edit(source, source.start(statement), source.end(statement), rest)
            if replacement:
                yield layout.insert_after(source, statement, replacement)
        elif replacement:
            yield Edit(source.start(statement), source.end(statement), replacement)
        else:
            yield layout.remove_lines(source, [statement])

    def _guarded(self, imports: Iterable[str]) -> str:
        if not self._step.error:
            return "\n".join(imports)
        body = "".join(f"    {line}\n" for line in imports)
        message = string_literal(self._step.error, self._source.encoding)
        return f"try:\n{body}except Exception as {_CAUSE}:\n    raise RuntimeError({message}) from {_CAUSE}"
