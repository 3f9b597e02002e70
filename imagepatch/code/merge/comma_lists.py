"""Merges one list between commas: arguments, parameters, imported names, or what a dict, list, set or tuple holds."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from imagepatch.code.align.outline import Text
from imagepatch.code.align.sequences import gaps, matches
from imagepatch.code.align.syntax_keys import Key, key_of
from imagepatch.code.merge.sorted_order import sorts_ahead
from imagepatch.code.merge.verdicts import Clash, Overlap
from imagepatch.code.rewrite.commas import Piece
from imagepatch.code.rewrite.items import comma_list_of, is_bare, items_of, name_of
from imagepatch.code.syntax.parameters import parameters_in
from imagepatch.code.syntax.text import COMMENT_AFTER, Edit, brief
from imagepatch.code.syntax.walk import Function

_REACH = 2  # how many items on each side show whether a list is sorted there


@dataclass(eq=False)
class Item:
    """`nodes` are one, or a parameter with its default. The `*` and the `/` among parameters have none."""

    piece: Piece
    code: str
    nodes: list[Any]
    name: str  # what it is known by, whatever its value

    @property
    def stars(self) -> str:
        return self.code[: len(self.code) - len(self.code.lstrip("*"))]

    @property
    def key(self) -> Key:
        return (self.stars, self.name, *key_of(self.nodes))

    @property
    def word(self) -> str:
        """What a sorted list has it under, whatever its quotes."""
        return re.split(r"""['":]""", self.code.lstrip("'\""))[0]

    @property
    def has_value(self) -> bool:
        """Whether it is a keyword argument, or a parameter with a default."""
        return len(self.nodes) > 1 or any(isinstance(node, ast.keyword) for node in self.nodes)

    def __str__(self) -> str:
        return brief(self.code, 40)


class Listing:
    """One version of the list."""

    def __init__(self, text: Text, container: Any) -> None:
        if isinstance(container, ast.Call) and is_bare(text.source, container):
            raise Overlap("upstream has changed the same code")
        self.text, self.commas = text, comma_list_of(text.source, container)
        self.items = list(self._parameters(container) if isinstance(container, Function) else self._items(container))

    def _code(self, piece: Piece) -> str:
        return self.text.source.text[piece.start : piece.end]

    def _items(self, container: Any) -> Iterator[Item]:
        for piece, node in zip(self.commas.pieces, items_of(container), strict=True):
            yield Item(piece, self._code(piece), [node], name_of(node))

    def _parameters(self, function: Function) -> Iterator[Item]:
        parameters = iter(parameters_in(function))
        for piece in self.commas.pieces:
            code = self._code(piece)
            if code in ("*", "/"):
                yield Item(piece, code, [], code)
            else:
                parameter = next(parameters)
                yield Item(piece, code, list(filter(None, parameter)), parameter.name)

    def words_around(self, item: Item) -> list[str]:
        """A long list is seldom sorted from end to end."""
        index = self.items.index(item)
        return [each.word for each in self.items[max(index - _REACH, 0) : index + _REACH + 1]]

    def comments_of(self, item: Item) -> tuple[list[str], str]:
        """Those on the lines above it, and the one that ends its line."""
        text = self.text
        if not self.commas.has_own_line(item.piece):
            return [], ""
        first = last = text.line_at(item.piece.start)
        while text.stripped[first - 1].startswith("#"):
            first -= 1
        after = COMMENT_AFTER.match(text.source.text, item.piece.end)
        return text.stripped[first:last], after["comment"] if after else ""


class Items:
    """`container` is the base's node."""

    def __init__(self, container: ast.AST, base: Listing, ours: Listing, theirs: Listing) -> None:
        self._container, self._base, self._ours, self._theirs = container, base, ours, theirs
        self._in_ours = self._paired(ours.items)
        # If upstream has one of ours' new items too, that is no new version of another.
        added = {item.key for item in ours.items if item not in self._in_ours.values()}
        added -= {item.key for item in base.items}
        self._in_theirs = self._paired([item for item in theirs.items if item.key not in added])
        self._new_in_theirs = [item for item in theirs.items if item not in self._in_theirs.values()]
        self._is_import = isinstance(container, ast.ImportFrom)
        their_order = {ours: self._in_theirs[item] for item, ours in self._in_ours.items() if item in self._in_theirs}
        is_reordered = [self._in_ours[item] for item in base.items if item in self._in_ours] != [
            item for item in ours.items if item in self._in_ours.values()
        ]
        places = [theirs.items.index(their_order[item]) for item in ours.items if item in their_order]
        if is_reordered and places != sorted(places) and not self._is_import:
            raise Overlap("the patch changes the order of a list that upstream has changed too")

    def _paired(self, others: list[Item]) -> dict[Item, Item]:
        named = {item.name: item for item in others if item.name}
        pairs = {item: named[item.name] for item in self._base.items if item.name in named}
        old = [item for item in self._base.items if not item.name]
        new = [item for item in others if not item.name]
        kept = matches([item.key for item in old], [item.key for item in new])
        for run in gaps(kept, len(old), len(new)):
            if not run.growth:
                kept.update(zip(run.old, run.new, strict=True))
        pairs.update({old[one]: new[other] for one, other in kept.items()})
        return pairs

    def changed(self) -> Iterator[tuple[Item, Item, Item]]:
        """The three versions of each item that ours has changed."""
        for item, ours in list(self._in_ours.items()):
            if item.key == ours.key:
                continue
            theirs = self._in_theirs.get(item) or self._already_upstream(ours)
            if not theirs:
                raise Overlap(f"upstream has removed or rewritten `{item}`")
            self._in_theirs[item] = theirs
            yield item, ours, theirs

    def edits(self, known_comments: Sequence[str]) -> list[Edit]:
        """Those that remove and add items."""
        removed, theirs = self._removed(), self._theirs
        indexes = [theirs.items.index(item) for item in removed]
        edits = theirs.commas.removed(indexes)
        for after, added in self._added(removed).items():
            comments = [self._ours.comments_of(item) for item in added]
            edits += theirs.commas.added(
                theirs.items.index(after) + 1 if after else 0,
                [self._ours.text.span(item.piece.start, item.piece.end, "") for item in added],
                comments=[([each for each in above if each not in known_comments], end) for above, end in comments],
                along_with=indexes,
            )
        return edits

    def _removed(self) -> list[Item]:
        """The items of theirs that have to go."""
        to_remove = []
        ours = {each.key for each in self._ours.items}
        has_other_additions = not self._is_import and any(each.key not in ours for each in self._new_in_theirs)
        for item in self._base.items:
            if item in self._in_ours:
                continue
            theirs = self._in_theirs.get(item)
            if theirs and theirs.key == item.key:
                to_remove.append(theirs)
            elif theirs:
                raise Overlap(f"upstream has changed `{item}`, which the patch removes")
            elif has_other_additions:
                raise Clash(f"upstream has put something else in the place of `{item}`, which the patch removes")
        return to_remove

    def _added(self, removed: Sequence[Item]) -> dict[Item | None, list[Item]]:
        """The items of ours that theirs lacks, by the item of theirs that they go after."""
        self._refuse_mixed_additions()
        in_base = {ours: item for item, ours in self._in_ours.items()}
        staying = [item for item in self._theirs.items if item not in removed]
        places: dict[Item | None, list[Item]] = {}
        after: Item | None = None
        for item in self._ours.items:
            theirs = self._in_theirs.get(in_base[item]) if item in in_base else self._already_upstream(item)
            if theirs:
                after = theirs
            elif item not in in_base:
                after = self._past_their_additions(item, after, staying)
                places.setdefault(after, []).append(item)
        return places

    def _already_upstream(self, item: Item) -> Item | None:
        for theirs in self._new_in_theirs:
            if theirs.key == item.key:
                return theirs
            if item.name and theirs.name == item.name:
                raise Overlap(f"upstream has added `{theirs}`, where the patch adds `{item}`")
        return None

    def _past_their_additions(self, item: Item, after: Item | None, staying: list[Item]) -> Item | None:
        """Upstream's come first, so that its own callers stay right, as far as Python allows that."""
        for theirs in staying[staying.index(after) + 1 if after else 0 :]:
            is_ours_too = any(theirs.key == each.key for each in self._ours.items)
            if theirs not in self._new_in_theirs or is_ours_too or not self._may_follow(item, theirs):
                break
            after = theirs
        return after

    def _refuse_mixed_additions(self) -> None:
        """In a sequence, such as a command line, an item means something only with its neighbours."""
        ours, theirs = self._additions(self._ours, self._in_ours), self._additions(self._theirs, self._in_theirs)
        if not ours or not theirs or not self._is_sequence():
            return
        lacking = {place: added for place, added in ours.items() if theirs.get(place) != added}
        is_shared = {key for added in lacking.values() for key in added} & {
            key for added in theirs.values() for key in added
        }
        counts_by_position = isinstance(self._container, ast.Call | ast.Tuple) and theirs.items() - ours.items()
        if lacking and (is_shared or counts_by_position or lacking.keys() & theirs.keys()):
            raise Clash("upstream has added to the same list, in which the order matters")

    def _additions(self, version: Listing, pairs: dict[Item, Item]) -> dict[Item | None, tuple[Key, ...]]:
        """The new items without a name, by the item of the base that they follow."""
        in_base = {other: item for item, other in pairs.items()}
        added: dict[Item | None, tuple[Key, ...]] = {}
        place = None
        for item in version.items:
            place = in_base.get(item, place)
            if item not in in_base and not item.name and not item.stars:
                added[place] = (*added.get(place, ()), item.key)
        return added

    def _is_sequence(self) -> bool:
        """Unlike a set, or a list of names or of records."""
        if not isinstance(self._container, ast.List | ast.Tuple):
            return isinstance(self._container, ast.Call)
        nodes = [item.nodes[0] for version in (self._ours, self._theirs) for item in version.items]
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        if any(not isinstance(value, str) or value.startswith("-") for value in values):
            return True
        return isinstance(self._container, ast.Tuple) and len(values) < len(nodes)

    def _may_follow(self, ours: Item, theirs: Item) -> bool:
        if isinstance(self._container, ast.Call | Function):
            return ours.stars == "**" or (not theirs.stars and (ours.has_value or not theirs.has_value))
        is_ahead = sorts_ahead(
            theirs.word, ours.word, [self._ours.words_around(ours), self._theirs.words_around(theirs)]
        )
        if is_ahead is None:
            return not self._is_import or theirs.word.lower() < ours.word.lower()
        return is_ahead
