"""Merges the code of one statement that both sides have changed: node by node, and in lists item by item."""

import ast
import contextlib
from collections.abc import Iterator
from typing import Any

from imagepatch.code.align.outline import Statement
from imagepatch.code.align.pairing import kind_of, target_of
from imagepatch.code.align.syntax_keys import Key, head_fields, head_key, head_nodes, head_values, is_docstring, key_of
from imagepatch.code.merge.changes import head_comments
from imagepatch.code.merge.comma_lists import Item, Items, Listing
from imagepatch.code.merge.lines import merge_lines
from imagepatch.code.merge.verdicts import Overlap
from imagepatch.code.rewrite.items import Container
from imagepatch.code.rewrite.parentheses import swap_expression
from imagepatch.code.syntax.extra_nodes import Clause
from imagepatch.code.syntax.text import Edit, Source, brief
from imagepatch.code.syntax.walk import Function, last_name
from imagepatch.core.drift import Drift

_LISTED_FIELDS = ("args", "keywords", "elts", "keys", "values", "names")  # what a container has between its commas
_Joint = ast.expr | ast.Assign | ast.AugAssign | ast.For | ast.comprehension  # each part bears on what the others mean


def merge_head(base: Statement, ours: Statement, theirs: Statement) -> list[Edit]:
    """Into theirs' layout where that can be done, and else into ours. Raises Conflict."""
    into_theirs = _HeadMerger(base, ours, theirs)
    if is_docstring(base.node) and is_docstring(theirs.node) and ours.key == base.key != theirs.key:
        with contextlib.suppress(Overlap):  # only its blank space has changed, which is worth no conflict
            into_theirs.merge_string(base.node, ours.node, theirs.node, is_prose=True)
        return into_theirs.edits
    try:
        into_theirs.merge(base.node, ours.node, theirs.node)
        return into_theirs.edits
    except Overlap as overlap:
        into_ours = _HeadMerger(base, theirs, ours)
        try:
            into_ours.merge(base.node, theirs.node, ours.node)
        except Overlap:
            raise overlap from None
    merged = ours.text.edited(into_ours.edits)
    end = ours.code_end + len(merged.source.text) - len(ours.text.source.text)
    statements = merged.top.beneath(into_definitions=True)
    if any(each.start == ours.start and each.key == theirs.key for each in statements):
        return []
    return [Edit(theirs.start, theirs.code_end, merged.span(ours.start, end, theirs.indent))]


class _HeadMerger:
    """Collects the edits to theirs."""

    def __init__(self, base: Statement, ours: Statement, theirs: Statement) -> None:
        self._base, self._ours, self._theirs = base.text, ours.text, theirs.text
        self._base_node = base.node
        self._statement, self._known_comments = theirs, head_comments(base)
        self.edits: list[Edit] = []

    def merge(self, base: Any, ours: Any, theirs: Any) -> None:
        if head_key(ours) in (head_key(base), head_key(theirs)):
            return
        done = len(self.edits)
        try:
            self._merge_parts(base, ours, theirs)
        except Overlap:
            del self.edits[done:]
            if key_of(base) == key_of(theirs) and isinstance(theirs, ast.expr) and isinstance(ours, ast.expr):
                self._replace(theirs, ours)
            elif not self._merge_calls(base, ours, theirs):
                raise

    def _merge_parts(self, base: Any, ours: Any, theirs: Any) -> None:
        if type(base) is not type(ours) or kind_of(base) != kind_of(theirs) or isinstance(base, ast.JoinedStr):
            raise self._both_changed(theirs)
        if is_docstring(base) and is_docstring(ours) and is_docstring(theirs):
            self.merge_string(base, ours, theirs, is_prose=True)
            return
        if isinstance(base, ast.Constant) and key_of(base) != key_of(theirs):
            self.merge_string(base, ours, theirs, is_prose=False)
            return
        if _bear_on_each_other(base, ours, theirs):
            raise self._both_changed(theirs)
        is_container = isinstance(base, Container | Function)
        for name in head_fields(base):
            if not (is_container and name in _LISTED_FIELDS):
                self._merge_field(getattr(base, name), getattr(ours, name), getattr(theirs, name, None), theirs)
        if is_container and _listed(base) != _listed(ours):
            self._merge_items(base, ours, theirs)

    def _merge_field(self, base: Any, ours: Any, theirs: Any, owner: ast.AST) -> None:
        versions = (base, ours, theirs)
        if key_of(ours) in (key_of(base), key_of(theirs)):
            return
        if all(isinstance(version, ast.AST) and version._fields for version in versions):
            self.merge(*versions)
        elif all(isinstance(version, list) for version in versions) and len(base) == len(ours) == len(theirs):
            for items in zip(*versions, strict=True):
                self._merge_field(*items, owner=owner)
        else:
            raise self._both_changed(owner)

    def _merge_items(self, base: Any, ours: Any, theirs: Any) -> None:
        kind = (
            ast.List(elts=base.elts) if isinstance(base, ast.Tuple) and _only_collects(self._base_node, base) else base
        )
        items = Items(kind, Listing(self._base, base), Listing(self._ours, ours), Listing(self._theirs, theirs))
        for triple in items.changed():
            self._merge_item(*triple, owner=theirs)
        self.edits += items.edits(self._known_comments)

    def _merge_item(self, base: Item, ours: Item, theirs: Item, owner: ast.AST) -> None:
        done = len(self.edits)
        try:
            self._merge_field(base.stars, ours.stars, theirs.stars, owner)
            self._merge_field(base.nodes, ours.nodes, theirs.nodes, owner)
        except Overlap:
            if base.key != theirs.key:
                raise
            code = self._ours.span(ours.piece.start, ours.piece.end, self._indent_at(theirs.piece.start))
            self.edits[done:] = [Edit(theirs.piece.start, theirs.piece.end, code)]

    def _merge_calls(self, base: Any, ours: Any, theirs: Any) -> bool:
        """Where ours has changed only what some calls are given, those may stand anywhere in upstream's new code."""
        if _skeleton(base) != _skeleton(ours):
            return False
        triples = []
        for call, our_call in zip(_outer_containers(base), _outer_containers(ours), strict=True):
            if key_of(call) == key_of(our_call):
                continue
            if (
                not isinstance(call, ast.Call)
                or sum(_are_namesakes(call, each) for each in _outer_containers(base)) > 1
            ):
                return False
            namesakes = [node for node in _containers(theirs) if _are_namesakes(call, node)]
            if len(namesakes) != 1 or (call is base and namesakes[0] is theirs):
                return False
            triples.append((call, our_call, namesakes[0]))
        for triple in triples:
            self.merge(*triple)
        return True

    def merge_string(self, base: ast.AST, ours: ast.AST, theirs: ast.AST, *, is_prose: bool) -> None:
        """Line by line. A docstring's lines move with its indentation."""
        start, end = self._theirs.source.start(theirs), self._theirs.source.end(theirs)
        versions = [(self._base, base), (self._ours, ours), (self._theirs, theirs)]
        codes = [
            text.span(text.source.start(node), text.source.end(node), self._indent_at(start)) for text, node in versions
        ]
        merged = merge_lines(codes[0].encode(), codes[1].encode(), codes[2].encode(), "prose" if is_prose else "lines")
        if merged is None:
            raise self._both_changed(theirs)
        if merged.decode() != codes[-1]:
            self.edits.append(Edit(start, end, merged.decode()))

    def _replace(self, theirs: ast.expr, ours: ast.expr) -> None:
        source = self._ours.source
        code = self._ours.span(source.start(ours), source.end(ours), self._indent_at(self._theirs.source.start(theirs)))
        try:
            self.edits.append(swap_expression(self._theirs.source, theirs, code))
        except Drift:
            raise self._both_changed(theirs) from None

    def _indent_at(self, offset: int) -> str:
        return self._theirs.indent(self._theirs.line_at(offset))

    def _both_changed(self, theirs: ast.AST) -> Overlap:
        source: Source = self._theirs.source
        is_expression = isinstance(theirs, ast.expr)
        code = brief(source.segment(theirs)) if is_expression else str(self._statement)
        return Overlap(f"upstream has changed the same code, to `{code}`")


def _only_collects(statement: ast.AST, items: ast.Tuple) -> bool:
    """Whether a tuple stands for a list, and not for a record whose items count by their position."""
    if isinstance(statement, Clause) and statement.test is items:  # what an `except` catches
        return True
    if target_of(statement).isupper() and getattr(statement, "value", None) is items:
        return all(last_name(each).isupper() for each in items.elts)
    for node in head_nodes(statement):
        if (
            isinstance(node, ast.Compare)
            and isinstance(node.ops[-1], ast.In | ast.NotIn)
            and node.comparators[-1] is items
        ):
            return True
        if isinstance(node, ast.Call) and last_name(node) in ("isinstance", "issubclass") and items in node.args[1:]:
            return True
    return False


def _listed(container: ast.AST) -> Key:
    return key_of([getattr(container, name, None) for name in _LISTED_FIELDS])


def _bear_on_each_other(base: Any, ours: Any, theirs: Any) -> bool:
    """Two changes to one expression can change each other's meaning, unless one stays inside brackets."""
    if isinstance(base, ast.Call):
        has_new_callee = [last_name(version.func) != last_name(base.func) for version in (ours, theirs)]
        has_new_arguments = [_listed(version) != _listed(base) for version in (theirs, ours)]
        is_upstream = last_name(ours.func) == last_name(theirs.func) or _listed(ours) == _listed(theirs)
        return not is_upstream and any(map(all, zip(has_new_callee, has_new_arguments, strict=True)))
    if target_of(base) and target_of(ours) != target_of(theirs) and not isinstance(base.value, ast.Call | ast.Await):
        return key_of(base) != key_of(theirs)
    if all(map(_assigns_a_string, (base, ours, theirs))):
        return False  # it is merged by its lines
    if isinstance(base, Container) or not isinstance(base, _Joint) or type(base) is not type(theirs):
        return False
    return len({_skeleton(base), _skeleton(ours), _skeleton(theirs)}) == len((base, ours, theirs))


def _assigns_a_string(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str | bytes)
    )


def _outside_lists(node: Any) -> Iterator[Any]:
    """The nodes and values of a head, without what its lists between commas hold."""
    todo = [node]
    while todo:
        each = todo.pop()
        yield each
        if isinstance(each, ast.Call):
            todo.append(each.func)
        elif isinstance(each, ast.AST) and not isinstance(each, Container):
            todo += head_values(each)


def _skeleton(node: ast.AST) -> Key:
    return tuple(type(each).__name__ if isinstance(each, ast.AST) else repr(each) for each in _outside_lists(node))


def _outer_containers(node: ast.AST) -> list[Any]:
    return [each for each in _outside_lists(node) if isinstance(each, Container)]


def _containers(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth, but not in an f-string, where Python may not know their places."""
    todo = [node]
    while todo:
        each = todo.pop()
        if isinstance(each, Container):
            yield each
        todo += [
            child for child in head_values(each) if isinstance(child, ast.AST) and not isinstance(child, ast.JoinedStr)
        ]


def _are_namesakes(call: ast.Call, other: ast.AST) -> bool:
    return isinstance(other, ast.Call) and key_of(call.func) == key_of(other.func)
