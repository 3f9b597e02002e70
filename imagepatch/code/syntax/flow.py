"""Whether the code after a statement can run."""

import ast
from collections.abc import Iterator

from imagepatch.code.syntax.walk import Block, Definition, blocks_of, dotted_name

_NEVER_RETURN = frozenset({"sys.exit", "os._exit", "os.abort"})
_Loop = ast.For | ast.AsyncFor | ast.While


def first_dead_end(block: Block) -> ast.stmt | None:
    """The first statement after which nothing in the block runs."""
    return next((statement for statement in block if never_falls_through(statement)), None)


def never_falls_through(statement: ast.stmt, *, by_exception_too: bool = True) -> bool:
    """If unsure, False."""

    def ends(block: Block) -> bool:
        return any(never_falls_through(inner, by_exception_too=by_exception_too) for inner in block)

    while isinstance(statement, ast.If) and len(statement.orelse) == 1 and ends(statement.body):
        statement = statement.orelse[0]  # a loop, since there may be hundreds of `elif`s
    if isinstance(statement, ast.If):
        return ends(statement.body) and (_is_true(statement.test) or ends(statement.orelse))
    if isinstance(statement, _Loop):
        is_endless = isinstance(statement, ast.While) and _is_true(statement.test)
        if is_endless and not by_exception_too:
            return False
        return (is_endless or ends(statement.orelse)) and not any(_breaks(statement.body))
    if isinstance(statement, ast.With | ast.AsyncWith):  # it could swallow an exception
        return any(never_falls_through(inner, by_exception_too=False) for inner in statement.body)
    if isinstance(statement, ast.Try):
        without_error = ends(statement.body) or ends(statement.orelse)
        return ends(statement.finalbody) or (without_error and all(ends(clause.body) for clause in statement.handlers))
    if isinstance(statement, ast.Match):
        return _takes_all(statement.cases[-1]) and all(ends(case.body) for case in statement.cases)
    return isinstance(statement, ast.Return | ast.Continue | ast.Break) or (by_exception_too and _raises(statement))


def _raises(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assert):
        return isinstance(statement.test, ast.Constant) and not statement.test.value
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return dotted_name(statement.value.func) in _NEVER_RETURN
    return isinstance(statement, ast.Raise)


def _is_true(test: ast.expr) -> bool:
    return isinstance(test, ast.Constant) and bool(test.value)


def _takes_all(case: ast.match_case) -> bool:
    return isinstance(case.pattern, ast.MatchAs) and case.pattern.pattern is None and case.guard is None


def _breaks(body: Block) -> Iterator[ast.Break]:
    """Those that leave the loop with this body."""
    todo = list(body)
    while todo:
        statement = todo.pop()
        if isinstance(statement, ast.Break):
            yield statement
        elif isinstance(statement, _Loop):
            todo += statement.orelse
        elif not isinstance(statement, Definition):
            todo += [inner for block in blocks_of(statement) for inner in block]
