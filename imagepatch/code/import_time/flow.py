"""Which statements and expressions of one body run, given what is known about its conditions."""

import ast
from collections.abc import Callable, Generator, Iterator
from enum import IntEnum
from typing import Any

from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.walk import Block, Function


class Chance(IntEnum):
    """Whether code runs."""

    NEVER = 0
    PERHAPS = 1  # worth a warning
    COUNTS = 2


# How likely a condition is to hold, and how likely to fail. None stands for one that nothing is known of.
Judge = Callable[[ast.expr | None], tuple[Chance, Chance]]
_Walk = Generator[tuple[ast.stmt, Chance], None, Chance]  # it returns the chance of getting past the code

_EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_HEADER_FIELDS = ("decorator_list", "bases", "keywords", "test", "iter", "items", "subject")


def is_main_guard(statement: ast.AST) -> bool:
    """Whether it is `if __name__ == "__main__":`, either way round."""
    if not isinstance(statement, ast.If):
        return False
    test = statement.test
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    sides: set[object] = set()
    for side in (test.left, test.comparators[0]):
        if isinstance(side, ast.Name):
            sides.add(side.id)
        elif isinstance(side, ast.Constant):
            sides.add(side.value)
    return sides == {"__name__", "__main__"}


def statements_run(block: Block, judge: Judge, chance: Chance = Chance.COUNTS) -> _Walk:
    """Each statement that may run, with class bodies but without function bodies."""
    for statement in block:
        if chance is Chance.NEVER:
            break
        yield statement, chance
        if isinstance(statement, _EXITS):
            return Chance.NEVER
        if isinstance(statement, ast.If):
            chance = yield from _branches(statement, judge, chance)
        elif hasattr(statement, "handlers"):
            chance = yield from _attempt(statement, judge, chance)
        elif isinstance(statement, ast.With | ast.AsyncWith):
            after = yield from statements_run(statement.body, judge, chance)
            if not isinstance(statement.body[-1], ast.Raise):  # the manager may swallow it
                chance = after
        else:
            for inner, limit in _other_blocks(statement, judge):
                yield from statements_run(inner, judge, min(chance, limit))
    return chance


def _branches(statement: ast.If, judge: Judge, chance: Chance) -> _Walk:
    branches: list[tuple[Block, Chance]] = []
    rest = chance
    block: Block = [statement]
    while len(block) == 1 and isinstance(block[0], ast.If) and rest:  # a loop, since `elif` chains can be long
        if block[0] is not statement:
            yield block[0], rest
        holds, fails = judge(block[0].test)
        branches.append((block[0].body, min(rest, holds)))
        block, rest = block[0].orelse, min(rest, fails)
    after = Chance.NEVER
    may_leave = False
    for body, entered in [*branches, (block, rest)]:
        left = yield from statements_run(body, judge, entered)
        after = max(after, left)
        if left < entered and not isinstance(body[-1], ast.Raise):  # a check that raises is expected to pass
            may_leave = True
    return after if may_leave or not after else chance


def _attempt(statement: Any, judge: Judge, chance: Chance) -> _Walk:
    after = yield from statements_run(statement.body, judge, chance)
    after = yield from statements_run(statement.orelse, judge, after)
    failure, _ = judge(None)
    if isinstance(statement.body[-1], ast.Raise):
        failure = Chance.COUNTS
    for handler in statement.handlers:
        handled = yield from statements_run(handler.body, judge, min(chance, failure))
        after = max(after, handled)
    finished = yield from statements_run(statement.finalbody, judge, chance)
    return min(after, finished)


def _other_blocks(statement: ast.stmt, judge: Judge) -> list[tuple[Block, Chance]]:
    if isinstance(statement, ast.ClassDef):
        return [(statement.body, Chance.COUNTS)]
    if isinstance(statement, ast.For | ast.AsyncFor):
        has_items, _ = judge(statement.iter)
        return [(statement.body, Chance.COUNTS if has_items else Chance.NEVER), (statement.orelse, Chance.COUNTS)]
    if isinstance(statement, ast.While):
        holds, _ = judge(statement.test)
        return [(statement.body, holds), (statement.orelse, Chance.COUNTS)]
    if isinstance(statement, ast.Match):
        return _cases(statement, judge)
    return []


def _cases(statement: ast.Match, judge: Judge) -> list[tuple[Block, Chance]]:
    blocks = []
    rest = Chance.COUNTS
    for case in statement.cases:
        holds, fails = judge(None)
        if isinstance(case.pattern, ast.MatchValue) and not case.guard:
            holds, fails = judge(ast.Compare(statement.subject, [ast.Eq()], [case.pattern.value]))
        elif isinstance(case.pattern, ast.MatchAs) and not case.pattern.pattern and not case.guard:
            holds = Chance.COUNTS
        blocks.append((case.body, min(rest, holds)))
        rest = min(rest, fails)
    return blocks


def own_parts(statement: ast.stmt, *, with_annotations: bool) -> list[ast.AST]:
    """What the statement evaluates by itself, apart from the blocks inside it."""
    if isinstance(statement, Function):
        parts: list[Any] = [*statement.decorator_list, *statement.args.defaults, *statement.args.kw_defaults]
        if with_annotations:
            parts += [statement.returns, *(parameter.annotation for parameter in parameters_of(statement.args))]
    elif isinstance(statement, ast.AnnAssign):
        parts = [statement.target, statement.value, statement.annotation if with_annotations else None]
    elif hasattr(statement, "body") or isinstance(statement, ast.Match):
        parts = []
        for name in _HEADER_FIELDS:
            field = getattr(statement, name, None)
            parts += field if isinstance(field, list) else [field]
    elif hasattr(statement, "type_params"):  # a `type` statement is evaluated on demand
        parts = []
    else:
        parts = list(ast.iter_child_nodes(statement))
    return [part for part in parts if part]


def nodes_run(parts: list[ast.AST], judge: Judge, chance: Chance) -> Iterator[tuple[ast.AST, Chance]]:
    """Each node that may be evaluated. Lambdas and generator expressions are made, but not run."""
    todo = [(part, chance) for part in reversed(parts)]
    while todo:
        node, chance = todo.pop()
        if chance is Chance.NEVER or isinstance(node, ast.Constant | ast.Name):
            continue
        yield node, chance
        todo += [(child, min(chance, limit)) for child, limit in reversed(_children(node, judge))]


def _children(node: ast.AST, judge: Judge) -> list[tuple[ast.AST, Chance]]:
    if isinstance(node, ast.IfExp):
        holds, fails = judge(node.test)
        return [(node.test, Chance.COUNTS), (node.body, holds), (node.orelse, fails)]
    if isinstance(node, ast.BoolOp):
        operands: list[tuple[ast.AST, Chance]] = [(node.values[0], Chance.COUNTS)]
        for before, operand in zip(node.values, node.values[1:], strict=False):
            holds, fails = judge(before)
            operands.append((operand, min(operands[-1][1], holds if isinstance(node.op, ast.And) else fails)))
        return operands
    if isinstance(node, ast.Lambda):
        children: list[Any] = [*node.args.defaults, *node.args.kw_defaults]
    elif isinstance(node, ast.GeneratorExp):
        children = [node.generators[0].iter]
    else:
        children = [child for child in ast.iter_child_nodes(node) if child._fields]
    return [(child, Chance.COUNTS) for child in children if child]
