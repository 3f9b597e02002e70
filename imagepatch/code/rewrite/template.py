"""Writes a pattern out as code, with each metavariable filled by the text that was captured."""

import ast
import re
from typing import Any

from imagepatch.code.match.matcher import Capture, Captures, Match, find, same
from imagepatch.code.match.metavariables import METAVARIABLE, PLACEHOLDER
from imagepatch.code.match.pattern import UNKNOWN, Pattern
from imagepatch.code.rewrite.implicit_parts import with_unmentioned
from imagepatch.code.rewrite.item_runs import fill_run, lone_runs, without_empty_runs
from imagepatch.code.rewrite.layout import begins_line, indent_of, lay_out, moved, start_with_comments
from imagepatch.code.rewrite.parentheses import swap_expression
from imagepatch.code.syntax.extra_nodes import clauses_of, is_elif
from imagepatch.code.syntax.text import COMMENT_AFTER, Edit, Source, brief
from imagepatch.code.syntax.walk import block_holding
from imagepatch.core.drift import Drift

_WHOLE = "imagepatchWhole"  # the name of a metavariable that stands for all of a match


def fill(source: Source, pattern: Pattern, captures: Captures, indent: str, limit: int = 0) -> str:
    """The pattern's lines at `indent`. Comments that follow a capture come along if they lie before `limit`."""
    if not pattern.family:
        return _filled(source, pattern, captures, indent, limit)
    scaffolded = Source(_filled(source, pattern, captures, "", limit))
    second_line = scaffolded.offset(2)
    start = second_line + len(scaffolded.indent_at(second_line))
    clauses = clauses_of(scaffolded, scaffolded.tree.body[0])
    return indent + moved(scaffolded, start, len(scaffolded.text), clauses, indent)


def _filled(source: Source, pattern: Pattern, captures: Captures, indent: str, limit: int) -> str:
    code = lay_out(source, pattern.code, indent)
    if not pattern.metavariables:
        return code
    header = "if 1:\n" if indent else ""  # indented code doesn't parse by itself
    filled = _Filler(source, Source(header + code + "\n"), captures, limit).filled()
    return filled.text[len(header) :].rstrip("\n")


def expression_code(source: Source, pattern: Pattern, captures: Captures, indent: str, limit: int = 0) -> str:
    """A one-expression pattern, to go on a line that has this indent."""
    bare = Pattern(Source(pattern.code).segment(pattern.body[0]))  # a comment would swallow the rest of the line
    return fill(source, bare, captures, indent, limit).lstrip()


class _Filler:
    """Puts text from `source` into the metavariables of `template`."""

    def __init__(self, source: Source, template: Source, captures: Captures, limit: int) -> None:
        self._source = source
        self._lone_runs = lone_runs(template.text)
        self._template = template = without_empty_runs(template, captures)
        self._captures = captures
        self._limit = limit
        # By their offsets: the template's names, and those of them that stand alone as statements.
        self._names: dict[int, ast.Name] = {}
        self._statements: dict[int, ast.Expr] = {}
        for node in ast.walk(template.tree):
            if isinstance(node, ast.Name):
                self._names[template.start(node)] = node
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Name):
                self._statements[template.start(node)] = node

    def filled(self) -> Source:
        return self._template.edited(map(self._edit_for, METAVARIABLE.finditer(self._template.text)))

    def _edit_for(self, metavariable: re.Match[str]) -> Edit:
        name = metavariable["name"]
        capture = self._captures.get(name)
        if capture is None:  # only when undoing
            return Edit(metavariable.start(), metavariable.end(), UNKNOWN)
        statement = self._statements.get(metavariable.start())
        if statement and not capture.items:
            return self._no_statements(statement)
        if statement and capture.has_statements:
            return self._some_statements(capture, statement)
        if metavariable["size"] == "run":
            edit = fill_run(self._source, capture, self._template, metavariable, is_lone=name in self._lone_runs)
            written = f"$$${name}"
        else:
            edit = self._one_item(capture.items[0], metavariable)
            written = f"${name}"
        if edit is None:
            raise self._misfit(written, capture)
        return edit

    def _one_item(self, item: object, metavariable: re.Match[str]) -> Edit | None:
        """None if the item can't stand there."""
        if isinstance(item, str):
            return Edit(metavariable.start(), metavariable.end(), item)
        place = self._names.get(metavariable.start())
        if place is None and isinstance(item, ast.pattern):
            return Edit(metavariable.start(), metavariable.end(), self._source.segment(item))
        if place is None:  # only an identifier fits, as after a dot
            return Edit(metavariable.start(), metavariable.end(), item.id) if isinstance(item, ast.Name) else None
        if isinstance(item, ast.Expr):
            return self._expression(item.value, place)
        if isinstance(item, ast.expr):
            return self._expression(item, place)
        return None

    def _expression(self, node: ast.expr, metavariable: ast.Name) -> Edit:
        source, template = self._source, self._template
        indent = template.indent_at(template.start(metavariable))
        code = moved(source, source.start(node), source.end(node), [node], indent)
        comment = COMMENT_AFTER.match(source.text, source.end(node))
        if comment and comment.end() < self._limit:
            code = f"({code}{comment['comment']}\n{indent})"
        return swap_expression(template, metavariable, code)

    def _no_statements(self, metavariable: ast.Expr) -> Edit:
        template = self._template
        start, end = template.start(metavariable), template.end(metavariable)
        is_whole_block = len(block_holding(template.tree, metavariable)) == 1
        if is_whole_block or not begins_line(template, metavariable):
            return Edit(start, end, "pass")
        return Edit(template.line_start(start), template.next_line(end), "")

    def _some_statements(self, capture: Capture, metavariable: ast.Expr) -> Edit:
        source, template = self._source, self._template
        first, last = capture.items[0], capture.items[-1]
        opens_the_match = capture.owner is first  # see `_leaving_comments_above`
        start = source.start(first) if opens_the_match else start_with_comments(source, first)
        end = source.end(last)
        comment = COMMENT_AFTER.match(source.text, end)
        if comment and comment.end() <= self._limit:
            end = comment.end()
        code = moved(source, start, end, capture.items, template.indent_at(template.start(metavariable)))
        if is_elif(source, first):
            code = code.replace("elif", "if", 1)
        return Edit(template.start(metavariable), template.end(metavariable), code)

    def _misfit(self, written_metavariable: str, capture: Capture) -> Drift:
        node: Any = capture.items[0]
        if not hasattr(node, "lineno"):  # a parameter list has no position of its own
            node = capture.owner
        found = brief(self._source.segment(node))
        return Drift(
            f"{written_metavariable} to fit where the new code uses it", found, line=node.lineno, code="cannot-edit"
        )


def rewrite(source: Source, match: Match, old: Pattern, new: Pattern) -> Edit:
    """The edit that turns a match of `old` into `new`. Matched statements must have their lines to themselves."""
    first = match.nodes[0]
    statements = isinstance(first, ast.stmt)
    captures = match.captures
    if wrapping := _wrapping(old, new, statements=statements):
        new = wrapping
        captures = {**captures, _WHOLE: Capture(match.nodes)}
    elif statements:
        new = with_unmentioned(source, match, old, new)
    if not statements:
        code = expression_code(source, new, captures, source.indent_at(match.start), limit=match.end)
        return swap_expression(source, first, code)

    end = match.end
    used = [captures[name] for name in new.metavariables if name in captures]
    if any(capture.has_statements and source.end(capture.items[-1]) == end for capture in used):
        end = source.line_end(end)  # the last comment moves with its statement
    indent = indent_of(source, first)
    code = fill(source, new, _leaving_comments_above(first, captures), indent, limit=end)
    return Edit(match.start, end, code.removeprefix(indent) or "pass")


def _leaving_comments_above(first: ast.stmt, captures: Captures) -> Captures:
    """Comments above a match stay where they are, so a capture that opens it must not bring them along.

    Such a capture is marked by having its first statement as its owner.
    """
    marked = dict(captures)
    for name, capture in captures.items():
        if capture.items and capture.items[0] is first:
            marked[name] = Capture(capture.items, owner=first)
    return marked


def _wrapping(old: Pattern, new: Pattern, *, statements: bool) -> Pattern | None:
    """`new` with its copy of `old` made one metavariable, so that wrapped code keeps its own layout and comments."""
    if old.family:
        return None
    template = Source(new.code)
    wanted = old.body if statements or not old.expression else [old.expression]
    size = "run" if statements else "one"
    for match in find(template, old, [template.tree], statements=statements):
        first = match.nodes[0]
        shares_a_line = isinstance(first, ast.stmt) and not begins_line(template, first)
        if same(list(match.nodes), wanted) and not shares_a_line:
            metavariable = Edit(match.start, match.end, f"{PLACEHOLDER}{size}_{_WHOLE}")
            return Pattern(template.edited([metavariable]).text)
    return None
