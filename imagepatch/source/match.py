"""Finds a pattern in code by comparing syntax trees."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from imagepatch.source.pattern import ANONYMOUS, UNKNOWN, Pattern, arguments_of, hole_name, parameters_name, run_name
from imagepatch.source.text import Source
from imagepatch.source.walk import Block, Region, blocks_of, nodes_on

_IGNORED = frozenset({"ctx", "kind", "type_comment", "type_ignores"})


class Capture(NamedTuple):
    """What a hole stood for: nodes, or one identifier. `owner` is the node whose list a run came from."""

    items: Sequence[Any]
    owner: ast.AST | None = None


Captures = dict[str, Capture]


class Match(NamedTuple):
    """One expression, or neighbouring statements."""

    nodes: Sequence[Any]
    captures: Captures
    start: int
    end: int

    @property
    def line(self) -> int:
        return int(self.nodes[0].lineno)

    def covers(self, other: "Match") -> bool:
        return self.start <= other.start and other.end <= self.end


def is_unknown(node: object) -> bool:
    return isinstance(node, ast.Name) and node.id == UNKNOWN


def same(left: object, right: object) -> bool:
    """Whether two trees, or lists of them, are the same code."""
    return _match(left, right, None, None)


def _match(pattern: Any, node: Any, captures: Captures | None, owner: ast.AST | None) -> bool:
    """With `captures`, holes are filled into it. Without, they are names like any other."""
    if isinstance(pattern, list):
        return isinstance(node, list) and _match_items(pattern, node, captures, owner, whole=True) is not None
    if captures is not None and (name := hole_name(pattern)):
        wanted = str if isinstance(pattern, str) else ast.stmt if isinstance(pattern, ast.Expr) else ast.expr
        if not isinstance(node, wanted) or isinstance(node, ast.Starred):
            return False
        return _bind(captures, name, Capture([node]))
    if isinstance(pattern, ast.expr) and is_unknown(node):
        return True
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, ast.Constant):
        return type(pattern.value) is type(node.value) and bool(pattern.value == node.value)
    if not isinstance(pattern, ast.AST):
        return bool(pattern == node)
    if isinstance(pattern, ast.Call):
        return _match(pattern.func, node.func, captures, node) and _match_arguments(pattern, node, captures)
    for field in pattern._fields:
        ours, theirs = getattr(pattern, field, None), getattr(node, field, None)
        if field == "args" and captures is not None and (name := parameters_name(pattern)):
            if not _bind(captures, name, Capture([theirs], node)):
                return False
        elif field == "names" and isinstance(pattern, ast.Import | ast.ImportFrom):
            if not _match(_by_name(pattern.names), _by_name(node.names), captures, node):
                return False
        elif field not in _IGNORED and not _match(ours, theirs, captures, node):
            return False
    return True


def _match_arguments(pattern: ast.Call, call: ast.Call, captures: Captures | None) -> bool:
    wanted, given = arguments_of(pattern), arguments_of(call)
    if _match(wanted, given, captures, call):
        return True
    # An undone keyword may not have been there at all, and an undone run may have been any arguments.
    certain = [argument for argument in given if not (isinstance(argument, ast.keyword) and is_unknown(argument.value))]
    return (certain != given and _match(wanted, certain, captures, call)) or (len(given) == 1 and is_unknown(given[0]))


def _by_name(aliases: list[ast.alias]) -> list[ast.alias]:
    """Import sorters reorder names; that is layout too."""
    return sorted(aliases, key=lambda alias: alias.name)


def _bind(captures: Captures, name: str, capture: Capture) -> bool:
    if name == ANONYMOUS:
        return True
    earlier = captures.setdefault(name, capture)
    return earlier is capture or same(list(earlier.items), list(capture.items))


def _match_items(
    patterns: Sequence[Any], items: Sequence[Any], captures: Captures | None, owner: ast.AST | None, *, whole: bool
) -> int | None:
    """How many leading items the patterns match. With `whole`, it must be all of them."""
    for index, pattern in enumerate(patterns):
        if captures is not None and (name := run_name(pattern)):
            rest = patterns[index + 1 :]
            for end in range(index if rest else len(items), len(items) + 1):
                attempt = dict(captures)
                if _bind(attempt, name, Capture(items[index:end], owner)):
                    length = _match_items(rest, items[end:], attempt, owner, whole=whole)
                    if length is not None:
                        captures.update(attempt)
                        return end + length
            return None
        if index >= len(items) or not _match(pattern, items[index], captures, owner):
            return None
    return None if whole and len(items) != len(patterns) else len(patterns)


def matches(pattern: Pattern, node: ast.expr) -> bool:
    return _match(pattern.expression, node, {}, None)


def is_instance(specific: Pattern, general: Pattern) -> bool:
    """Whether `general` matches all that `specific` does."""
    return _match(general.body, specific.body, {}, None)


def statements_at(pattern: Pattern, block: Block, index: int, captures: Captures | None = None) -> int | None:
    """How many statements the pattern matches from `block[index]` on."""
    return _match_items(pattern.body, block[index:], dict(captures or {}), None, whole=False)


def is_elif(source: Source, statement: ast.AST) -> bool:
    return isinstance(statement, ast.If) and source.text.startswith("elif", source.start(statement))


def find(source: Source, pattern: Pattern, regions: Iterable[Region], *, statements: bool) -> list[Match]:
    """Every match in the regions, in source order. With `statements`, an expression must stand as a statement."""
    words = pattern.words
    lines = source.lines_with(words[0]) if words and UNKNOWN not in source.text else None
    found = {}
    for region in regions:
        for node in nodes_on(region, lines):
            if pattern.expression and not statements:
                captures: Captures = {}
                if (
                    isinstance(node, ast.expr)
                    and not is_unknown(node)
                    and _match(pattern.expression, node, captures, None)
                ):
                    found[node] = Match([node], captures, source.start(node), source.end(node))
            elif isinstance(node, ast.Module | ast.stmt):
                for block in blocks_of(node):
                    found.update({match.nodes[0]: match for match in _in_block(source, pattern, block)})
    return sorted(found.values(), key=lambda match: (match.start, -match.end))


def _in_block(source: Source, pattern: Pattern, block: Block) -> Iterator[Match]:
    first = pattern.body[0]
    open_start = run_name(first) is not None
    any_type = open_start or hole_name(first) is not None
    index = int(is_elif(source, block[0]))  # half of an `if` is not a statement that can be moved
    while index < len(block):
        captures: Captures = {}
        length = None
        if any_type or type(block[index]) is type(first):
            length = _match_items(pattern.body, block[index:], captures, None, whole=False)
        if length:
            nodes = block[index : index + length]
            yield Match(nodes, captures, source.start(nodes[0]), source.end(nodes[-1]))
        elif open_start:
            return
        index += length or 1


def outermost(matches: Iterable[Match]) -> list[Match]:
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.start, -match.end)):
        if not kept or not kept[-1].covers(match):
            kept.append(match)
    return kept


def could_be(undone: bytes, wanted: bytes) -> bool:
    """Like `==`, for text in which an undone step may have left unknown values."""
    first, *pieces = undone.split(UNKNOWN.encode())
    if not pieces:
        return undone == wanted
    *middle, last = pieces
    done = len(first)
    for piece in middle:
        if (done := wanted.find(piece, done)) < 0:
            return False
        done += len(piece)
    return wanted.startswith(first) and wanted[done:].endswith(last)
