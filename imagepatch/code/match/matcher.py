"""Finds a pattern in code by comparing syntax trees."""

import ast
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from imagepatch.code.match.metavariables import ANONYMOUS, metavariable_name, parameters_name, run_name
from imagepatch.code.match.pattern import UNKNOWN, Pattern, arguments_of
from imagepatch.code.syntax.extra_nodes import clauses_of, entries_of, is_elif
from imagepatch.code.syntax.text import Source
from imagepatch.code.syntax.walk import Block, Region, blocks_of, nodes_on

# Fields that say nothing about what the code does.
_IGNORED = frozenset({"ctx", "kind", "type_comment", "type_ignores"})
# What a pattern that has the key also matches, since it doesn't mention `async` or an annotation.
_FULLER_FORMS: dict[type, type] = {
    ast.FunctionDef: ast.AsyncFunctionDef,
    ast.For: ast.AsyncFor,
    ast.With: ast.AsyncWith,
    ast.Assign: ast.AnnAssign,
}
_IF_MENTIONED = frozenset({"annotation", "returns", "type_params", "is_async"})


class Capture(NamedTuple):
    """What a metavariable stood for: nodes, or one identifier. `owner` is the node whose list a run came from."""

    items: Sequence[Any]
    owner: ast.AST | None = None

    @property
    def has_statements(self) -> bool:
        return bool(self.items) and isinstance(self.items[0], ast.stmt)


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
    """With `captures`, metavariables are filled into it. Without, they are names like any other."""
    if isinstance(pattern, list):
        return isinstance(node, list) and _match_items(pattern, node, captures, owner, whole=True) is not None
    if captures is not None:
        name = metavariable_name(pattern)
        if name:
            return _fits_metavariable(pattern, node) and _bind(captures, name, Capture([_as_captured(node)]))
        if isinstance(node, ast.Dict) and (entries := _entries_wanted(pattern)):
            return _match(entries, entries_of(node), captures, node)
    if isinstance(pattern, ast.expr) and is_unknown(node):
        return True
    if type(pattern) is not type(node):
        if captures is None or not is_of_kind(node, pattern):
            return False
        if isinstance(node, ast.AnnAssign):
            return _match([*pattern.targets, pattern.value], [node.target, node.value], captures, node)
    if isinstance(pattern, ast.Constant):
        return type(pattern.value) is type(node.value) and bool(pattern.value == node.value)
    if not isinstance(pattern, ast.AST):
        return bool(pattern == node)
    if isinstance(pattern, ast.Call):
        return _match(pattern.func, node.func, captures, node) and _match_arguments(pattern, node, captures)
    # The loop stays in this function: a call for each level of the tree would halve the depth that can be compared.
    for field in pattern._fields:
        ours, theirs = getattr(pattern, field, None), getattr(node, field, None)
        if field in _IGNORED or (captures is not None and field in _IF_MENTIONED and not ours):
            continue
        if field == "decorator_list" and captures is not None:
            theirs = mentioned_decorators(pattern, node)
        if isinstance(pattern, ast.ClassDef) and field in ("bases", "keywords"):
            ours, theirs = (arguments_of(pattern), arguments_of(node)) if field == "bases" else ([], [])
        if field == "names" and isinstance(pattern, ast.Import | ast.ImportFrom):
            ours, theirs = _imported_names(pattern.names, node.names, has_metavariables=captures is not None)
        parameters_metavariable = parameters_name(pattern) if field == "args" else None
        if parameters_metavariable and captures is not None:
            matched = _bind(captures, parameters_metavariable, Capture([theirs], node))
        else:
            matched = _match(ours, theirs, captures, node)
        if not matched:
            return False
    return True


def is_of_kind(node: object, pattern: object) -> bool:
    """Whether the pattern could match the node, by their types alone."""
    return type(node) in (type(pattern), _FULLER_FORMS.get(type(pattern)))


def mentioned_decorators(pattern: Any, definition: Any) -> list[ast.expr]:
    """Those of the definition that the pattern's own stand for, in their order."""
    remaining = iter(definition.decorator_list)
    found: list[ast.expr] = []
    for wanted in pattern.decorator_list:
        found += itertools.islice((each for each in remaining if _match(wanted, each, {}, None)), 1)
    return found


def _fits_metavariable(metavariable: object, node: object) -> bool:
    """A `$X` stands for one identifier, statement or expression, according to its place."""
    if isinstance(metavariable, str):
        return isinstance(node, str)
    if isinstance(metavariable, ast.Expr):
        return isinstance(node, ast.stmt)
    if isinstance(metavariable, ast.pattern):
        return isinstance(node, ast.pattern)
    return isinstance(node, ast.expr) and not isinstance(node, ast.Starred)


def _as_captured(node: object) -> object:
    """A case that is only a name gives that name, which fits in more places."""
    if isinstance(node, ast.MatchAs) and node.pattern is None:
        return node.name or "_"
    return node


def _entries_wanted(pattern: object) -> list[Any]:
    """Those of a pattern that may match a dict. Braces that hold only `$$$` captures parse as a set."""
    if isinstance(pattern, ast.Dict):
        return entries_of(pattern)
    if isinstance(pattern, ast.Set) and all(map(run_name, pattern.elts)):
        return pattern.elts
    return []


def _match_arguments(pattern: ast.Call, call: ast.Call, captures: Captures | None) -> bool:
    wanted, given = arguments_of(pattern), arguments_of(call)
    if _match(wanted, given, captures, call):
        return True
    # An undone keyword may not have been there at all.
    certain = [argument for argument in given if not (isinstance(argument, ast.keyword) and is_unknown(argument.value))]
    if certain != given and _match(wanted, certain, captures, call):
        return True
    # An undone run may have been any arguments.
    return len(given) == 1 and is_unknown(given[0])


def _imported_names(
    wanted: list[ast.alias], imported: list[ast.alias], *, has_metavariables: bool
) -> tuple[list[ast.alias], list[ast.alias]]:
    """The two lists to compare. `$$$_` stands for all the names that the pattern doesn't spell out."""
    if has_metavariables and any(map(run_name, wanted)):
        wanted = [alias for alias in wanted if not run_name(alias)]
        imported = [alias for alias in imported if any(alias.name == other.name for other in wanted)]
    return _by_name(wanted), _by_name(imported)


def _by_name(aliases: list[ast.alias]) -> list[ast.alias]:
    """Import sorters reorder names; that is layout too."""
    return sorted(aliases, key=lambda alias: alias.name)


def _bind(captures: Captures, name: str, capture: Capture) -> bool:
    """Record a capture. False if the same metavariable has already stood for other code."""
    if name == ANONYMOUS:
        return True
    earlier = captures.setdefault(name, capture)
    return earlier is capture or same(_comparable(earlier), _comparable(capture))


def _comparable(capture: Capture) -> list[Any]:
    """A name is the same whether it stands as an expression or after `def`, `as` or a dot."""
    return [ast.Name(item) if isinstance(item, str) else item for item in capture.items]


def _match_items(
    patterns: Sequence[Any], items: Sequence[Any], captures: Captures | None, owner: ast.AST | None, *, whole: bool
) -> int | None:
    """How many leading items the patterns match. With `whole`, it must be all of them."""
    for index, pattern in enumerate(patterns):
        if captures is not None and run_name(pattern):
            length = _match_run(patterns[index:], items[index:], captures, owner, whole=whole)
            return None if length is None else index + length
        if index >= len(items) or not _match(pattern, items[index], captures, owner):
            return None
    if whole and len(items) != len(patterns):
        return None
    return len(patterns)


def _match_run(
    patterns: Sequence[Any], items: Sequence[Any], captures: Captures, owner: ast.AST | None, *, whole: bool
) -> int | None:
    """`_match_items` for patterns that start with `$$$X`. That takes as few items as it can, or all if it is last."""
    run, *rest = patterns
    name = run_name(run)
    assert name
    fewest = 0 if rest else len(items)
    for run_length in range(fewest, len(items) + 1):
        attempt = dict(captures)
        if not _bind(attempt, name, Capture(items[:run_length], owner)):
            continue
        length = _match_items(rest, items[run_length:], attempt, owner, whole=whole)
        if length is not None:
            captures.update(attempt)
            return run_length + length
    return None


def matches(pattern: Pattern, node: ast.expr) -> bool:
    return _match(pattern.expression, node, {}, None)


def is_instance(specific: Pattern, general: Pattern) -> bool:
    """Whether `general` matches all that `specific` does."""
    return _match(general.body, specific.body, {}, None)


def statements_at(pattern: Pattern, block: Block, index: int, captures: Captures | None = None) -> int | None:
    """How many statements the pattern matches from `block[index]` on."""
    return _match_items(pattern.body, block[index:], dict(captures or {}), None, whole=False)


def captures_of(patterns: Sequence[Any], nodes: Sequence[Any]) -> Captures | None:
    """What the metavariables stand for, if the nodes are a match from the first to the last."""
    captures: Captures = {}
    return captures if _match(list(patterns), list(nodes), captures, None) else None


def find(source: Source, pattern: Pattern, regions: Iterable[Region], *, statements: bool) -> list[Match]:
    """Every match in the regions, in source order. With `statements`, an expression must stand as a statement."""
    lines = _lines_to_search(source, pattern)
    found = {}  # by first node, since one region may lie inside another
    for region in regions:
        nodes = nodes_on(region, lines)
        if pattern.expression and not statements:
            in_region = _among_expressions(source, pattern.expression, nodes)
        else:
            in_region = _among_statements(source, pattern, nodes)
        for match in in_region:
            found[match.nodes[0]] = match
    return sorted(found.values(), key=_outer_first)


def _lines_to_search(source: Source, pattern: Pattern) -> Sequence[int] | None:
    """The lines with the pattern's longest word, or None if a match could be on any line."""
    words = pattern.words
    if not words or UNKNOWN in source.text:
        return None
    return source.lines_with(words[0])


def _outer_first(match: Match) -> tuple[int, int]:
    return match.start, -match.end


def _among_expressions(source: Source, pattern: ast.expr, nodes: Iterable[ast.AST]) -> Iterator[Match]:
    for node in nodes:
        if isinstance(node, ast.expr) and not is_unknown(node):
            captures: Captures = {}
            if _match(pattern, node, captures, None):
                yield Match([node], captures, source.start(node), source.end(node))


def _among_statements(source: Source, pattern: Pattern, nodes: Iterable[ast.AST]) -> Iterator[Match]:
    for node in nodes:
        if not isinstance(node, ast.Module | ast.stmt):
            continue
        blocks = [clauses_of(source, node)] if pattern.family else blocks_of(node)
        for block in filter(None, blocks):
            yield from _in_block(source, pattern, block)


def _in_block(source: Source, pattern: Pattern, block: Block) -> Iterator[Match]:
    first = pattern.body[0]
    starts_with_run = run_name(first) is not None
    starts_with_metavariable = starts_with_run or metavariable_name(first) is not None
    index = 1 if is_elif(source, block[0]) else 0  # half of an `if` is not a statement that can be moved
    while index < len(block):
        captures: Captures = {}
        length = None
        if starts_with_metavariable or is_of_kind(block[index], first):
            length = _match_items(pattern.body, block[index:], captures, None, whole=False)
        if length:
            nodes = block[index : index + length]
            yield Match(nodes, captures, source.start(nodes[0]), source.end(nodes[-1]))
            index += length
        elif starts_with_run:
            return  # the run has already tried every later start
        else:
            index += 1


def nodes_of(matches: Iterable[Match]) -> list[Any]:
    return [node for match in matches for node in match.nodes]


def outermost(matches: Iterable[Match]) -> list[Match]:
    """The matches that lie inside no other."""
    kept: list[Match] = []
    for match in sorted(matches, key=_outer_first):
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
        start = wanted.find(piece, done)
        if start < 0:
            return False
        done = start + len(piece)
    return wanted.startswith(first) and wanted[done:].endswith(last)
