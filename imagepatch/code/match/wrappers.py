"""Code with a metavariable for a run of statements: where it stands already, and what it would break."""

import ast
import itertools
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from imagepatch.code.match.matcher import captures_of, same
from imagepatch.code.match.metavariables import run_name
from imagepatch.code.match.pattern import Pattern
from imagepatch.code.syntax.flow import first_dead_end
from imagepatch.code.syntax.scopes import Names
from imagepatch.code.syntax.walk import Block, Definition, Function, ancestors, blocks_in, blocks_of, position

BODY = "BODY"
_Loop = ast.For | ast.AsyncFor | ast.While
_Jump = ast.Break | ast.Continue | ast.Return | ast.Pass


class Wrapped(NamedTuple):
    """`block[start:end]` is the wrapper, and `body` what it holds."""

    block: Block
    start: int
    end: int
    body: Block

    @property
    def statements(self) -> Block:
        return self.block[self.start : self.end]


def wrappers_in(wrapper: Pattern, block: Block, starts: Set[int], ends: Set[int]) -> Iterator[Wrapped]:
    """A wrapper that leaves its body in the block has no length of its own. `starts` and `ends` are the body's then."""
    metavariables = [index for index, statement in enumerate(wrapper.body) if run_name(statement)]
    if metavariables:
        ahead, behind = metavariables[0], len(wrapper.body) - metavariables[-1] - 1
        opening, closing = wrapper.body[:ahead], wrapper.body[len(wrapper.body) - behind :]
        firsts = [
            start - ahead
            for start in starts
            if same(opening, block[max(start - ahead, 0) : start]) or _has_metavariable(opening)
        ]
        lasts = [end + behind for end in ends if same(closing, block[end : end + behind]) or _has_metavariable(closing)]
        spans = list(itertools.product(firsts, lasts))
    else:
        spans = [(start, start + len(wrapper.body)) for start in range(len(block))]
    for start, end in spans:
        if not 0 <= start < end <= len(block):
            continue
        captures = captures_of(wrapper.body, block[start:end])
        if captures and captures[BODY].items:
            yield Wrapped(block, start, end, list(captures[BODY].items))


def _has_metavariable(statements: Block) -> bool:
    return any(run_name(node) for statement in statements for node in ast.walk(statement))


class Harm(NamedTuple):
    statement: ast.AST
    what: str  # it goes on from the statement's code

    @property
    def line(self) -> int:
        return position(self.statement)[0]


def first_harm(wrapper: Pattern, body: Block, owner: ast.AST) -> Harm | None:
    """How the wrapper would change what the body does. `owner` is the function or the module that has the body."""
    module = ast.Module(wrapper.body, [])
    for block in blocks_in(module):
        for index, statement in enumerate(block):
            if not run_name(statement):
                continue
            around = ancestors(module, statement)
            dead_end = first_dead_end(body)
            if dead_end and not all(isinstance(later, _Jump) for later in block[index + 1 :]):
                return Harm(dead_end, "would keep the code after `$$$BODY` from running")
            if any(isinstance(node, _Loop) for node in around) and (jump := next(_loop_jumps(body), None)):
                return Harm(jump, "would act on the wrapper's loop")
            if any(isinstance(node, Definition) for node in around):
                return _harm_of_new_scope(wrapper, body, owner)
    return None


def _harm_of_new_scope(wrapper: Pattern, body: Block, owner: ast.AST) -> Harm | None:
    ends_function = isinstance(owner, Function) and owner.body[-1] is body[-1]
    passes_on = any(_returns(wrapper.body))
    for leaving in _returns(body):
        gives_nothing = isinstance(leaving, ast.Return) and leaving.value is None
        if not ends_function or not (passes_on or gives_nothing):
            return Harm(leaving, "would leave only the wrapper's function")
    inside = {node for statement in body for node in ast.walk(statement)}
    shared = {name for node in wrapper.nodes() if isinstance(node, ast.Nonlocal | ast.Global) for name in node.names}
    used_outside = {node.id for node in ast.walk(owner) if isinstance(node, ast.Name) and node not in inside}
    for name, bindings in Names(ast.Module(body, []), enter=lambda _: False).module.bindings.items():
        if name in used_outside - shared:
            return Harm(bindings[0].node, "would be set only inside the wrapper's function")
    return None


def _loop_jumps(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Those that belong to a loop around the body."""
    todo = list(body)
    while todo:
        statement = todo.pop(0)
        if isinstance(statement, ast.Break | ast.Continue):
            yield statement
        elif isinstance(statement, _Loop):
            todo += statement.orelse
        elif not isinstance(statement, Definition):
            todo += [inner for block in blocks_of(statement) for inner in block]


def _returns(body: Sequence[ast.stmt]) -> Iterator[ast.AST]:
    todo: list[ast.AST] = list(body)
    while todo:
        node = todo.pop(0)
        if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
            yield node
        elif not isinstance(node, Definition | ast.Lambda):
            todo += ast.iter_child_nodes(node)
