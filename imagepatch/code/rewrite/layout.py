"""Edits on whole statements: where new lines go, and how they are indented."""

import ast
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from imagepatch.code.match.metavariables import PLACEHOLDER
from imagepatch.code.syntax.extra_nodes import Clause
from imagepatch.code.syntax.text import NEWLINE, Edit, Source
from imagepatch.code.syntax.walk import Block, ancestors, block_holding, blocks_in, last_line, position

_DEFAULT_INDENT = "    "
_GAP = r"(?:[ \t\f]|\\\r?\n)*"  # spaces and line continuations
_SEMICOLON = re.compile(rf"{_GAP};(?P<after>{_GAP})")
# A shebang or an encoding declaration. They work only in a file's first lines.
_MUST_LEAD = re.compile(r"#!|[ \t\f]*#.*?coding[:=]")
_LEADING_LINES = (1, 2)
_SPANS_LINES = r"'''|\"\"\"|\\\r?\n"  # a string does so by triple quotes or a backslash


def _gap_before(source: Source, statement: ast.stmt) -> int:
    """Where the spaces and line continuations before a statement begin."""
    offset = source.start(statement)
    while True:
        line_start = source.line_start(offset)
        code_before = source.text[line_start:offset].rstrip(" \t\f")
        if code_before or line_start == 0:
            return line_start + len(code_before)
        number_above = source.line_of(offset) - 1
        above = source.line(number_above)
        if not above.endswith("\\") or "#" in above:
            return line_start
        offset = source.line_end(source.offset(number_above)) - len("\\")


def begins_line(source: Source, statement: ast.stmt) -> bool:
    gap = _gap_before(source, statement)
    return gap == source.line_start(gap)


def indent_unit(source: Source) -> str:
    """One level of indentation, as this file writes it."""
    for statement in source.tree.body:
        body = getattr(statement, "body", None)
        if body and begins_line(source, body[0]):
            return source.indent_at(source.start(body[0])) or _DEFAULT_INDENT
    return _DEFAULT_INDENT


def indent_of(source: Source, statement: ast.stmt) -> str:
    return source.indent_at(_gap_before(source, statement))


def unfold(source: Source, statements: Iterable[ast.stmt]) -> Source:
    """Give statements that share a line (`if x: a`, `a; b`) their own. Returns `source` itself if they have."""
    edits: set[Edit] = set()  # neighbours ask for the same edit
    for statement in statements:
        if isinstance(statement, Clause):
            continue
        if not begins_line(source, statement) or _SEMICOLON.match(source.text, source.end(statement)):
            edits.update(_unfolding_edits(source, statement))
    return source.edited(edits)


def _unfolding_edits(source: Source, statement: ast.stmt) -> Iterator[Edit]:
    block = block_holding(source.tree, statement)
    index = block.index(statement)
    indent = _indent_of_last_line(source, block[: index + 1])
    if indent is None:  # the whole block is on its header's line
        indent = _header_indent(source, block) + indent_unit(source)
        yield Edit(_gap_before(source, block[0]), source.start(block[0]), "\n" + indent)
    if index > 0:
        yield from _drop_semicolon(source, block, index - 1, indent)
    yield from _drop_semicolon(source, block, index, indent)


def _indent_of_last_line(source: Source, statements: Block) -> str | None:
    """The indentation of the last of the statements that begins a line, if one does."""
    for statement in reversed(statements):
        if begins_line(source, statement):
            return indent_of(source, statement)
    return None


def _drop_semicolon(source: Source, block: Block, index: int, indent: str) -> list[Edit]:
    """Remove the semicolon after `block[index]`, if it has one. A statement behind it moves to a new line."""
    semicolon = _SEMICOLON.match(source.text, source.end(block[index]))
    if not semicolon:
        return []
    joins_next = index + 1 < len(block) and source.start(block[index + 1]) == semicolon.end()
    replacement = "\n" + indent if joins_next else semicolon["after"]
    return [Edit(semicolon.start(), semicolon.end(), replacement)]


def _header_indent(source: Source, block: Block) -> str:
    """The indentation of the `def`, `else` or `case` whose one-line body this is."""
    parent = ancestors(source.tree, block[0])[-1]
    if isinstance(parent, ast.match_case):
        line = parent.pattern.lineno
        while not source.line(line).lstrip().startswith("case"):
            line -= 1
        return source.indent_at(source.offset(line))
    return source.indent_at(source.start(parent))


def lay_out(source: Source, code: str, indent: str) -> str:
    """`code` as this file would write it at `indent`, without a last line ending."""
    metavariable_may_be_a_body = re.search(rf":\s*{PLACEHOLDER}", code)
    if "\n" not in code and not metavariable_may_be_a_body:
        return indent + code
    unit = indent_unit(source)
    if not metavariable_may_be_a_body and _is_laid_out_in(code, unit):
        return "\n".join(indent + line if line else line for line in code.split("\n"))
    from imagepatch.code.rewrite import cst

    return cst.indent_code(code, indent, unit, PLACEHOLDER)


def _is_laid_out_in(code: str, unit: str) -> bool:
    """Whether its lines only have to be shifted. That saves importing libcst, which takes longer than 20 patches do."""
    if re.search(_SPANS_LINES, code) or unit.strip(" "):
        return False
    indents = [line[: len(line) - len(line.lstrip())] for line in code.split("\n") if line]
    deeper = [
        inner.removeprefix(outer) for outer, inner in itertools.pairwise(["", *indents]) if len(inner) > len(outer)
    ]
    return all(step == unit for step in deeper) and not re.search(r"[ \t]$", code, re.MULTILINE)


def moved(source: Source, start: int, end: int, nodes: Sequence[ast.AST], indent: str) -> str:
    """The text of a span, with its later lines shifted from its present indentation to `indent`."""
    first, *rest = NEWLINE.split(source.text[start:end])
    if not rest:
        return first
    old_indent = source.indent_at(start)
    if nodes and isinstance(nodes[0], ast.stmt):
        old_indent = indent_of(source, nodes[0])
    in_strings = _lines_in_strings(source, nodes)
    lines = [first]
    for number, line in enumerate(rest, source.line_of(start) + 1):
        unpaged = line.lstrip("\f")
        is_blank = not line.strip() and number != source.line_of(end)  # the last line goes on after the span
        if number in in_strings or is_blank or not unpaged.startswith(old_indent):
            lines.append(line)
        else:
            lines.append(indent + unpaged.removeprefix(old_indent))
    return "\n".join(lines)


def _lines_in_strings(source: Source, nodes: Sequence[ast.AST]) -> set[int]:
    """The lines that begin inside a string, so that their indentation is a part of its value."""
    lines: set[int] = set()
    for node in nodes:
        for inner in ast.walk(node):
            if isinstance(inner, ast.Constant | ast.JoinedStr) and re.search(_SPANS_LINES, source.segment(inner)):
                lines.update(range(inner.lineno + 1, last_line(inner) + 1))
    return lines


def above_comments(source: Source, statement: ast.stmt) -> int:
    """The start of the statement's line, or of the comment lines that introduce it."""
    block = block_holding(source.tree, statement)
    index = block.index(statement)
    end_of_previous = last_line(block[index - 1]) if index > 0 else 0
    indent = indent_of(source, statement)
    own_line = source.line_of(_gap_before(source, statement))
    top = own_line
    while top - 1 > end_of_previous and _is_comment(source, top - 1, indent):
        top -= 1
    # Comments at the very top are the file's header.
    leading = [source.line(number) for number in _LEADING_LINES if top <= number < own_line]
    is_header = top == 1 or any(_MUST_LEAD.match(line) for line in leading)
    return source.offset(own_line if is_header else top)


def _is_comment(source: Source, line: int, indent: str) -> bool:
    return source.line(line).lstrip().startswith("#") and source.indent_at(source.offset(line)) == indent


def start_with_comments(source: Source, statement: ast.stmt) -> int:
    """Where the comments that introduce the statement begin, or else the statement itself."""
    start = source.start(statement)
    if not begins_line(source, statement):
        return start
    return min(start, above_comments(source, statement) + len(indent_of(source, statement)))


def insert_before(source: Source, statement: ast.stmt, lines: str) -> Edit:
    offset = above_comments(source, statement)
    return Edit(offset, offset, lines + "\n")


def insert_after(source: Source, statement: ast.stmt, lines: str) -> Edit:
    return _insert_at_line(source, source.next_line(source.end(statement)), lines)


def insert_at(source: Source, block: Block, index: int, lines: str, *, leans_up: bool) -> Edit:
    """Put lines before `block[index]`: right under the statement above, or else right over that one's comments."""
    if not block:
        return _insert_at_line(source, len(source.text), lines)
    if leans_up and index > 0:
        return insert_after(source, block[index - 1], lines)
    return insert_before(source, block[index], lines)


def _insert_at_line(source: Source, offset: int, lines: str) -> Edit:
    unended = offset > 0 and source.text[offset - 1] not in "\r\n"
    return Edit(offset, offset, "\n" + lines if unended else lines + "\n")


def is_emptied(source: Source, block: Block, to_remove: set[ast.stmt]) -> bool:
    """Whether the block needs a `pass` once these statements have gone. A module may be empty."""
    return block is not source.tree.body and not isinstance(block[0], Clause) and to_remove.issuperset(block)


def remove_lines(source: Source, statements: Sequence[ast.stmt]) -> Edit:
    """Remove neighbouring statements that have their lines to themselves."""
    start = source.line_start(_gap_before(source, statements[0]))
    return Edit(start, source.next_line(source.end(statements[-1])), "")


def remove_statements(source: Source, statements: Iterable[ast.stmt]) -> list[Edit]:
    """Remove statements wherever they are, leaving `pass` in a block that would be empty."""
    to_remove = set(statements)
    edits = [remove_lines(source, [clause]) for clause in to_remove if isinstance(clause, Clause)]
    for block in blocks_in(source.tree):
        chosen = sorted(to_remove.intersection(block), key=position)
        if is_emptied(source, block, to_remove):
            last = chosen.pop()
            edits.append(Edit(source.start(last), source.end(last), "pass"))
        edits += [remove_lines(source, [statement]) for statement in chosen]
    return edits
