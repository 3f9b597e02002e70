"""Writes nodes as a spec's code and patterns."""

import ast
import contextlib
import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from imagepatch.code.align.sequences import differences
from imagepatch.code.align.syntax_keys import BLOCK_FIELDS
from imagepatch.code.match.matcher import same
from imagepatch.code.rewrite.layout import moved, start_with_comments
from imagepatch.code.syntax.extra_nodes import Clause
from imagepatch.code.syntax.text import Source, parse
from imagepatch.code.syntax.walk import Block, Function, blocks_of, targets_of

Written = dict[str, dict[str, Any]]  # a step as a spec has it
ANY_RUN = "$$$_"
_CONTEXT_LINES = 3  # those of a diff
_CLAUSE_FIELDS = ("handlers", "cases")  # these hold clauses, each with a block of its own


def code_of(source: Source, statements: Block) -> str:
    """As it was typed, with its comments, at no indentation."""
    start = start_with_comments(source, statements[0])
    end = source.end(statements[-1])
    rest_of_line = source.text[end : source.line_end(end)]
    if rest_of_line.lstrip().startswith("#"):
        end += len(rest_of_line)
    return moved(source, start, end, statements, indent="")


def expression_of(source: Source, node: Any) -> str:
    """As it was typed, if that is code by itself."""
    text = moved(source, source.start(node), source.end(node), [node], indent="")
    with contextlib.suppress(SyntaxError):
        if same(parse(text).body, [ast.Expr(node)]):
            return text
    return ast.unparse(node)


def pattern_of(statements: Sequence[ast.stmt]) -> str:
    return "\n".join(map(_unparsed, statements))


def _unparsed(statement: ast.stmt) -> str:
    if not isinstance(statement, Clause):
        return ast.unparse(statement)
    words = [statement.keyword]
    if statement.test:
        words.append(ast.unparse(statement.test))
    if statement.name:
        words += ["as", statement.name]
    if statement.guard:
        words += ["if", ast.unparse(statement.guard)]
    _, _, body = ast.unparse(ast.If(ast.Name("_"), statement.body, [])).partition(":")
    return f"{' '.join(words)}:{body}"


def _with_blocks(statement: Any, blocks: Iterator[Block]) -> Any:
    """A copy whose blocks, in source order, come from `blocks`."""
    made = copy.copy(statement)
    for field in BLOCK_FIELDS:
        if value := getattr(made, field, None):
            setattr(
                made, field, [_with_blocks(each, blocks) for each in value] if field in _CLAUSE_FIELDS else next(blocks)
            )
    return made


def header(statement: ast.stmt, filler: str = "_") -> Any:
    """A copy without its further clauses, in which each block is just the name `filler`."""
    block: Block = [ast.Expr(ast.Name(filler))]
    made = _with_blocks(statement, itertools.repeat(block))
    if isinstance(made, ast.If):
        made.orelse = []
    return made


def with_captured_blocks(statement: ast.stmt) -> Any:
    """A copy in which each block is a capture."""
    names = itertools.chain(["$$$BODY"], (f"$$$BODY{number}" for number in itertools.count(2)))
    return _with_blocks(statement, ([ast.Expr(ast.Name(name))] for name in names))


def patterns_for(statement: ast.stmt) -> Iterator[str]:
    """Patterns that point at the statement, from the one that says least. The last says all but its blocks."""
    if isinstance(statement, Function):
        yield f"{'async ' * isinstance(statement, ast.AsyncFunctionDef)}def {statement.name}({ANY_RUN}): {ANY_RUN}"
    elif isinstance(statement, ast.ClassDef):
        yield f"class {statement.name}: {ANY_RUN}"
    elif isinstance(statement, ast.ImportFrom):
        yield f"from {'.' * statement.level}{statement.module or ''} import {ANY_RUN}"
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return | ast.Expr | ast.Raise):
        yield from _with_looser_values(statement)
    whole = pattern_of([header(statement, ANY_RUN)])
    is_one_header = len(blocks_of(header(statement))) == 1 and whole.count("\n") == 1
    yield whole.replace("\n    ", " ") if is_one_header else whole


def _with_looser_values(statement: Any) -> Iterator[str]:
    field = "exc" if isinstance(statement, ast.Raise) else "value"
    value = getattr(statement, field)
    values: list[ast.expr | None] = list(looser_calls(value))
    if value and not isinstance(statement, ast.Expr | ast.Raise):
        values.insert(0, ast.Name("$_"))
    for looser in values or [value]:
        made = copy.copy(statement)
        setattr(made, field, looser)
        if isinstance(made, ast.AnnAssign) and isinstance(targets_of(made)[0], ast.Name):
            made.annotation = ast.Name("$_")
        yield ast.unparse(made)


def looser_calls(node: ast.expr | None) -> Iterator[ast.expr]:
    """A call with any arguments, and then with its first one."""
    if isinstance(node, ast.Await):
        yield from map(ast.Await, looser_calls(node.value))
    if not isinstance(node, ast.Call):
        return
    yield ast.Call(node.func, [ast.Name(ANY_RUN)], [])
    if node.args:
        yield ast.Call(node.func, [node.args[0], ast.Name(ANY_RUN)], [])


def is_near_the_edit(old: str, new: str) -> bool:
    """Whether a diff would spell out all of the old text too. If not, a pattern of it drifts sooner than the diff."""
    lines = [[line.strip() for line in text.splitlines()] for text in (old, new)]
    runs = [run.old for run in differences(*lines)]
    if not runs:
        return not lines[0]
    between = [following.start - run.stop for run, following in itertools.pairwise(runs)]
    outside = (runs[0].start, len(lines[0]) - runs[-1].stop)
    return max(outside) <= _CONTEXT_LINES and max(between, default=0) <= 2 * _CONTEXT_LINES
