"""Adds items to a list between commas, and removes them, in the list's own layout. No other module does.

libcst would leave the layout to us all the same, and importing it takes longer than a whole run with one edit.
"""

import bisect
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from imagepatch.code.syntax.text import INERT, NEWLINE, Edit, Source
from imagepatch.code.syntax.token_context import Extent

_TOKEN = re.compile(rf"{INERT}|\w+|\S", re.DOTALL)
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
Comments = tuple[Sequence[str], str]  # the lines above an item, and the end of its own line


class Piece(NamedTuple):
    """One item's text, with its parentheses and without its comments."""

    start: int
    end: int
    comma: int | None = None  # the one after it

    @property
    def end_with_comma(self) -> int:
        return self.end if self.comma is None else self.comma + len(",")


class CommaList:
    """The list in `source.text[start:end]`. A comma inside one of the `items` belongs to a lambda."""

    def __init__(self, source: Source, start: int, end: int, items: Sequence[Extent] = ()) -> None:
        self._source, self.start, self.end = source, start, end
        self._has_brackets = source.text[start - 1] in _OPENING and source.text[end : end + 1] in _CLOSING
        self.pieces: list[Piece] = []
        tokens: list[re.Match[str]] = []
        depth = 0
        for token in _TOKEN.finditer(source.text, start, end):
            text = token.group()
            if text == "," and not depth and not _is_inside(token.start(), items):
                self.pieces.append(Piece(tokens[0].start(), tokens[-1].end(), token.start()))
                tokens = []
            elif not text.startswith(("#", "\\")):
                depth += (text in _OPENING) - (text in _CLOSING)
                tokens.append(token)
        if tokens:
            self.pieces.append(Piece(tokens[0].start(), tokens[-1].end()))

    def added(
        self,
        index: int,
        items: Sequence[str],
        *,
        comments: Sequence[Comments] = (),
        along_with: Collection[int] = (),
        adds_trailing_comma: bool = True,
        is_tuple: bool = False,
    ) -> list[Edit]:
        """The edits that put items before the one at `index`, or at the end. Each item is laid out at no indent.

        Comments go in only if the items get lines of their own. `along_with` are items that are removed meanwhile.
        `adds_trailing_comma` is for a last line of its own, in a list that has no trailing comma yet.
        """
        if not self.pieces:
            comma = "," if is_tuple and len(items) == 1 else ""
            return [Edit(self.start, self.start, self._in_line(items, self.start) + comma)]
        beside = self.pieces[max(index - 1, 0)]
        if self.has_own_line(beside):
            lines = [f"{item}," for item in items]
            if index and beside.comma is None and not adds_trailing_comma:
                lines[-1] = items[-1]
            return self._on_own_lines(beside, lines, comments, goes_first=index == 0)
        code = self._in_line(items, beside.start)
        if index == 0:
            return [Edit(beside.start, beside.start, code if len(along_with) == len(self.pieces) else f"{code}, ")]
        return [Edit(beside.end, beside.end, f", {code}")]

    def removed(self, indexes: Collection[int], *, is_tuple: bool = False) -> list[Edit]:
        """The edits that take these items out. Neighbours share their commas, so they go in one edit."""
        kept = [index for index in range(len(self.pieces)) if index not in indexes]
        edits: list[Edit] = []
        for start, end in sorted(self._extent_to_remove(index, kept) for index in indexes):
            if edits and start < edits[-1].end:
                start, end = edits[-1].start, max(end, edits.pop().end)
            edits.append(Edit(start, end, ""))
        if is_tuple and len(kept) == 1 and not self._has_comma_left(edits):
            end = self.pieces[kept[0]].end
            edits.append(Edit(end, end, ","))
        return edits

    def _has_comma_left(self, removals: Sequence[Edit]) -> bool:
        commas = {piece.comma for piece in self.pieces if piece.comma is not None}
        gone = {comma for comma in commas for edit in removals if edit.start <= comma < edit.end}
        return commas != gone

    def _extent_to_remove(self, index: int, kept: list[int]) -> Extent:
        """An item goes with one comma. The items that stay keep their lines."""
        source, piece = self._source, self.pieces[index]
        if self.has_own_line(piece):
            return source.line_start(piece.start), source.next_line(piece.end_with_comma)
        kept_ahead = bisect.bisect(kept, index)
        following = self.pieces[kept[kept_ahead]] if kept_ahead < len(kept) else None
        if not kept_ahead:
            return piece.start, following.start if following else self.pieces[-1].end_with_comma
        if following and not NEWLINE.search(source.text, piece.end, following.start):
            return piece.start, following.start
        previous = self.pieces[kept[kept_ahead - 1]]
        if "#" in source.text[previous.end : piece.start]:  # the comment is not this item's
            return piece.start, piece.end_with_comma
        return previous.end, piece.end

    def has_own_line(self, piece: Piece) -> bool:
        source, end = self._source, piece.end_with_comma
        ahead = source.text[source.line_start(piece.start) : piece.start]
        behind = source.text[end : source.line_end(end)].strip()
        return self._has_brackets and not ahead.strip() and (not behind or behind.startswith("#"))

    def _on_own_lines(
        self, beside: Piece, items: Sequence[str], comments: Sequence[Comments], *, goes_first: bool
    ) -> list[Edit]:
        source = self._source
        indent = source.indent_at(beside.start)
        lines = ""
        for item, (above, after) in zip(items, comments or [([], "")] * len(items), strict=True):
            lines += "".join(f"{indent}{line}\n" for line in (*above, f"{_indented(item, indent)}{after}"))
        if goes_first:
            offset = source.next_line(self.start)
            return [Edit(offset, offset, lines)]
        offset = source.next_line(beside.comma or beside.end)
        comma = [] if beside.comma else [Edit(beside.end, beside.end, ",")]
        return [*comma, Edit(offset, offset, lines)]

    def _in_line(self, items: Sequence[str], offset: int) -> str:
        return ", ".join(_indented(item, self._source.indent_at(offset)) for item in items)


def closing_bracket(source: Source, opening: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(source.text, opening):
        depth += (token.group() in _OPENING) - (token.group() in _CLOSING)
        if depth == 0:
            return token.start()
    raise AssertionError("parsed code has balanced brackets")


def next_parenthesis(source: Source, start: int) -> int:
    """The first `(` from there on that is in no string or comment."""
    return next(token.start() for token in _TOKEN.finditer(source.text, start) if token.group() == "(")


def _is_inside(offset: int, items: Sequence[Extent]) -> bool:
    begun = bisect.bisect_left(items, (offset, offset))
    return begun > 0 and offset < items[begun - 1][1]


def _indented(code: str, indent: str) -> str:
    """Its later lines, but for those in a string."""

    def shifted(token: re.Match[str]) -> str:
        return f"\n{indent}" if token.group() == "\n" else token.group()

    return re.sub(rf"{INERT}|\n(?=[^\n])", shifted, code, flags=re.DOTALL)


def pieces_of(code: str, items: Sequence[Extent] = ()) -> list[str]:
    """The items of a spec's text, each with the comments above it."""
    texts = []
    start = 0
    for piece in CommaList(Source(code), 0, len(code), items).pieces:
        texts.append(code[start : piece.end].strip())
        start = piece.end_with_comma
    return texts
