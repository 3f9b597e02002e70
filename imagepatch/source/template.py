"""Writes a pattern out as code, with each hole filled by the text that was captured."""

import ast
from typing import Any

from imagepatch.core.drift import Drift
from imagepatch.source.layout import PLACEHOLDER, above_comments, begins_line, indent_of, lay_out, moved
from imagepatch.source.match import Capture, Captures, Match, find, is_elif, same
from imagepatch.source.parentheses import swap_expression
from imagepatch.source.pattern import HOLE, UNKNOWN, Pattern
from imagepatch.source.runs import fill_run
from imagepatch.source.text import COMMENT_AFTER, Edit, Source, brief
from imagepatch.source.walk import block_holding

_WHOLE = "imagepatchWhole"


def fill(source: Source, pattern: Pattern, captures: Captures, indent: str, limit: int = 0) -> str:
    """The pattern's lines at `indent`. Comments that follow a capture come along if they lie before `limit`."""
    code = lay_out(source, pattern.code, indent)
    if not pattern.holes:
        return code
    header = "if 1:\n" if indent else ""
    template = Source(header + code + "\n")
    nodes = list(ast.walk(template.tree))
    names = {template.start(node): node for node in nodes if isinstance(node, ast.Name)}
    statements = {template.start(n): n for n in nodes if isinstance(n, ast.Expr) and isinstance(n.value, ast.Name)}
    edits = []
    for hole in HOLE.finditer(template.text):
        capture, at = captures.get(hole[2]), hole.start()
        if capture is None:  # only when undoing
            edits.append(Edit(*hole.span(), UNKNOWN))
            continue
        item = capture.items[0] if capture.items else None
        if at in statements and (item is None or isinstance(item, ast.stmt)):
            edits.append(_statements(source, capture, template, statements[at], limit))
        elif hole[1] == "run":
            if not (edit := fill_run(source, captures, template, hole)):
                raise _misfit(source, f"$${hole[2]}", capture)
            edits.append(edit)
        elif isinstance(item, str) or (at not in names and isinstance(item, ast.Name)):
            edits.append(Edit(*hole.span(), item if isinstance(item, str) else item.id))
        elif at in names and isinstance(item, ast.expr | ast.Expr):
            node = item.value if isinstance(item, ast.Expr) else item
            edits.append(_expression(source, node, template, names[at], limit))
        else:
            raise _misfit(source, hole[2], capture)
    return template.edited(edits).text[len(header) :].rstrip("\n")


def expression_code(source: Source, pattern: Pattern, captures: Captures, at: int, limit: int = 0) -> str:
    """A one-expression pattern, to go at the offset `at`."""
    bare = Pattern(Source(pattern.code).segment(pattern.body[0]))  # a comment would swallow the rest of the line
    return fill(source, bare, captures, source.indent_at(at), limit).lstrip()


def _misfit(source: Source, name: str, capture: Capture) -> Drift:
    item: Any = capture.items[0] if hasattr(capture.items[0], "lineno") else capture.owner
    return Drift(f"${name} to fit where the new code uses it", brief(source.segment(item)), line=item.lineno)


def _expression(source: Source, node: ast.expr, template: Source, hole: ast.Name, limit: int) -> Edit:
    indent = template.indent_at(template.start(hole))
    code = moved(source, source.start(node), source.end(node), [node], indent)
    comment = COMMENT_AFTER.match(source.text, source.end(node))
    if comment and comment.end() < limit:
        code = f"({code}{comment[1]}\n{indent})"
    return swap_expression(template, hole, code)


def _statements(source: Source, capture: Capture, template: Source, hole: ast.Expr, limit: int) -> Edit:
    start, end = template.start(hole), template.end(hole)
    if not capture.items:
        if len(block_holding(template.tree, hole)) == 1 or not begins_line(template, hole):
            return Edit(start, end, "pass")
        return Edit(template.line_start(start), template.next_line(end), "")
    first, last = capture.items[0], capture.items[-1]
    begin, finish = source.start(first), source.end(last)
    if begins_line(source, first) and capture.owner is not first:
        begin = min(begin, above_comments(source, first) + len(indent_of(source, first)))
    comment = COMMENT_AFTER.match(source.text, finish)
    if comment and comment.end() <= limit:
        finish = comment.end()
    code = moved(source, begin, finish, capture.items, template.indent_at(start))
    return Edit(start, end, code.replace("elif", "if", 1) if is_elif(source, first) else code)


def _wrapping(old: Pattern, new: Pattern, statements: bool) -> Pattern | None:
    """`new` with its copy of `old` made one hole, so that wrapped code keeps its own layout and comments."""
    template = Source(new.code)
    wanted = old.body if statements or not old.expression else [old.expression]
    for match in find(template, old, [template.tree], statements=statements):
        if same(list(match.nodes), wanted) and all(
            not isinstance(n, ast.stmt) or begins_line(template, n) for n in match.nodes[:1]
        ):
            hole = f"{PLACEHOLDER}{'run' if statements else 'one'}_{_WHOLE}"
            return Pattern(template.edited([Edit(match.start, match.end, hole)]).text)
    return None


def rewrite(source: Source, match: Match, old: Pattern, new: Pattern) -> Edit:
    """The edit that turns a match of `old` into `new`. Matched statements must have their lines to themselves."""
    first = match.nodes[0]
    statements = isinstance(first, ast.stmt)
    captures, end = match.captures, match.end
    if wrapping := _wrapping(old, new, statements):
        new, captures = wrapping, {**captures, _WHOLE: Capture(match.nodes)}
    if not statements:
        return swap_expression(source, first, expression_code(source, new, captures, match.start, end))
    captured = [
        capture.items for capture in captures.values() if capture.items and isinstance(capture.items[0], ast.stmt)
    ]
    used = [items for name in new.holes if (items := captures.get(name, Capture([])).items) in captured]
    if any(source.end(items[-1]) == end for items in used):
        end = source.line_end(end)  # the last comment moves with its statement
    indent = indent_of(source, first)
    # Comments above the match stay where they are, so a capture that opens it must not bring them along.
    captures = {n: Capture(c.items, first) if c.items and c.items[0] is first else c for n, c in captures.items()}
    return Edit(match.start, end, fill(source, new, captures, indent, end).removeprefix(indent) or "pass")
