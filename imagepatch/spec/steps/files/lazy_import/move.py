"""Works out which functions need each import, and makes the edits that move it there."""

import ast
import bisect
from collections import defaultdict
from collections.abc import Iterator

from imagepatch.code.import_time.flow import is_main_guard
from imagepatch.code.index.code import Code
from imagepatch.code.rewrite import layout
from imagepatch.code.rewrite.items import comma_list_of
from imagepatch.code.syntax.imports import Import, aliases_in, import_code, is_within
from imagepatch.code.syntax.scopes import Names, Use, bound_name, has_lazy_annotations
from imagepatch.code.syntax.text import NEWLINE, Edit, string_literal
from imagepatch.code.syntax.walk import (
    Block,
    Function,
    Position,
    ancestors,
    dotted_name,
    first_line,
    last_line,
    position,
)
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.lazy_import import refusals
from imagepatch.spec.steps.files.lazy_import.annotations import Annotations
from imagepatch.spec.steps.files.lazy_import.exports import check_exports
from imagepatch.spec.steps.files.lazy_import.placement import CAUSE, Imports, Needs, statements_to_precede


class Move:
    """Sorts the uses of the eager imports into those that need an import and those that are annotations.

    Making one raises Drift if an import can't move. `ahead_of` has the imports to put before each statement.
    """

    def __init__(self, own: Code, context: Context, *, eager: Imports, error: str | None) -> None:
        self._source = source = own.source
        self._context = context
        self._eager = eager
        self._has_lazy_annotations = has_lazy_annotations(source.tree)
        self._annotations = Annotations(own, context)
        self._main_guards = [node for node in source.tree.body if isinstance(node, ast.If) and is_main_guard(node)]
        self._error = error
        self._names = Names(source.tree)
        self._moving = {alias for aliases in eager.values() for alias in aliases}
        self._for_typing: set[ast.alias] = set()  # these stay, under `if TYPE_CHECKING`
        self._to_quote: set[ast.expr] = set()
        self.ahead_of: dict[ast.stmt, Imports] = defaultdict(lambda: defaultdict(list))
        self.needs: Needs = {}
        self._uses: dict[str, list[Use]] = defaultdict(list)
        for use in self._names.uses:
            self._uses[use.node.id].append(use)
        self._leaving: dict[ast.alias, bool] = {}  # whether each name that leaves the module is used in it
        for statement, aliases in eager.items():
            for alias in aliases:
                self._follow(statement, alias)

    def check_package(self) -> None:
        """Raises Drift if other code needs the names, or reads the annotations."""
        for alias, used in self._leaving.items():
            check_exports(self._source, alias, used=used, context=self._context)
        self._annotations.check_readers()

    def _follow(self, statement: Import, alias: ast.alias) -> None:
        refusals.check_bindings(self._source, self._names, alias, self._moving)
        name = bound_name(alias)
        uses = self._uses_of_global(name)
        if self._stays_bound(name):  # as `a` does by `import a`, when `import a.b` moves
            needing = [use for use in uses if self._reaches(use, alias.name)]
        else:
            self._leaving[alias] = bool(uses)
            needing = uses
        if not needing:
            self._for_typing.add(alias)  # an import that vanished would leave nothing to recognise
        hosts = {}  # by identity, since a list can't be a key
        for use in needing:
            if self._is_annotation(use):
                self._keep_for_typing(use, alias)
            else:
                host = self._host(use)
                hosts[id(host)] = host
        # The import makes the name local, so it must come before every read of it.
        reads: dict[int, dict[Position, ast.Name]] = defaultdict(dict)
        for use in uses:
            if not self._is_annotation(use):
                reads[id(self._body_of(use))][position(use.node)] = use.node
        for identity, host in hosts.items():
            ordered = sorted(reads[identity])
            for target in statements_to_precede(host, ordered):
                self.ahead_of[target][statement].append(alias)
                following = bisect.bisect_left(ordered, (first_line(target), 0))
                self.needs[target] = reads[identity][ordered[following]]

    def _uses_of_global(self, name: str) -> list[Use]:
        return [use for use in self._uses[name] if use.scope.owner_of(name) is self._names.module]

    def _stays_bound(self, name: str) -> bool:
        bindings = self._names.module.bindings[name]
        return any(binding.node not in self._moving and not binding.typing_only for binding in bindings)

    def _reaches(self, use: Use, module: str) -> bool:
        """Whether the attributes that are read from the name lead into the module."""
        chain = [node for node in ancestors(self._source.tree, use.node) if isinstance(node, ast.Attribute)]
        return any(is_within(dotted_name(node) or "", module) for node in chain)

    def _is_annotation(self, use: Use) -> bool:
        """False for a nested function's annotation: it is evaluated when the outer function runs, like any code."""
        if use.typing_only:
            return True
        if not use.annotation:
            return False
        annotates_a_local = isinstance(use.annotated, ast.AnnAssign) and use.scope is use.scope.runs_with
        return _runs_with_module(use) or annotates_a_local or self._has_lazy_annotations

    def _keep_for_typing(self, use: Use, alias: ast.alias) -> None:
        self._for_typing.add(alias)
        if not use.annotation:
            return
        self._annotations.add(use)
        if _runs_with_module(use) and not use.typing_only and not self._has_lazy_annotations:
            self._to_quote.add(use.annotation)

    def _body_of(self, use: Use) -> Block | None:
        """The function body, or the script's `__main__` block, that holds a use."""
        for scope in use.scope.outward():
            if isinstance(scope.node, Function):
                return scope.node.body
        for statement in self._main_guards:
            if statement.lineno <= use.node.lineno <= last_line(statement.body[-1]):
                return statement.body
        return None

    def _host(self, use: Use) -> Block:
        """The body that must import the name for this use."""
        refusals.check_not_compiled(self._source, use)
        if body := self._body_of(use):
            return body
        in_lambda = isinstance(use.scope.runs_with.node, ast.Lambda)
        reason = "a lambda uses it, and can't hold an import" if in_lambda else "it is used at import time"
        raise refusals.refuse(self._source, use.node.id, use.node, reason)

    def edits(self) -> list[Edit]:
        return [*self._top_level_edits(), *self._quoting_edits(), *self._insertions()]

    def _top_level_edits(self) -> Iterator[Edit]:
        flag_is_added = False
        for statement, aliases in self._eager.items():
            kept = [alias for alias in aliases if alias in self._for_typing]
            replacement = ""
            if kept:
                code = f"if TYPE_CHECKING:\n    {import_code(statement, kept)}"
                if not flag_is_added and not self._has_flag_above(statement):
                    code = f"from typing import TYPE_CHECKING\n{code}"
                    flag_is_added = True
                replacement = layout.lay_out(self._source, code, indent="")
            yield from self._removal(statement, aliases, replacement)

    def _has_flag_above(self, statement: Import) -> bool:
        """Whether an earlier line imports TYPE_CHECKING."""
        body = self._source.tree.body
        above = [other for other in body if isinstance(other, ast.ImportFrom) and other.lineno < statement.lineno]
        return any(bound_name(alias) == "TYPE_CHECKING" for _, alias in aliases_in(above))

    def _removal(self, statement: Import, aliases: list[ast.alias], replacement: str) -> Iterator[Edit]:
        source = self._source
        if len(aliases) < len(statement.names):
            yield from comma_list_of(source, statement).removed([statement.names.index(alias) for alias in aliases])
            if replacement:
                yield layout.insert_after(source, statement, replacement)
        elif replacement:
            yield Edit(source.start(statement), source.end(statement), replacement)
        else:
            yield layout.remove_lines(source, [statement])

    def _quoting_edits(self) -> Iterator[Edit]:
        source = self._source
        for annotation in self._to_quote:
            text = source.segment(annotation)
            if NEWLINE.search(text):
                text = ast.unparse(annotation)
            yield Edit(source.start(annotation), source.end(annotation), string_literal(text, source.encoding))

    def _insertions(self) -> Iterator[Edit]:
        source = self._source
        for target, imports in self.ahead_of.items():
            code = self._guarded([import_code(statement, aliases) for statement, aliases in imports.items()])
            lines = layout.lay_out(source, code, layout.indent_of(source, target))
            yield layout.insert_before(source, target, lines)

    def _guarded(self, imports: list[str]) -> str:
        if not self._error:
            return "\n".join(imports)
        body = "".join(f"    {line}\n" for line in imports)
        message = string_literal(self._error, self._source.encoding)
        return f"try:\n{body}except Exception as {CAUSE}:\n    raise RuntimeError({message}) from {CAUSE}"


def _runs_with_module(use: Use) -> bool:
    return isinstance(use.scope.runs_with.node, ast.Module)
