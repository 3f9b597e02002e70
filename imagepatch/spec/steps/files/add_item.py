"""The `add_item` step."""

import ast
import bisect
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from imagepatch.code.match.matcher import captures_of, find, same
from imagepatch.code.match.pattern import Pattern, PatternError
from imagepatch.code.rewrite.commas import CommaList, pieces_of
from imagepatch.code.rewrite.items import Container, comma_list_of, is_bare, items_of, name_of, twin_of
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
        if len(self.to.body) != 1 or not _container_in(self.to.body[0]):
            hint = "write it like `connect($$$_)`, `NAMES = [$$$_]` or `from pkg import $$$_`"
            raise Invalid("is no call, list, tuple, set, dict or `from` import", hint, key="to")
        if self._parsed(self.code, "code").metavariables:
            raise Invalid("can't hold a capture", "use a `replace` step", key="code")
        are_named = all(map(name_of, self._new))
        if not are_named and isinstance(self._container_of(self.to.body[0]), ast.Call):
            hint = "to add to a display in the call, show it, as in `frozenset({$$$_})`; for others, use `replace`"
            raise Invalid("must hold keyword arguments only", hint, key="code")
        if self.after and len(self._items_in(self.after, "after")) != 1:
            raise Invalid("must be one item", key="after")

    def _container_of(self, node: ast.AST) -> Container | None:
        """If `to` shows a display inside a call, as in `frozenset({$$$_})`, the items go into the display."""
        if _display_in(_container_in(self.to.body[0])):
            return _display_in(_container_in(node))
        return _container_in(node)

    @property
    def _brackets(self) -> tuple[str, str]:
        container: Any = self._container_of(self.to.body[0])
        return _BRACKETS[type(container)]

    def _parsed(self, items: str, key: str) -> Pattern:
        opening, closing = self._brackets
        try:
            return Pattern(f"{opening}{items}\n{closing}")
        except PatternError:
            raise Invalid(f"can't stand among the items of `{self.to}`: {brief(items)}", key=key) from None

    def _items_in(self, items: str, key: str) -> list[Any]:
        first, *others = self._parsed(items, key).body
        container = _container_in(first)
        if others or not container or not items_of(container):
            raise Invalid(f"holds no plain list of items: {brief(items)}", key=key)
        return items_of(container)

    @cached_property
    def _new(self) -> list[Any]:
        return self._items_in(self.code, "code")

    @cached_property
    def _new_texts(self) -> list[str]:
        enclosed = Source(self._parsed(self.code, "code").code)
        start = len(self._brackets[0])
        extents = [(enclosed.start(item) - start, enclosed.end(item) - start) for item in self._new]
        return pieces_of(enclosed.text[start:-1], extents)

    @cached_property
    def _with_any_items(self) -> Pattern:
        """`to`, where empty brackets stand for any items. Otherwise it could never match the step's own result."""
        container: Any = self._container_of(self.to.body[0])
        if items_of(container):
            return self.to
        source = Source(self.to.code)
        closing = source.end(container) - 1
        return Pattern(source.edited([Edit(closing, closing, "$$$_,")]).text)

    def may_hold(self, data: bytes) -> bool:
        return self.to.may_be_in(data)

    def rewrite(self, source: Source, context: Context) -> Source:
        containers = self._containers(source)
        expected = how_many(self.count, "match of ", "matches of ") + f"`{self.to}`"
        if not containers:
            raise no_match(source, self.to, self.in_, expected, "to")
        check_count(self.count, [container.lineno for container in containers], expected)
        edits = [edit for container in containers for edit in self._edits(source, container)]
        if edits:
            for container in containers:
                self._check_quotes(source, container, context)
        return source.edited(edits)

    def _check_quotes(self, source: Source, container: Container, context: Context) -> None:
        """For an element that joins strings."""
        items = items_of(container)
        if not isinstance(container, ast.List | ast.Tuple | ast.Set) or not items or len(self._new) != 1:
            return
        are_strings = all(isinstance(item, ast.Constant) and isinstance(item.value, str) for item in items)
        if are_strings and not isinstance(self._new[0], ast.Starred):
            new = Pattern(self.code.strip().removesuffix(","))
            check_quotes(new, items[-1], source, context, line=container.lineno, key="code")

    def unwrite(self, source: Source, context: Context) -> Source:
        edits = []
        for container in self._containers(source):
            if indexes := self._indexes_of_ours(container):
                edits += _comma_list(source, container).removed(indexes, is_tuple=isinstance(container, ast.Tuple))
        return source.edited(edits)

    def _indexes_of_ours(self, container: Container) -> list[int]:
        items = items_of(container)
        if self._is_a_run(container):
            start = self._start_of_run(items)
            return [] if start is None else list(range(start, start + len(self._new)))
        ours = sorted({items.index(twin) for new in self._new if (twin := twin_of(new, items))})
        return ours[1:] if isinstance(container, ast.ImportFrom) and len(ours) == len(items) else ours

    def _containers(self, source: Source) -> list[Container]:
        matches = find(source, self._with_any_items, regions(source, self.in_), statements=False)
        containers = [container for match in matches if (container := self._container_of(match.nodes[0]))]
        if self.count == "all" or len(containers) <= self.count:
            return containers
        return [container for container in containers if self._places(container)] or containers

    def _places(self, container: Container) -> list[int]:
        """The indexes that follow an item like `after`."""
        if not self.after:
            return []
        wanted = self._items_in(self.after, "after")
        return [index for index, item in enumerate(items_of(container), 1) if captures_of(wanted, [item]) is not None]

    def _edits(self, source: Source, container: Container) -> list[Edit]:
        items = items_of(container)
        if self._is_a_run(container):
            return self._run_edits(source, container)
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
        return self._added(source, container, missing)

    def _added(self, source: Source, container: Container, texts: list[str]) -> list[Edit]:
        commas = _comma_list(source, container)
        return commas.added(self._index(source, container), texts, is_tuple=isinstance(container, ast.Tuple))

    def _is_a_run(self, container: Container) -> bool:
        """Several elements of a sequence belong together, as a flag and its value do."""
        return len(self._new) > 1 and isinstance(container, ast.List | ast.Tuple)

    def _start_of_run(self, items: list[Any]) -> int | None:
        return next(
            (start for start in range(len(items)) if same(self._new, items[start : start + len(self._new)])), None
        )

    def _run_edits(self, source: Source, container: Container) -> list[Edit]:
        items = items_of(container)
        if self._start_of_run(items) is not None:
            return []
        if twin := twin_of(self._new[0], items):
            found = f"`{brief(source.segment(twin))}` with other items after it"
            fix = "if that does the job, drop the step; to change it, use `replace`"
            raise Drift(f"all of `{brief(self.code)}`, or none", found, line=twin.lineno, fix=fix, key="code")
        return self._added(source, container, self._new_texts)

    def _index(self, source: Source, container: Container) -> int:
        """Named items may stand anywhere, so they don't need their neighbour."""
        items = items_of(container)
        places = self._places(container)
        if isinstance(container, ast.ImportFrom):
            return _among_names(container.names, places, self._new[0])
        has_order = bool(self.after) and isinstance(container, ast.List | ast.Tuple)
        if len(places) == 1 and not (isinstance(container, ast.Call) and _has_positional(items[places[0] :])):
            return places[0]
        if not has_order:
            return len(items)
        found = f"{len(places) or 'none'} in {brief(source.segment(container))}"
        raise Drift(
            f"one item `{brief(self.after or '')}`", found, line=container.lineno, fix="update `after`", key="after"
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


def _container_in(node: Any) -> Container | None:
    """The node itself, or the value that it assigns, returns or awaits."""
    while isinstance(node, ast.Expr | ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return | ast.Await):
        node = node.value
    return node if isinstance(node, Container) else None


def _display_in(container: Container | None) -> Container | None:
    """The display that is a call's only argument."""
    if not isinstance(container, ast.Call) or len(container.args) != 1 or container.keywords:
        return None
    (argument,) = container.args
    return argument if isinstance(argument, ast.List | ast.Tuple | ast.Set | ast.Dict) else None


def _comma_list(source: Source, container: Container) -> CommaList:
    if not is_bare(source, container):
        return comma_list_of(source, container)
    found = f"`{brief(source.segment(container))}`"
    raise Drift(
        "items in brackets of their own", found, line=container.lineno, fix="use a `replace` step", code="cannot-edit"
    )
