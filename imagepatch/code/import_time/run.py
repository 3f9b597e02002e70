"""Follows a module's top level into all that it calls, across its package."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from imagepatch.code.import_time.arguments import Parameters, without_constants
from imagepatch.code.import_time.effects import Effects, Enter, Load
from imagepatch.code.import_time.effort import STATEMENT, Effort
from imagepatch.code.import_time.flow import Chance, Judge, nodes_run, own_parts, statements_run
from imagepatch.code.import_time.values import Values, size_of
from imagepatch.code.import_time.visited_calls import Followed
from imagepatch.code.index.code import Code, Unread
from imagepatch.code.index.index import Index
from imagepatch.code.index.meanings import FunctionObject, Instance
from imagepatch.code.syntax.imports import Import
from imagepatch.code.syntax.scopes import has_lazy_annotations
from imagepatch.code.syntax.walk import Function, ancestors, position

_MOST_CALLS = 30  # of one function from one statement; after that, the constants in its arguments count as unknown
_MOST_CALLS_IN_ALL = 500  # from one statement; after that, the same holds for any function that it has called before
_KEPT_BYTES = 2_000_000  # of the modules that calls led into, since the next module's calls mostly lead there too


class Event(NamedTuple):
    """A statement that runs, or an import that a node makes."""

    code: Code
    node: Any
    line: int  # of the imported module's own statement that sets it off
    chance: Chance
    load: Load | None = None
    is_guess: bool = False  # the constants that would decide it were given up


class _Call(NamedTuple):
    enter: Enter
    line: int


class ImportTime:
    """A condition that is not known counts in the imported module itself. In another module's function it is only a
    chance, since a lazy import behind a condition is most often the cure, and not the fault.

    One object serves many modules, and it follows a call only once for all of them. Once the effort is used up, it
    follows no more calls, and the only events are the module's own statements and their plain imports.
    """

    def __init__(self, index: Index, stand_in: Code | None = None) -> None:
        self._index = index
        self._stand_in = stand_in
        self._followed = Followed()
        self._codes: dict[str, Code | Unread] = {}
        self.unread: dict[str, Unread] = {}  # what the calls led to, and can't be parsed

    def events(
        self,
        code: Code,
        effort: Effort,
        follows: Callable[[str], bool] = lambda _: False,
        *,
        needs: Chance = Chance.PERHAPS,
    ) -> Iterator[Event]:
        """`follows` says which modules of other packages are looked into.

        A call that is less likely than `needs` is followed only while there is effort to spare.
        """
        if size_of(self._codes.values()) > _KEPT_BYTES:
            self._codes = {}
        self._codes.pop(code.name, None)  # an earlier parse of it has other nodes
        values = Values(self._index, code, follows=follows, stand_in=self._stand_in, codes=self._codes, effort=effort)
        try:
            yield from _Run(values, code, self._followed, needs).events()
        except RecursionError:
            self.unread[code.name] = Unread(code.name, "unparseable", "it is nested too deeply")
        self.unread.update({unread.name: unread for unread in values.unread()})


class _Run:
    def __init__(self, values: Values, code: Code, followed: Followed, needs: Chance) -> None:
        self._needs = needs
        self._values = values
        self._code = code
        self._effects = Effects(values)
        self._followed = followed
        self._calls: Counter[tuple[int, ast.AST]] = Counter()
        self._calls_in_all: Counter[int] = Counter()
        self._guesses = 0  # how many of the running calls have lost their constants
        self._has_lazy_annotations: dict[Code, bool] = {}

    def events(self) -> Iterator[Event]:
        # A stack of its own, since a chain of calls can be longer than Python recurses.
        stack = [self._block(self._code, self._code.tree.body, Chance.COUNTS, line=0)]
        while stack:
            item = next(stack[-1], None)
            if item is None:
                stack.pop()
            elif isinstance(item, _Call):
                stack.append(self._enter(item))
            else:
                yield item

    def _judge(self, code: Code) -> Judge:
        return self._values.judge(code, Chance.COUNTS if code is self._code else Chance.PERHAPS)

    def _block(self, code: Code, body: list[ast.stmt], chance: Chance, line: int) -> Iterator[Event | _Call]:
        if code not in self._has_lazy_annotations:
            self._has_lazy_annotations[code] = has_lazy_annotations(code.tree)
        with_annotations = not self._has_lazy_annotations[code]
        for statement, its_chance in statements_run(body, self._judge(code), chance):
            cause = line or statement.lineno
            yield Event(code, statement, cause, its_chance, is_guess=bool(self._guesses))
            self._values.effort.spend(STATEMENT)
            if self._values.effort.is_used_up:
                if isinstance(statement, Import):
                    yield from self._node(code, statement, its_chance, cause)
                continue
            annotates_a_local = line and isinstance(statement, ast.AnnAssign)
            parts = own_parts(statement, with_annotations=with_annotations and not annotates_a_local)
            yield from self._parts(code, parts, its_chance, cause)
            yield from self._node(code, statement, its_chance, cause)

    def _parts(self, code: Code, parts: list[ast.AST], chance: Chance, line: int) -> Iterator[Event | _Call]:
        for node, its_chance in nodes_run(parts, self._judge(code), chance):
            yield from self._node(code, node, its_chance, line)

    def _node(self, code: Code, node: Any, chance: Chance, line: int) -> Iterator[Event | _Call]:
        for effect in self._effects.of(code, node):
            least = min(chance, effect.chance)
            if isinstance(effect, Load):
                yield Event(code, node, line, least, effect, is_guess=bool(self._guesses))
            elif self._can_afford(least):
                yield _Call(effect._replace(chance=least), line)

    def _can_afford(self, chance: Chance) -> bool:
        effort = self._values.effort
        is_needed = chance >= self._needs or self._guesses > 0  # a guess may have made a sure call doubtful
        return not effort.is_used_up and (is_needed or not effort.is_scarce)

    def _enter(self, call: _Call) -> Iterator[Event | _Call]:
        values = self._values
        callee: Any = call.enter.invocation.callee
        code, node, chance = callee.code, callee.node, call.enter.chance
        parameters: Parameters = {}
        if not isinstance(node, ast.GeneratorExp):
            parameters = values.parameters(code, node, call.enter.invocation.arguments)
        is_guess = self._is_overworked(call.line, node)
        if is_guess:
            parameters = without_constants(parameters)
        place = (code.name, position(node))
        if not self._followed.enter(place, self._context(code, node, parameters), (chance, code is self._code)):
            return
        self._calls[call.line, node] += 1
        self._calls_in_all[call.line] += 1
        outer = values.bound.get(node) if node in values.running else None
        values.bound[node] = parameters
        values.running.append(node)
        self._guesses += is_guess
        if isinstance(node, Function):
            yield from self._block(code, node.body, chance, call.line)
        elif isinstance(node, ast.Lambda):
            yield from self._parts(code, [node.body], chance, call.line)
        else:
            yield from self._parts(code, [*node.generators, node.elt], chance, call.line)
        self._guesses -= is_guess
        values.running.pop()
        self._followed.leave()
        if outer is not None:
            values.bound[node] = outer

    def _is_overworked(self, line: int, function: ast.AST) -> bool:
        """A statement that computes, as in SymPy, can call its functions with no end of different arguments."""
        earlier_calls = self._calls[line, function]
        if earlier_calls and self._calls_in_all[line] > _MOST_CALLS_IN_ALL:
            return True
        return earlier_calls > _MOST_CALLS

    def _context(self, code: Code, node: ast.AST, parameters: Parameters) -> list[Parameters]:
        """What a call depends on: its own arguments, those of its closure, and those that made its instance."""
        around = ancestors(code.tree, node) if position(node)[1] else []
        for instance in next(iter(parameters.values()), []):
            if isinstance(instance, Instance):
                makers = self._values.members.in_classes(instance, "__init__")
                around += [
                    maker.node for maker in makers if isinstance(maker, FunctionObject) and maker.node is not node
                ]
        return [parameters, *(self._values.bound[parent] for parent in around if parent in self._values.bound)]
