"""Checks that an edit leaves code that compiles."""

import ast
import copy
import warnings
from collections.abc import Iterator

from imagepatch.code.syntax.edit_extent import changed_lines, swaps_a_literal
from imagepatch.code.syntax.large_modules import LARGE
from imagepatch.code.syntax.source_cache import read_source
from imagepatch.code.syntax.text import Source, brief, with_plain_newlines
from imagepatch.code.syntax.walk import Block, Function, first_line, last_line
from imagepatch.core.drift import Drift


def _compile_error(source: Source) -> SyntaxError | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(with_plain_newlines(source.text), "", "exec", dont_inherit=True)
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error))
    return None


def _new_statements_compile(old: Source, new: Source) -> bool:
    """Definitions compile by themselves, so the others needn't be compiled again. False if in any doubt."""
    if not old.is_parsed or not new.is_parsed:
        return False
    if swaps_a_literal(old, new):
        return True
    _, lines = changed_lines(old, new)
    return _compiles(_without_other_functions(new.tree.body, *lines))


def _compiles_in_pieces(source: Source) -> bool:
    """For a large module, which would take far more memory at once. False if in any doubt."""
    try:
        body = source.tree.body
    except Drift:
        return False
    future = [each for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    outline = _without_other_functions(body, first=0, last=0)
    return _compiles(outline) and all(_compiles([*future, function]) for function in _each_function(body))


def _each_function(block: Block) -> Iterator[ast.stmt]:
    """Those that `_without_other_functions` may drop. A method comes in its class, of which it is the only member."""
    for statement in block:
        if isinstance(statement, Function):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            for member in _each_function(statement.body):
                owner = copy.copy(statement)
                owner.body = [member]
                yield owner


def _compiles(body: Block) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(ast.Module(body, []), "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True


def _without_other_functions(block: Block, first: int, last: int) -> Block:
    """Those that touch none of these lines give way to `pass`."""
    kept: Block = []
    for statement in block:
        if isinstance(statement, Function) and not (first_line(statement) <= last and first <= last_line(statement)):
            statement = ast.copy_location(ast.Pass(), statement)
        elif isinstance(statement, ast.ClassDef):
            statement = copy.copy(statement)
            statement.body = _without_other_functions(statement.body, first, last)
        kept.append(statement)
    return kept


def check_compiles(before: bytes | None, after: bytes) -> None:
    """Raise Drift unless `after` compiles."""
    new = read_source(after)
    if before and _new_statements_compile(read_source(before), new):
        return
    if len(new.text) > LARGE and _compiles_in_pieces(new):
        return
    if error := _compile_error(new):
        read_source(before or b"").tree  # noqa: B018 - if the file never parsed, that is the better message
        line = brief(new.line(error.lineno)) if error.lineno else ""
        raise Drift(
            "a result that compiles",
            f"{error.msg}: {line}",
            line=error.lineno,
            fix="correct the step's code",
            code="syntax-error",
        )
