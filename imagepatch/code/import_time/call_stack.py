"""The index's resolver, told what the running calls were given. So it also knows what calls return."""

import ast
from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

from imagepatch.code.import_time.arguments import Arguments, Invocation, Parameters, arguments_of, parameters_for
from imagepatch.code.import_time.constants import UNDECIDED, UNKNOWN, chances, constant
from imagepatch.code.import_time.effort import Effort
from imagepatch.code.import_time.flow import Chance, Judge, statements_run
from imagepatch.code.import_time.members import Members
from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.meanings import (
    FunctionObject,
    Instance,
    Meaning,
    Value,
)
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.syntax.walk import Function

_MOST_RETURNS = 3  # inside one another


class CallStack(Resolver):
    """`bound` has the parameters of each function's latest call. They outlast it, as they do in a closure."""

    def __init__(self, index: Index, own: Code, effort: Effort) -> None:
        super().__init__(index, own)
        self.effort = effort
        self.bound: dict[ast.AST, Parameters] = {}
        self.running: list[ast.AST] = []
        self.members = Members(self, self.bound)
        self._dependencies = 0  # goes up whenever an answer depends on the calls
        self._returning = 0

    def judge(self, code: Code, if_unknown: Chance) -> Judge:
        return lambda test: chances(self.meanings(code, test) if test else [], if_unknown)

    def arguments(self, code: Code, call: ast.Call) -> Arguments:
        return arguments_of(call, partial(self.meanings, code))

    def parameters(self, code: Code, function: Function | ast.Lambda, arguments: Arguments) -> Parameters:
        return parameters_for(function.args, arguments, partial(self.meanings, code))

    def plain_attribute(self, owner: Meaning, name: str) -> list[Meaning]:
        """Without properties and `__getattr__`."""
        if isinstance(owner, Instance):
            self._dependencies += 1
            return self.members.of_instance(owner, name)
        return super().attribute(owner, name)

    def bind(self, invocation: Invocation) -> bool:
        """False for a function that is running, whose parameters must stay."""
        function: Any = invocation.callee
        self._dependencies += 1
        if not has_body(function) or function.node in self.running:
            return False
        self.bound[function.node] = self.parameters(function.code, function.node, invocation.arguments)
        return True

    def returned(self, invocation: Invocation) -> list[Meaning]:
        function: Any = invocation.callee
        if self.effort.is_used_up or not self.bind(invocation) or self._returning >= _MOST_RETURNS:
            return [UNKNOWN]
        question: Hashable = (function.node, "returns")
        self.running.append(function.node)
        self._returning += 1
        try:
            return self.guarded(question, lambda: self._returns(function.code, function.node)) or [UNKNOWN]
        finally:
            self.running.pop()
            self._returning -= 1

    def _returns(self, code: Code, function: Function | ast.Lambda) -> Iterable[Meaning]:
        if isinstance(function, ast.Lambda):
            return self.meanings(code, function.body)
        found: list[Meaning] = []
        returns = 0
        for statement, chance in statements_run(function.body, self.judge(code, Chance.PERHAPS)):
            if isinstance(statement, ast.Return):
                returns += 1
                found += self.meanings(code, statement.value) if statement.value else [constant(code, None)]
                if chance is Chance.PERHAPS and returns > 1:
                    found.append(UNDECIDED)
                elif chance is Chance.PERHAPS:
                    found.append(UNKNOWN)
        return found


def has_body(meaning: Meaning) -> bool:
    return isinstance(meaning, FunctionObject) or (isinstance(meaning, Value) and isinstance(meaning.node, ast.Lambda))
