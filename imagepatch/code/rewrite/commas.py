"""Adds items to a list between commas, and removes them, in the list's own layout."""

import bisect
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from imagepatch.code.syntax.text import INERT, Edit, Source
from imagepatch.code.syntax.token_context import Extent

_TOKEN = re.compile(rf"{INERT}|\w+|\S", re.DOTALL)
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
Comments = tuple[Sequence[str], str]  # the lines above an item, and the end of its own line


class Piece(NamedTuple):
    """One item's text, with its parentheses and without its comments."""

    start: int
    end: int
    comma: int | None = None  # the one after it


class CommaList:
    """The list in `source.text[start:end]`. A comma inside one of the `items` belongs to a lambda."""

    def __init__(self, source: Source, start: int, end: int, items: Sequence[Extent] = ()) -> None:
        self._source, self._start = source, start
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
        self, index: int, items: Sequence[str], *, comments: Sequence[Comments] = (), along_with: Collection[int] = ()
    ) -> list[Edit]:
        """The edits that put items before the one at `index`, or at the end. Each item is laid out at no indent.

        Comments go in only if the items get lines of their own. `along_with` are items that are removed meanwhile.
        """
        if not self.pieces:
            return [Edit(self._start, self._start, self._in_line(items, self._start))]
        beside = self.pieces[max(index - 1, 0)]
        if self.has_own_line(beside):
            return self._on_own_lines(beside, items, comments, goes_first=index == 0)
        code = self._in_line(items, beside.start)
        if index == 0:
            return [Edit(beside.start, beside.start, code if len(along_with) == len(self.pieces) else f"{code}, ")]
        return [Edit(beside.end, beside.end, f", {code}")]

    def removed(self, index: int, *, along_with: Collection[int] = ()) -> Edit:
        piece = self.pieces[index]
        if self.has_own_line(piece):
            return Edit(self._source.line_start(piece.start), self._source.next_line(piece.comma or piece.end), "")
        if any(earlier not in along_with for earlier in range(index)):
            above = self.pieces[index - 1]
            if "#" in self._source.text[above.end : piece.start]:  # the comment is not this item's
                return Edit(piece.start, piece.end if piece.comma is None else piece.comma + len(","), "")
            return Edit(above.end, piece.end, "")
        if index + 1 < len(self.pieces):
            return Edit(piece.start, self.pieces[index + 1].start, "")
        return Edit(piece.start, piece.end if piece.comma is None else piece.comma + len(","), "")

    def has_own_line(self, piece: Piece) -> bool:
        source = self._source
        end = piece.end if piece.comma is None else piece.comma + len(",")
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
            lines += "".join(f"{indent}{line}\n" for line in (*above, f"{_indented(item, indent)},{after}"))
        if goes_first:
            offset = source.next_line(self._start)
            return [Edit(offset, offset, lines)]
        offset = source.next_line(beside.comma or beside.end)
        comma = [] if beside.comma else [Edit(beside.end, beside.end, ",")]
        return [*comma, Edit(offset, offset, lines)]

    def _in_line(self, items: Sequence[str], offset: int) -> str:
        return ", ".join(_indented(item, self._source.indent_at(offset)) for item in items)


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
        start = piece.end if piece.comma is None else piece.comma + len(",")
    return texts
