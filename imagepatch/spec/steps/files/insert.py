"""The `insert` step."""

import ast
import itertools
import sys
from collections.abc import Iterable
from dataclasses import dataclass

from imagepatch.code.match.anchors import find_anchors, statements_of
from imagepatch.code.match.gaps import Copy, Slot, copies_beyond
from imagepatch.code.match.matcher import Match, statements_at
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.rewrite import layout
from imagepatch.code.rewrite.implicit_parts import unmentioned
from imagepatch.code.rewrite.template import fill
from imagepatch.code.syntax.flow import first_dead_end
from imagepatch.code.syntax.imports import Import, aliases_in, full_name
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Edit, Source
from imagepatch.code.syntax.walk import (
    Block,
    Definition,
    Region,
    block_holding,
    first_part,
    last_part,
    preamble_length,
    regions,
)
from imagepatch.core.drift import Drift
from imagepatch.core.fields import key, one_of, record
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import check_count, how_many
from imagepatch.spec.steps.files.follow_key import Following
from imagepatch.spec.steps.files.insert_between import Between, Gap, check_gap
from imagepatch.spec.steps.files.insert_clause import check_kinds
from imagepatch.spec.steps.files.no_match import no_match
from imagepatch.spec.steps.files.python_fields import IN_DOC, PATTERN, REGIONS, check_captures


@dataclass(frozen=True, kw_only=True)
class Insert(Following):
    """Insert statements, or an `elif`, `except` or `case` clause."""

    exactly_one_of = ("at", "before", "after", "between")

    code: Pattern = key(PATTERN, "The statements. They may use the captures of `before` or `after`.")
    at: str | None = key(one_of("start", "end"), "The start or end of the module, or of what `in` names.", None)
    before: Pattern | None = key(PATTERN, "The statement to go before.", None)
    after: Pattern | None = key(PATTERN, "The statement to go after.", None)
    between: Between | None = key(record(Between), "Both neighbours. New code between them is checked.", None)
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def __post_init__(self) -> None:
        check_captures(self._anchor, self.code, "code")
        check_kinds(self.code, self.before or self.after, self._place_key)

    @property
    def _anchor(self) -> Pattern | None:
        anchor = self.before or self.after
        if anchor and self.code.family:
            return anchor.as_clauses
        return anchor

    @property
    def _place_key(self) -> str:
        if self.at:
            return "at"
        if self.between:
            return "between"
        return "before" if self.before else "after"

    @property
    def has_pattern(self) -> bool:
        return not self.at

    @property
    def anchored(self) -> bool:
        return bool(self._anchor or self.between or self.in_)

    def may_hold(self, data: bytes) -> bool:
        if self.in_ and not self.follow and not any(last_part(name).encode() in data for name in self.in_):
            return False
        if self.between:
            return any(pattern.may_be_in(data) for pattern in self.between.patterns)
        return not self._anchor or self._anchor.may_be_in(data)

    def rewrite(self, source: Source, context: Context) -> Source:
        slots = self._slots(source)
        if self.anchored:
            self._check_count(source, slots)
        empty = self._unfilled(slots)
        if empty:
            self._check_places(source, context)
        unfolded = layout.unfold(source, [slot.neighbour for slot in empty if slot.neighbour])
        if unfolded is not source:
            empty = self._unfilled(self._slots(unfolded))
        return unfolded.edited(self._edit(unfolded, slot) for slot in empty)

    def _check_places(self, source: Source, context: Context) -> None:
        if self.between:
            for gap in self._gaps(source, self.between):
                if gap.index_of(self.code) is None:
                    check_gap(source, gap, self.code, context)
        elif not self.code.family:
            self._mind_copies(source, context)

    def _mind_copies(self, source: Source, context: Context) -> None:
        """The code may be in already, with other lines between it and its place."""
        copies = self._copies(source)
        if not copies:
            return
        unpatched = context.unpatched()
        inherited = self._inherited_copies(unpatched.data) if unpatched.data else []
        is_ours = unpatched.was_patched and len(copies) > len(inherited)
        closest = min(copies, key=lambda copy: len(copy.between))
        if is_ours or any(map(self._does_harm_twice, inherited)):
            drift = Drift(
                "the code at its place, or not there at all",
                f"it on line {closest.statement.lineno}, with other code in between",
                line=closest.statement.lineno,
                fix="if it does its job there, name that place, or drop the patch",
                key=self._place_key,
                code="duplicate",
            )
            context.object_to(drift)

    def _does_harm_twice(self, copy: Copy) -> bool:
        """Whether the copy may be this very code, which would then run twice."""
        if copy.is_nested:  # it is in another branch, and says nothing about this place
            return False
        if self._anchor:
            return True
        # To come first is the very purpose of a guard, and of code that goes ahead of a module's imports.
        is_overtaking = not self.in_ and all(isinstance(statement, Import) for statement in copy.between)
        return not is_overtaking and not all(map(_is_harmless_twice, self.code.body))

    def _inherited_copies(self, unpatched: bytes) -> list[Copy]:
        try:
            return self._copies(read_source(unpatched))
        except Drift:
            return []

    def _copies(self, source: Source) -> list[Copy]:
        """Those beyond an empty slot, in its block. One that fills another slot is explained."""
        slots = self._slots(source)
        explained = set(self._all_inserted(slots))
        copies: list[Copy] = []
        for slot in self._unfilled(slots):
            copies += copies_beyond(self.code, slot, goes_down=self._goes_down)
        return [copy for copy in copies if copy.statement not in explained]

    @property
    def _goes_down(self) -> bool:
        """Whether lines that come between the code and its place push it down, rather than up."""
        return bool(self.after or self.between) or self.at == "start"

    def unwrite(self, source: Source, context: Context) -> Source:
        source = layout.unfold(source, self._all_inserted(self._slots(source)))
        inserted = self._all_inserted(self._slots(source))
        return source.edited(layout.remove_statements(source, inserted))

    def _check_count(self, source: Source, slots: list[Slot]) -> None:
        if self._anchor:
            expected = how_many(self.count, "match of ", "matches of ") + f"`{self._anchor}`"
            if not slots:
                raise no_match(source, self._anchor, self.in_, expected, key=self._place_key)
        elif self.between:
            neighbours = " and ".join(f"`{pattern}`" for pattern in self.between.patterns)
            expected = how_many(self.count, "place ", "places ") + f"beside {neighbours}"
            if not slots:
                raise self._no_gap(source, self.between, expected)
        else:
            expected = how_many(self.count, "definition of ", "definitions of ") + " or ".join(self.in_)
        lines = [slot.neighbour.lineno if slot.neighbour else 1 for slot in slots]
        check_count(self.count, lines, expected)

    def _no_gap(self, source: Source, between: Between, expected: str) -> Drift:
        scope = regions(source, self.in_)
        for pattern in between.patterns:
            if not find_anchors(source, pattern, scope):
                return no_match(source, pattern, self.in_, expected, key="between")
        line = find_anchors(source, between.patterns[0], scope)[0].line
        found = "both, but not one above the other in one block"
        return Drift(expected, found, line=line, fix="name its neighbours as they are now", key="between")

    def _gaps(self, source: Source, between: Between) -> list[Gap]:
        return between.gaps(source, regions(source, self.in_), self.code, self.count)

    def _slots(self, source: Source) -> list[Slot]:
        if self.between:
            return [gap.slot(self.code) for gap in self._gaps(source, self.between)]
        scope = regions(source, self.in_)
        if self._anchor:
            return self._beside(source, find_anchors(source, self._anchor, scope))
        if self.at == "start":
            return [self._start(region) for region in scope]
        return [self._end(region) for region in scope]

    def _beside(self, source: Source, matches: list[Match]) -> list[Slot]:
        slots = {}  # by statement, since one may hold several matches
        for match in matches:
            first, last = statements_of(source, match)
            block = block_holding(source.tree, first)
            index = block.index(first) if self.before else block.index(last) + 1
            slots[first] = Slot(block, index, leans_up=bool(self.after), captures=match.captures)
        # The inserted code may hold the anchor too.
        ours: set[ast.AST] = set()
        for statement in self._all_inserted(slots.values()):
            ours.update(ast.walk(statement))
        return [slot for statement, slot in slots.items() if statement not in ours]

    def _start(self, region: Region) -> Slot:
        used = {node.id for node in self.code.nodes() if isinstance(node, ast.Name)}
        needed = used - _imported_names(self.code.body)
        index = preamble_length(region)
        for statement in region.body[index:]:  # an import that the code needs may stay above it
            if needed.isdisjoint(_imported_names([statement])):
                break
            index += 1
        return Slot(region.body, index, leans_up=True, captures={})

    def _end(self, region: Region) -> Slot:
        last = region.body[-1] if region.body else None
        # Code after a function's closing `return` would never run.
        if isinstance(last, ast.Return | ast.Raise) and type(last) is not type(self.code.body[-1]):
            return Slot(region.body, len(region.body) - 1, leans_up=False, captures={})
        return Slot(region.body, len(region.body), leans_up=True, captures={})

    def _unfilled(self, slots: Iterable[Slot]) -> list[Slot]:
        return [slot for slot in slots if not self._inserted(slot)]

    def _all_inserted(self, slots: Iterable[Slot]) -> list[ast.stmt]:
        return [statement for slot in slots for statement in self._inserted(slot)]

    def _inserted(self, slot: Slot) -> Block:
        """The code, if it is at the slot. Harmless imports may stand in between."""
        for start in self._possible_starts(slot):
            length = statements_at(self.code, slot.block, start, slot.captures)
            if length and not unmentioned(self.code.body, slot.block[start : start + length]):
                return slot.block[start : start + length]
        return []

    def _possible_starts(self, slot: Slot) -> list[int]:
        """The indexes at which the code counts as being at the slot, nearest first."""
        if self._goes_down:
            imports = _harmless_imports(slot.block[slot.index :])
            return [slot.index + skipped for skipped in range(imports + 1)]
        imports = _harmless_imports(reversed(slot.block[: slot.index]))
        nearest = slot.index - len(self.code.body)
        return [nearest - skipped for skipped in range(imports + 1) if skipped <= nearest]

    def _edit(self, source: Source, slot: Slot) -> Edit:
        neighbour = slot.neighbour
        indent = layout.indent_of(source, neighbour) if neighbour else ""
        lines = fill(source, self.code, slot.captures, indent)
        if self.between and slot.index and isinstance(self.code.body[0], Definition):
            lines = ("\n" if indent else "\n\n") + lines
        return layout.insert_at(source, slot.block, slot.index, lines, leans_up=slot.leans_up)


def _imported_names(statements: Block) -> set[str]:
    return {bound_name(alias) for _, alias in aliases_in(statements)}


def _harmless_imports(statements: Iterable[ast.stmt]) -> int:
    """How many of the leading statements may stand between a slot and its code."""
    return len(list(itertools.takewhile(_may_stand_between, statements)))


def _may_stand_between(statement: ast.stmt) -> bool:
    """Not a module's import of a package: getting ahead of that is often the very purpose."""
    if not isinstance(statement, Import):
        return False
    is_indented = statement.col_offset > 0
    # The package's name makes no difference, as long as it is not that of a standard module.
    names = [full_name(statement, alias, package="?") for alias in statement.names]
    return is_indented or all(first_part(name) in sys.stdlib_module_names for name in names)


def _is_harmless_twice(statement: ast.stmt) -> bool:
    is_guard = isinstance(statement, ast.If) and not statement.orelse and first_dead_end(statement.body) is not None
    return is_guard or isinstance(statement, Import | ast.Assert)
