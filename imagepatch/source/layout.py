"""Edits on whole statements: where new lines go, and how they are indented."""

import ast
import re
from collections.abc import Iterable, Sequence

from imagepatch.source.text import NEWLINE, Edit, Source
from imagepatch.source.walk import Block, ancestors, block_holding, blocks_in, position

PLACEHOLDER = "_imagepatch_"
_GAP = re.compile(r"(?:[ \t\f]|\\\r?\n)*")
_SEMICOLON = re.compile(rf"{_GAP.pattern};{_GAP.pattern}")
_MUST_LEAD = re.compile(r"#!|[ \t\f]*#.*?coding[:=]")


def _gap_before(source: Source, statement: ast.stmt) -> int:
    """Where the spaces and line continuations before a statement begin."""
    offset = source.start(statement)
    while True:
        line_start = source.line_start(offset)
        offset = line_start + len(source.text[line_start:offset].rstrip(" \t\f"))
        above = source.line(source.line_of(offset) - 1) if 0 < offset == line_start else ""
        if not above.endswith("\\") or "#" in above:
            return offset
        offset = source.line_end(source.offset(source.line_of(offset) - 1)) - 1


def begins_line(source: Source, statement: ast.stmt) -> bool:
    gap = _gap_before(source, statement)
    return gap == source.line_start(gap)


def indent_unit(source: Source) -> str:
    """One level of indentation, as this file writes it."""
    for statement in source.tree.body:
        for inner in getattr(statement, "body", ())[:1]:
            if begins_line(source, inner):
                return source.indent_at(source.start(inner)) or "    "
    return "    "


def indent_of(source: Source, statement: ast.stmt) -> str:
    return source.indent_at(_gap_before(source, statement))


def unfold(source: Source, statements: Iterable[ast.stmt]) -> Source:
    """Give statements that share a line (`if x: a`, `a; b`) their own. Returns `source` itself if they have."""
    edits = set()
    for statement in statements:
        if begins_line(source, statement) and not _SEMICOLON.match(source.text, source.end(statement)):
            continue
        block = block_holding(source.tree, statement)
        index = block.index(statement)
        leader = next((s for s in block[index::-1] if begins_line(source, s)), None)
        if leader:
            indent = indent_of(source, leader)
        else:
            indent = _header_indent(source, block) + indent_unit(source)
            edits.add(Edit(_gap_before(source, block[0]), source.start(block[0]), "\n" + indent))
        for at in range(max(index - 1, 0), index + 1):
            if semicolon := _SEMICOLON.match(source.text, source.end(block[at])):
                joined = at + 1 < len(block) and source.start(block[at + 1]) == semicolon.end()
                kept = source.text[semicolon.start() : semicolon.end()].partition(";")[2]
                edits.add(Edit(*semicolon.span(), "\n" + indent if joined else kept))
    return source.edited(edits)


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
    if "\n" not in code and not re.search(rf":\s*{PLACEHOLDER}", code):
        return indent + code
    from imagepatch.source import cst

    return cst.indent_code(code, indent, indent_unit(source), PLACEHOLDER)


def moved(source: Source, start: int, end: int, nodes: Sequence[ast.AST], indent: str) -> str:
    """The text of a span, with its later lines shifted from its present indentation to `indent`."""
    first, *rest = NEWLINE.split(source.text[start:end])
    old = source.indent_at(start)
    if nodes and isinstance(nodes[0], ast.stmt):
        old = indent_of(source, nodes[0])
    in_strings = {
        line
        for node in (nodes if rest else ())
        for inner in ast.walk(node)
        if isinstance(inner, ast.Constant | ast.JoinedStr) and re.search(r"'''|\"\"\"|\\\r?\n", source.segment(inner))
        for line in range(inner.lineno + 1, (inner.end_lineno or 0) + 1)
    }
    lines = [first]
    for number, line in enumerate(rest, source.line_of(start) + 1):
        last = number == source.line_of(end)
        shift = number not in in_strings and line.lstrip("\f").startswith(old) and (line.strip() or last)
        lines.append(indent + line.lstrip("\f")[len(old) :] if shift else line)
    return "\n".join(lines)


def above_comments(source: Source, statement: ast.stmt) -> int:
    """The start of the statement's line, or of the comment lines that introduce it."""
    block = block_holding(source.tree, statement)
    index = block.index(statement)
    floor = block[index - 1].end_lineno or 0 if index else 0
    own = line = source.line_of(_gap_before(source, statement))
    while line - 1 > floor and source.line(line - 1).lstrip().startswith("#"):
        if source.indent_at(source.offset(line - 1)) != indent_of(source, statement):
            break
        line -= 1
    # Comments at the very top are the file's header.
    is_header = line == 1 or any(_MUST_LEAD.match(source.line(n)) for n in range(line, min(own, 3)))
    return source.offset(own if is_header else line)


def insert_before(source: Source, statement: ast.stmt, lines: str) -> Edit:
    offset = above_comments(source, statement)
    return Edit(offset, offset, lines + "\n")


def insert_after(source: Source, statement: ast.stmt, lines: str) -> Edit:
    return _insert_at_line(source, source.next_line(source.end(statement)), lines)


def insert_at(source: Source, block: Block, index: int, lines: str, *, leans_up: bool) -> Edit:
    """Put lines before `block[index]`: right under the statement above, or else right over that one's comments."""
    if not block:
        return _insert_at_line(source, len(source.text), lines)
    return (
        insert_after(source, block[index - 1], lines)
        if leans_up and index
        else insert_before(source, block[index], lines)
    )


def _insert_at_line(source: Source, offset: int, lines: str) -> Edit:
    unended = offset > 0 and source.text[offset - 1] not in "\r\n"
    return Edit(offset, offset, "\n" + lines if unended else lines + "\n")


def remove_lines(source: Source, statements: Sequence[ast.stmt]) -> Edit:
    """Remove neighbouring statements that have their lines to themselves."""
    start = source.line_start(_gap_before(source, statements[0]))
    return Edit(start, source.next_line(source.end(statements[-1])), "")


def remove_statements(source: Source, statements: Iterable[ast.stmt]) -> list[Edit]:
    """Remove statements wherever they are, leaving `pass` in a block that would be empty."""
    doomed = set(statements)
    edits = []
    for block in blocks_in(source.tree):
        chosen = sorted(doomed.intersection(block), key=position)
        if len(chosen) == len(block) and block is not source.tree.body:
            last = chosen.pop()
            edits.append(Edit(source.start(last), source.end(last), "pass"))
        edits += [remove_lines(source, [statement]) for statement in chosen]
    return edits
