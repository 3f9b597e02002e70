"""A Python file as text and syntax tree, with exact offsets between the two."""

import ast
import bisect
import io
import os
import re
import tokenize
import warnings
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from imagepatch.core import limits
from imagepatch.core.drift import Drift

NEWLINE = re.compile(r"\r\n|\r|\n")
COMMENT_AFTER = re.compile(r"(?:[ \t]*,)?([ \t]*#[^\r\n]*)")
# Comments and string literals: the places where brackets, commas and `$` mean nothing.
INERT = r"""\#[^\r\n]*|"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""


class Edit(NamedTuple):
    """Put `text` in the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def parse(text: str, version: tuple[int, int] | None = None) -> ast.Module:
    """Parse quietly. Every way in which that can fail is a SyntaxError."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(NEWLINE.sub("\n", text) if "\r" in text else text, feature_version=version)
        except (RecursionError, MemoryError):
            raise SyntaxError("it is nested too deeply") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def brief(code: str, width: int = 100) -> str:
    """Code on one short line, for a message."""
    line = " ".join(code.split())
    return line if len(line) <= width else line[: width - 3] + "..."


def string_literal(text: str, encoding: str = "utf-8") -> str:
    """A double-quoted literal on one line, in characters that the encoding can hold."""
    escaped = "".join(
        '\\"' if character == '"' else "'" if character == "'" else repr(character)[1:-1] for character in text
    )
    return '"' + escaped.encode(encoding, "backslashreplace").decode(encoding) + '"'


class Source:
    """Immutable. The text keeps the file's own line endings, so that an edit changes nothing else."""

    def __init__(self, text: str, encoding: str = "utf-8") -> None:
        self.text = text
        self.encoding = encoding

    @cached_property
    def data(self) -> bytes:
        try:
            return self.text.encode(self.encoding)
        except UnicodeEncodeError as error:
            wrong = error.object[error.start : error.end]
            raise Drift(
                f"new code that {self.encoding}, the file's encoding, can hold",
                repr(wrong),
                fix=f"write it as an escape: {wrong!a}",
            ) from None

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return parse(self.text)
        except SyntaxError as error:
            from imagepatch.source.newer_syntax import explain_syntax_error

            raise explain_syntax_error(self.text, error) from None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in NEWLINE.finditer(self.text))]

    def _newline_at(self, offset: int) -> str:
        """A file may mix line endings."""
        ending = NEWLINE.search(self.text, offset) or NEWLINE.search(self.text, max(self.line_start(offset) - 2, 0))
        return ending.group() if ending else "\n"

    def offset(self, line: int, column: int = 0) -> int:
        """The index of a position from `ast`, whose columns count UTF-8 bytes."""
        if line > len(self._line_starts):
            return len(self.text)
        start = self._line_starts[line - 1]
        head = self.text[start : start + column]
        return start + (column if head.isascii() else len(head.encode()[:column].decode(errors="ignore")))

    def start(self, node: Any) -> int:
        if not (decorators := getattr(node, "decorator_list", None)):
            return self.offset(node.lineno, node.col_offset)
        line = decorators[0].lineno
        while not self.line(line).lstrip().startswith("@"):
            line -= 1
        return self.text.index("@", self.offset(line))

    def end(self, node: Any) -> int:
        return self.offset(node.end_lineno, node.end_col_offset)

    def segment(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)]

    def line_of(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def line(self, number: int) -> str:
        return self.text[self.offset(number) : self.offset(number + 1)].rstrip("\r\n")

    def line_start(self, offset: int) -> int:
        return self.offset(self.line_of(offset))

    def line_end(self, offset: int) -> int:
        """Where the line's ending begins."""
        ending = NEWLINE.search(self.text, offset)
        return ending.start() if ending else len(self.text)

    def next_line(self, offset: int) -> int:
        return self.offset(self.line_of(offset) + 1)

    def indent_at(self, offset: int) -> str:
        line = self.line(self.line_of(offset))
        return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]

    def lines_with(self, word: str) -> list[int]:
        return [self.line_of(match.start()) for match in re.finditer(re.escape(word), self.text)]

    def edited(self, edits: Iterable[Edit]) -> "Source":
        """Apply edits that don't overlap. Their text takes the line ending of its place."""
        pieces, done = [], 0
        for edit in sorted(edits, key=lambda edit: edit[:2]):
            if edit.start < done:
                raise Drift("sites that don't overlap", "one inside another", line=self.line_of(edit.start))
            pieces += [self.text[done : edit.start], NEWLINE.sub(self._newline_at(edit.start), edit.text)]
            done = edit.end
        return Source("".join(pieces) + self.text[done:], self.encoding) if pieces else self


def least_edit(source: Source, start: int, end: int, new: str) -> Edit:
    """Replace a span with `new`, but touch only the part that differs."""
    old = source.text[start:end]
    pieces = re.findall(r"\r\n|.", old, re.DOTALL)
    plain = NEWLINE.sub("\n", old)
    head = len(os.path.commonprefix([plain, new]))
    tail = len(os.path.commonprefix([plain[head:][::-1], new[head:][::-1]]))
    skipped, left = len("".join(pieces[:head])), len("".join(pieces[len(pieces) - tail :]))
    return Edit(start + skipped, end - left, new[head : len(new) - tail])


@lru_cache(maxsize=4)
def read_source(data: bytes) -> Source:
    """Decode as Python does. Cached, because planning and proving a step look at the same bytes."""
    if len(data) > limits.SOURCE_BYTES:
        raise Drift(
            f"Python source of at most {limits.SOURCE_BYTES // limits.MIB} MiB",
            f"{len(data):,} bytes",
            fix="patch this file with another tool",
        )
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        source = Source(data.decode(encoding), encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Drift("Python source", f"bytes that can't be decoded: {error}") from None
    if source.data != data:
        raise Drift("an encoding that reads and writes back the same", encoding, fix="use a `text` or `diff` step")
    return source
