"""A Python file as text and syntax tree, with exact offsets between the two."""

import ast
import bisect
import io
import itertools
import os
import re
import sys
import tokenize
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from imagepatch.code.syntax.large_modules import LARGE, parse_in_pieces
from imagepatch.code.syntax.reparse import Changed, reparsed
from imagepatch.core import limits
from imagepatch.core.drift import Drift

NEWLINE = re.compile(r"\r\n|\r|\n")
# A comment that ends the line, perhaps after a comma. The group is the comment with the spaces before it.
COMMENT_AFTER = re.compile(r"(?:[ \t]*,)?(?P<comment>[ \t]*#[^\r\n]*)")
# Comments and string literals: the places where brackets, commas and `$` mean nothing.
INERT = (
    r"\#[^\r\n]*"
    r'|"{3}(?:\\.|[^\\])*?"{3}'  # in triple quotes
    r"|'{3}(?:\\.|[^\\])*?'{3}"
    r'|"(?:\\.|[^"\\\n])*"'  # in single ones
    r"|'(?:\\.|[^'\\\n])*'"
)
_WORD = re.compile(r"\w+")
_QUOTES_IN_A_LITERAL = {'"': '\\"', "'": "'"}


class Edit(NamedTuple):
    """Put `text` in the place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def with_plain_newlines(text: str) -> str:
    return NEWLINE.sub("\n", text) if "\r" in text else text


def parse(text: str, version: tuple[int, int] | None = None) -> ast.Module:
    """Parse quietly. Every way in which that can fail is a SyntaxError."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(with_plain_newlines(text), feature_version=version)
        except (RecursionError, MemoryError):
            raise SyntaxError("it is nested too deeply") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def brief(code: str, width: int = 100) -> str:
    """Code on one short line, for a message."""
    line = " ".join(code.split())
    if len(line) <= width:
        return line
    return line[: width - len("...")] + "..."


def string_literal(text: str, encoding: str = "utf-8") -> str:
    """A double-quoted literal on one line, in characters that the encoding can hold."""
    escaped = "".join(_escape(character) for character in text)
    return '"' + escaped.encode(encoding, "backslashreplace").decode(encoding) + '"'


def _escape(character: str) -> str:
    if character in _QUOTES_IN_A_LITERAL:
        return _QUOTES_IN_A_LITERAL[character]
    return repr(character).strip("'")


def _explain_syntax_error(text: str, error: SyntaxError) -> Drift:
    lines = NEWLINE.split(text)
    line = lines[error.lineno - 1] if error.lineno and error.lineno <= len(lines) else ""
    return Drift(
        f"code that Python {sys.version_info.major}.{sys.version_info.minor} can parse",
        f"{error.msg}: {brief(line)}" if line.strip() else error.msg,
        line=error.lineno,
        fix="mend the file, or patch it with a `text` or `diff` step",
        code="unparsable",
    )


class Source:
    """Immutable. The text keeps the file's own line endings, so that an edit changes nothing else."""

    def __init__(self, text: str, encoding: str = "utf-8", *, is_edited: bool = False) -> None:
        self.text = text
        self._is_edited = is_edited
        self._lines_by_word: dict[str, list[int]] = {}
        self._original: tuple[ast.Module, Changed] | None = None  # until it is parsed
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
                code="cannot-edit",
            ) from None

    @cached_property
    def tree(self) -> ast.Module:
        original, self._original = self._original, None
        if original and (tree := reparsed(*original, with_plain_newlines(self.text).split("\n"), parse)):
            return tree
        try:
            if len(self.text) > LARGE:
                return parse_in_pieces(with_plain_newlines(self.text), parse)
            return parse(self.text)
        except SyntaxError as error:
            if not self._is_edited:
                raise _explain_syntax_error(self.text, error) from None
            found = f"{error.msg}: {brief(self.line(error.lineno or 1))}"
            raise Drift(
                "a result that compiles", found, line=error.lineno, fix="correct the step's code", code="syntax-error"
            ) from None

    @property
    def is_parsed(self) -> bool:
        return "tree" in vars(self)

    @cached_property
    def _line_starts(self) -> list[int]:
        if "\r" in self.text:
            return [0, *(match.end() for match in NEWLINE.finditer(self.text))]
        return [0, *itertools.accumulate([len(line) + 1 for line in self.text.split("\n")[:-1]])]

    def _newline_at(self, offset: int) -> str:
        """The ending of this line, or else of the one above. A file may mix line endings."""
        ending = NEWLINE.search(self.text, offset)
        if not ending:
            end_of_line_above = max(self.line_start(offset) - len("\r\n"), 0)
            ending = NEWLINE.search(self.text, end_of_line_above)
        return ending.group() if ending else "\n"

    def offset(self, line: int, column: int = 0) -> int:
        """The index of a position from `ast`, whose columns count UTF-8 bytes."""
        if line > len(self._line_starts):
            return len(self.text)
        start = self._line_starts[line - 1]
        head = self.text[start : start + column]
        if head.isascii():
            return start + column
        return start + len(head.encode()[:column].decode(errors="ignore"))

    def start(self, node: Any) -> int:
        """Where the node's text begins. For a decorated definition, that is the first `@`."""
        decorators = getattr(node, "decorator_list", None)
        if not decorators:
            return self.offset(node.lineno, node.col_offset)
        line = decorators[0].lineno
        while not self.line(line).lstrip().startswith("@"):
            line -= 1
        return self.text.index("@", self.offset(line))

    def end(self, node: Any) -> int:
        return self.offset(node.end_lineno, node.end_col_offset)

    def segment(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)]

    def text_of(self, nodes: Sequence[ast.AST]) -> str:
        """The text from the first of some neighbouring nodes to the last."""
        return self.text[self.start(nodes[0]) : self.end(nodes[-1])]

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
        width = len(line) - len(line.lstrip(" \t\f"))
        _, _, indent = line[:width].rpartition("\f")  # Python counts from the last form feed
        return indent

    def lines_with(self, word: str) -> Sequence[int]:
        if word not in self._lines_by_word:
            lines = []
            offset = self.text.find(word)
            while offset >= 0:
                lines.append(bisect.bisect_right(self._line_starts, offset))
                offset = self.text.find(word, offset + max(len(word), 1))
            self._lines_by_word[word] = lines
        return self._lines_by_word[word]

    @cached_property
    def first_lines(self) -> dict[str, int]:
        """The line on which each word first stands, for those who would ask `lines_with` about every name."""
        found: dict[str, int] = {}
        for number, line in enumerate(NEWLINE.split(self.text), 1):
            for word in _WORD.findall(line):
                found.setdefault(word, number)
        return found

    def edited(self, edits: Iterable[Edit]) -> "Source":
        """Apply edits that don't overlap. Their text takes the line ending of its place."""
        pieces = []
        done = 0
        edits = sorted(edits, key=lambda edit: (edit.start, edit.end))
        for edit in edits:
            if edit.start < done:
                raise Drift(
                    "sites that don't overlap", "one inside another", line=self.line_of(edit.start), code="cannot-edit"
                )
            pieces.append(self.text[done : edit.start])
            pieces.append(NEWLINE.sub(self._newline_at(edit.start), edit.text))
            done = edit.end
        if not pieces:
            return self
        result = Source("".join(pieces) + self.text[done:], self.encoding, is_edited=True)
        if self.is_parsed and self.tree.body:
            has_moved_lines = len(result._line_starts) != len(self._line_starts)
            last = sys.maxsize if has_moved_lines else self.line_of(done)
            result._original = self.tree, Changed(self.line_of(edits[0].start), last)
        return result


def least_edit(source: Source, start: int, end: int, new: str) -> Edit:
    """Replace a span with `new`, but touch only the part that differs."""
    old = source.text[start:end]
    plain = with_plain_newlines(old)
    same_at_start = len(os.path.commonprefix([plain, new]))
    same_at_end = len(os.path.commonprefix([plain[same_at_start:][::-1], new[same_at_start:][::-1]]))
    # Those count a line ending as one character, but in the file it may be two.
    characters = re.findall(r"\r\n|.", old, re.DOTALL)
    kept_head = "".join(characters[:same_at_start])
    kept_tail = "".join(characters[len(characters) - same_at_end :])
    return Edit(start + len(kept_head), end - len(kept_tail), new[same_at_start : len(new) - same_at_end])


def decoded_source(data: bytes) -> Source:
    if len(data) > limits.SOURCE_BYTES:
        raise Drift(
            f"Python source of at most {limits.SOURCE_BYTES // limits.MIB} MiB",
            f"{len(data):,} bytes",
            fix="patch this file with another tool",
            code="cannot-edit",
        )
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        source = Source(data.decode(encoding), encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise Drift("Python source", f"bytes that can't be decoded: {error}", code="unparsable") from None
    if source.data != data:
        raise Drift(
            "an encoding that reads and writes back the same",
            encoding,
            fix="use a `text` or `diff` step",
            code="cannot-edit",
        )
    return source
