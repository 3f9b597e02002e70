"""The `add_item` step."""

import ast
import bisect
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from imagepatch.code.match.matcher import captures_of, find, same
from imagepatch.code.match.pattern import Pattern, PatternError
from imagepatch.code.rewrite.commas import CommaList, pieces_of
from imagepatch.code.rewrite.items import Holder, comma_list_of, is_bare, items_of, name_of, twin_of
from imagepatch.code.syntax.imports import sorted_place
from imagepatch.code.syntax.text import Edit, Source, brief
from imagepatch.code.syntax.walk import regions
from imagepatch.core.drift import Drift
from imagepatch.core.fields import TEXT, Invalid, key
from imagepatch.spec.steps.base import Context
from imagepatch.spec.steps.files.count_key import check_count, how_many
from imagepatch.spec.steps.files.follow_key import Following
from imagepatch.spec.steps.files.lost_quotes import check_quotes
from imagepatch.spec.steps.files.no_match import no_match
from imagepatch.spec.steps.files.python_fields import IN_DOC, PATTERN, REGIONS

_ITEMS = TEXT._replace(shape="python")
# The brackets that make items parse, by what they are to go into.
_BRACKETS = {
    ast.Call: ("_(", ")"),
    ast.Dict: ("{", "}"),
    ast.Set: ("{", "}"),
    ast.List: ("[", "]"),
    ast.Tuple: ("[", "]"),
    ast.ImportFrom: ("from _ import (", ")"),
}


@dataclass(frozen=True, kw_only=True)
class AddItem(Following):
    """Add keyword arguments to a call, elements to a list, tuple or set, entries to a dict, or names to an import."""

    to: Pattern = key(PATTERN, "The call, display or `from` import, or a statement whose value it is.")
    code: str = key(_ITEMS, "The new items, with commas between them.")
    after: str | None = key(_ITEMS, "The item to go after, as a pattern. If unset: the last.", None)
    in_: tuple[str, ...] = key(REGIONS, IN_DOC, ())

    def __post_init__(self) -> None:
        if len(self.to.body) != 1 or not _holder_in(self.to.body[0]):
            hint = "write it like `connect($$$_)`, `NAMES = [$$$_]` or `from pkg import $$$_`"
            raise Invalid("is no call, list, tuple, set, dict or `from` import", hint, key="to")
        if self._parsed(self.code, "code").metavariables:
            raise Invalid("can't hold a capture", "use a `replace` step", key="code")
        are_named = all(map(name_of, self._new))
        if not are_named and isinstance(self._holder_of(self.to.body[0]), ast.Call):
            hint = "to add to a display in the call, show it, as in `frozenset({$$$_})`; for others, use `replace`"
            raise Invalid("must hold keyword arguments only", hint, key="code")
        if self.after and len(self._items_in(self.after, "after")) != 1:
            raise Invalid("must be one item", key="after")

    def _holder_of(self, node: ast.AST) -> Holder | None:
        """If `to` shows a display inside a call, as in `frozenset({$$$_})`, the items go into the display."""
        if _display_in(_holder_in(self.to.body[0])):
            return _display_in(_holder_in(node))
        return _holder_in(node)

    @property
    def _brackets(self) -> tuple[str, str]:
        holder: Any = self._holder_of(self.to.body[0])
        return _BRACKETS[type(holder)]

    def _parsed(self, items: str, key: str) -> Pattern:
        opening, closing = self._brackets
        try:
            return Pattern(f"{opening}{items}\n{closing}")
        except PatternError:
            raise Invalid(f"can't stand among the items of `{self.to}`: {brief(items)}", key=key) from None

    def _items_in(self, items: str, key: str) -> list[Any]:
        first, *others = self._parsed(items, key).body
        holder = _holder_in(first)
        if others or not holder or not items_of(holder):
            raise Invalid(f"holds no plain list of items: {brief(items)}", key=key)
        return items_of(holder)

    @cached_property
    def _new(self) -> list[Any]:
        return self._items_in(self.code, "code")

    @cached_property
    def _new_texts(self) -> list[str]:
        enclosed = Source(self._parsed(self.code, "code").code)
        start = len(self._brackets[0])
        extents = [(enclosed.start(item) - start, enclosed.end(item) - start) for item in self._new]
        return pieces_of(enclosed.text[start:-1], extents)

    def may_hold(self, data: bytes) -> bool:
        return self.to.may_be_in(data)

    def rewrite(self, source: Source, context: Context) -> Source:
        holders = self._holders(source)
        expected = how_many(self.count, "match of ", "matches of ") + f"`{self.to}`"
        if not holders:
            raise no_match(source, self.to, self.in_, expected, "to")
        check_count(self.count, [holder.lineno for holder in holders], expected)
        edits = [edit for holder in holders for edit in self._edits(source, holder)]
        if edits:
            for holder in holders:
                self._check_quotes(source, holder, context)
        return source.edited(edits)

    def _check_quotes(self, source: Source, holder: Holder, context: Context) -> None:
        """For an element that joins strings."""
        items = items_of(holder)
        if not isinstance(holder, ast.List | ast.Tuple | ast.Set) or not items or len(self._new) != 1:
            return
        are_strings = all(isinstance(item, ast.Constant) and isinstance(item.value, str) for item in items)
        if are_strings and not isinstance(self._new[0], ast.Starred):
            new = Pattern(self.code.strip().removesuffix(","))
            check_quotes(new, items[-1], source, context, line=holder.lineno, key="code")

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for holder in self._holders(source):
            if indexes := self._indexes_of_ours(holder):
                edits += _comma_list(source, holder).removed(indexes)
        return source.edited(edits)

    def _indexes_of_ours(self, holder: Holder) -> list[int]:
        items = items_of(holder)
        if self._is_a_run(holder):
            start = self._start_of_run(items)
            return [] if start is None else list(range(start, start + len(self._new)))
        ours = sorted({items.index(twin) for new in self._new if (twin := twin_of(new, items))})
        return ours[1:] if isinstance(holder, ast.ImportFrom) and len(ours) == len(items) else ours

    def _holders(self, source: Source) -> list[Holder]:
        matches = find(source, self.to, regions(source, self.in_), statements=False)
        holders = [holder for match in matches if (holder := self._holder_of(match.nodes[0]))]
        if self.count == "all" or len(holders) <= self.count:
            return holders
        return [holder for holder in holders if self._places(holder)] or holders

    def _places(self, holder: Holder) -> list[int]:
        """The indexes that follow an item like `after`."""
        if not self.after:
            return []
        wanted = self._items_in(self.after, "after")
        return [index for index, item in enumerate(items_of(holder), 1) if captures_of(wanted, [item]) is not None]

    def _edits(self, source: Source, holder: Holder) -> list[Edit]:
        items = items_of(holder)
        if self._is_a_run(holder):
            return self._run_edits(source, holder)
        missing = []
        for new, text in zip(self._new, self._new_texts, strict=True):
            twin = twin_of(new, items)
            if twin is None:
                missing.append(text)
            elif not same(twin, new):
                fix = "if that does the job, drop the step; to change it, use `set_argument` or `replace`"
                found = f"`{brief(source.segment(twin))}`"
                raise Drift(f"no {name_of(new)} yet, or `{brief(text)}`", found, line=twin.lineno, fix=fix, key="code")
        if not missing:
            return []
        return _comma_list(source, holder).added(self._index(source, holder), missing)

    def _is_a_run(self, holder: Holder) -> bool:
        """Several elements of a sequence belong together, as a flag and its value do."""
        return len(self._new) > 1 and isinstance(holder, ast.List | ast.Tuple)

    def _start_of_run(self, items: list[Any]) -> int | None:
        return next(
            (start for start in range(len(items)) if same(self._new, items[start : start + len(self._new)])), None
        )

    def _run_edits(self, source: Source, holder: Holder) -> list[Edit]:
        items = items_of(holder)
        if self._start_of_run(items) is not None:
            return []
        if twin := twin_of(self._new[0], items):
            found = f"`{brief(source.segment(twin))}` with other items after it"
            fix = "if that does the job, drop the step; to change it, use `replace`"
            raise Drift(f"all of `{brief(self.code)}`, or none", found, line=twin.lineno, fix=fix, key="code")
        return _comma_list(source, holder).added(self._index(source, holder), self._new_texts)

    def _index(self, source: Source, holder: Holder) -> int:
        """Named items may stand anywhere, so they don't need their neighbour."""
        items = items_of(holder)
        places = self._places(holder)
        if isinstance(holder, ast.ImportFrom):
            return _among_names(holder.names, places, self._new[0])
        has_order = bool(self.after) and isinstance(holder, ast.List | ast.Tuple)
        if len(places) == 1 and not (isinstance(holder, ast.Call) and _has_positional(items[places[0] :])):
            return places[0]
        if not has_order:
            return len(items)
        found = f"{len(places) or 'none'} in {brief(source.segment(holder))}"
        raise Drift(
            f"one item `{brief(self.after or '')}`", found, line=holder.lineno, fix="update `after`", key="after"
        )


def _among_names(aliases: list[ast.alias], places: list[int], new: ast.alias) -> int:
    names = list(map(_sort_key, aliases))
    if places:
        return sorted_place(names, places[0], len(names), _sort_key(new))
    return bisect.bisect(names, _sort_key(new)) if names == sorted(names) else len(names)


def _sort_key(alias: ast.alias) -> str:
    """As import sorters have it: constants, then classes, then the rest."""
    if alias.name.isupper():
        return f"0 {alias.name.lower()}"
    return f"{1 if alias.name[0].isupper() else 2} {alias.name.lower()}"


def _has_positional(arguments: list[Any]) -> bool:
    return any(not isinstance(argument, ast.keyword) for argument in arguments)


def _holder_in(node: Any) -> Holder | None:
    """The node itself, or the value that it assigns, returns or awaits."""
    while isinstance(node, ast.Expr | ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return | ast.Await):
        node = node.value
    return node if isinstance(node, Holder) else None


def _display_in(holder: Holder | None) -> Holder | None:
    """The display that is a call's only argument."""
    if not isinstance(holder, ast.Call) or len(holder.args) != 1 or holder.keywords:
        return None
    (argument,) = holder.args
    return argument if isinstance(argument, ast.List | ast.Tuple | ast.Set | ast.Dict) else None


def _comma_list(source: Source, holder: Holder) -> CommaList:
    if not is_bare(source, holder):
        return comma_list_of(source, holder)
    found = f"`{brief(source.segment(holder))}`"
    raise Drift(
        "items in brackets of their own", found, line=holder.lineno, fix="use a `replace` step", code="cannot-edit"
    )
