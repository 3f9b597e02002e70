import ast
import sys
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.fields import key, one_of
from imagepatch.source import layout
from imagepatch.source.imports import Import, full_name
from imagepatch.source.match import Captures, Match, find, is_elif, statements_at
from imagepatch.source.pattern import Pattern
from imagepatch.source.scopes import bound_name
from imagepatch.source.template import fill
from imagepatch.source.text import Edit, Source, brief
from imagepatch.source.walk import Block, Region, ancestors, block_holding, preamble_length, regions
from imagepatch.steps.base import Context, PythonStep
from imagepatch.steps.files.counted import Counted, check_count, how_many
from imagepatch.steps.files.no_match import no_match
from imagepatch.steps.files.python_fields import IN_DOC, PATTERN, REGIONS, check_captures


class _Slot(NamedTuple):
    """The gap before `block[index]`. The code leans on the statement above the gap, or on the one below."""

    block: Block
    index_: int
    leans_up: bool
    captures: Captures

    @property
    def neighbour(self) -> ast.stmt | None:
        return self.block[self.index_ - (self.leans_up and self.index_ > 0)] if self.block else None


@dataclass(frozen=True, kw_only=True)
class Insert(Counted, PythonStep):
    """Insert statements."""

    exactly_one_of = ("at", "before", "after")

    code: Pattern = key(PATTERN, "The statements. They may use the captures of `before` or `after`.")
    at: str | None = key(one_of("start", "end"), "The start or end of the module, or of what `in` names.", None)
    before: Pattern | None = key(PATTERN, "The statement to go before.", None)
    after: Pattern | None = key(PATTERN, "The statement to go after.", None)
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def __post_init__(self) -> None:
        check_captures(self._anchor, self.code, "code")

    @property
    def _anchor(self) -> Pattern | None:
        return self.before or self.after

    @property
    def anchored(self) -> bool:
        return bool(self._anchor or self.in_)

    def may_hold(self, data: bytes) -> bool:
        named = not self.in_ or any(name.rpartition(".")[2].encode() in data for name in self.in_)
        return named and (not self._anchor or self._anchor.may_be_in(data))

    def rewrite(self, source: Source, context: Context) -> Source:
        slots = self._slots(source)
        if self._anchor:
            expected = how_many(self.count, "match of ", "matches of ") + f"`{self._anchor}`"
            if not slots:
                raise no_match(source, self._anchor, self.in_, expected, "before" if self.before else "after")
        else:
            expected = how_many(self.count, "definition of ", "definitions of ") + " or ".join(self.in_)
        if self.anchored:
            check_count(self.count, [slot.neighbour.lineno if slot.neighbour else 1 for slot in slots], expected)
        empty = [slot for slot in slots if not self._inserted(slot)]
        unfolded = layout.unfold(source, [slot.neighbour for slot in empty if slot.neighbour])
        if unfolded is not source:
            source, empty = unfolded, [slot for slot in self._slots(unfolded) if not self._inserted(slot)]
        return source.edited(self._edit(source, slot) for slot in empty)

    def unwrite(self, source: Source, context: Context) -> Source:
        def inserted(source: Source) -> list[ast.stmt]:
            return [statement for slot in self._slots(source) for statement in self._inserted(slot)]

        source = layout.unfold(source, inserted(source))
        return source.edited(layout.remove_statements(source, inserted(source)))

    def _slots(self, source: Source) -> list[_Slot]:
        scope = regions(source, self.in_)
        if not self._anchor:
            return [self._start(region) if self.at == "start" else self._end(region) for region in scope]
        slots = {}
        for match in find(source, self._anchor, scope, statements=False):
            first, last = _statements_of(source, match)
            block = block_holding(source.tree, first)
            index = block.index(first) if self.before else block.index(last) + 1
            slots[first] = _Slot(block, index, bool(self.after), match.captures)
        # The inserted code may hold the anchor too.
        ours = {node for slot in slots.values() for s in self._inserted(slot) for node in ast.walk(s)}
        return [slot for statement, slot in slots.items() if statement not in ours]

    def _start(self, region: Region) -> _Slot:
        index = preamble_length(region)
        needed = {node.id for s in self.code.body for node in ast.walk(s) if isinstance(node, ast.Name)}
        needed -= {bound_name(alias) for s in self.code.body if isinstance(s, Import) for alias in s.names}
        for statement in region.body[index:]:  # an import that the code needs may stay above it
            if not isinstance(statement, Import) or needed.isdisjoint(map(bound_name, statement.names)):
                break
            index += 1
        return _Slot(region.body, index, True, {})

    def _end(self, region: Region) -> _Slot:
        last = region.body[-1] if region.body else None
        # Code after a function's closing `return` would never run.
        if isinstance(last, ast.Return | ast.Raise) and type(last) is not type(self.code.body[-1]):
            return _Slot(region.body, len(region.body) - 1, False, {})
        return _Slot(region.body, len(region.body), True, {})

    def _inserted(self, slot: _Slot) -> Block:
        """The code, if it is at the slot. Harmless imports may stand in between."""
        block, size = slot.block, len(self.code.body)
        forward = bool(self.after) or self.at == "start"
        index = slot.index_
        while True:
            start = index if forward else index - size
            if start >= 0 and (length := statements_at(self.code, block, start, slot.captures)):
                return block[start : start + length]
            passed = block[index:][:1] if forward else block[:index][-1:]
            if not passed or not _may_stand_between(passed[0]):
                return []
            index += 1 if forward else -1

    def _edit(self, source: Source, slot: _Slot) -> Edit:
        neighbour = slot.neighbour
        if neighbour and slot.leans_up and slot.index_ and _never_falls_through(neighbour):
            found = f"that nothing runs after `{brief(source.line(neighbour.lineno))}`"
            raise Drift(
                "a place where the code would run",
                found,
                line=neighbour.lineno,
                fix="use `before`, or a `replace` step",
            )
        lines = fill(source, self.code, slot.captures, layout.indent_of(source, neighbour) if neighbour else "")
        return layout.insert_at(source, slot.block, slot.index_, lines, leans_up=slot.leans_up)


def _statements_of(source: Source, match: Match) -> tuple[ast.stmt, ast.stmt]:
    """The first and last statement of a match; for an expression, the statement that holds it."""
    if isinstance(match.nodes[0], ast.stmt):
        return match.nodes[0], match.nodes[-1]
    chain = ancestors(source.tree, match.nodes[0])
    holder = next(node for node in reversed(chain) if isinstance(node, ast.stmt) and not is_elif(source, node))
    return holder, holder


def _may_stand_between(statement: ast.stmt) -> bool:
    """Not a module's import of a package: getting ahead of that is often the very purpose."""
    if not isinstance(statement, Import):
        return False
    names = [full_name(statement, alias, "?") for alias in statement.names]
    return statement.col_offset > 0 or all(name.partition(".")[0] in sys.stdlib_module_names for name in names)


def _never_falls_through(statement: ast.stmt) -> bool:
    while isinstance(statement, ast.If) and statement.orelse and _never_falls_through(statement.body[-1]):
        statement = statement.orelse[-1]
    if isinstance(statement, ast.With | ast.AsyncWith):  # it could swallow an exception, but not a return
        return isinstance(statement.body[-1], ast.Return)
    if isinstance(statement, ast.Try):
        ends = [(statement.orelse or statement.body)[-1], *(handler.body[-1] for handler in statement.handlers)]
        return all(map(_never_falls_through, ends))
    return isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break)
