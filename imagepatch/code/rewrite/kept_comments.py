"""Puts back the comments of replaced code: where some of their line lives on, or else above the new code."""

import contextlib
import re
from collections.abc import Iterator, Sequence

from imagepatch.code.align.sequences import matches
from imagepatch.code.match.matcher import same
from imagepatch.code.syntax.text import INERT, Edit, Source
from imagepatch.code.syntax.walk import blocks_in
from imagepatch.core.drift import Drift

_TOKEN = re.compile(rf"{INERT}|\w+|\S", re.DOTALL)
_Token = re.Match[str]


def edited_keeping_comments(source: Source, edits: Sequence[Edit]) -> Source:
    new = source.edited(edits)
    additions: list[Edit] = []
    fallback: list[Edit] = []
    shift = 0
    for edit in sorted(edits):
        growth = len(source.edited([edit]).text) - len(source.text)
        old_tokens = list(_TOKEN.finditer(source.text, edit.start, edit.end))
        new_tokens = list(_TOKEN.finditer(new.text, edit.start + shift, edit.end + shift + growth))
        top = _statement_line(new, edit.start + shift)
        additions += _restored(source, old_tokens, new, new_tokens, top)
        fallback += _restored(source, old_tokens, new, new_tokens, top, in_place=False)
        shift += growth
    commented = new.edited(additions)
    # A comment can't go everywhere: not into a string, nor after a backslash.
    with contextlib.suppress(Drift):
        if commented is new or same(commented.tree, new.tree):
            return commented
    return new.edited(fallback)


def _statement_line(source: Source, offset: int) -> int:
    """The first line of the innermost statement at an offset that begins a line."""
    starts = [source.start(statement) for block in blocks_in(source.tree) for statement in block]
    begin_lines = [start for start in starts if not source.text[source.line_start(start) : start].strip()]
    return source.line_of(max((start for start in begin_lines if start <= offset), default=0))


def _restored(
    old: Source, old_tokens: list[_Token], new: Source, new_tokens: list[_Token], top: int, *, in_place: bool = True
) -> Iterator[Edit]:
    still_there = [token.group() for token in new_tokens if _is_comment(token)]
    old_code = [token for token in old_tokens if not _is_comment(token)]
    new_lines = _new_lines(old, old_code, new, [token for token in new_tokens if not _is_comment(token)])
    ended: set[int] = set()  # the new lines that have got a comment at their end
    for comment in filter(_is_comment, old_tokens):
        if comment.group() in still_there:
            still_there.remove(comment.group())
            continue
        before_it = old.text[old.line_start(comment.start()) : comment.start()]
        following = [token for token in old_code if token.start() > comment.start()]
        owner = comment if before_it.strip() or not following else following[0]
        lines = new_lines.get(old.line_of(owner.start())) if in_place else None
        if lines and before_it.strip() and lines[-1] not in ended and not _has_comment(new, lines[-1]):
            ended.add(lines[-1])
            end = new.line_end(new.offset(lines[-1]))
            yield Edit(end, end, before_it[len(before_it.rstrip()) :] + comment.group())
        else:
            start = new.offset(lines[0] if lines else top)
            yield Edit(start, start, f"{new.indent_at(start)}{comment.group()}\n")


def _new_lines(old: Source, old_code: list[_Token], new: Source, new_code: list[_Token]) -> dict[int, list[int]]:
    """For each old line, the new lines that hold its names and values. Punctuation counts if a line has no more."""
    with_words = {old.line_of(token.start()) for token in old_code if _is_word(token)}
    lines: dict[int, list[int]] = {}
    for index, new_index in matches(_texts(old_code), _texts(new_code)).items():
        line = old.line_of(old_code[index].end() - 1)
        if _is_word(old_code[index]) or line not in with_words:
            lines.setdefault(line, []).append(new.line_of(new_code[new_index].end() - 1))
    return lines


def _texts(tokens: list[_Token]) -> list[str]:
    return [token.group().replace("'", '"') for token in tokens]


def _is_comment(token: _Token) -> bool:
    return token.group().startswith("#")


def _is_word(token: _Token) -> bool:
    return bool(re.match(r"[\w'\"]", token.group()))


def _has_comment(source: Source, line: int) -> bool:
    return any(map(_is_comment, _TOKEN.finditer(source.line(line))))
