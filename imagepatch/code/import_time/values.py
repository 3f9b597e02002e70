"""Works out the value of an expression, given the calls that are running."""

import ast
from collections.abc import Callable, Iterable
from functools import partial

from imagepatch.code.import_time import callees, displays
from imagepatch.code.import_time.call_stack import CallStack
from imagepatch.code.import_time.constants import CHANGEABLE, UNDECIDED, UNKNOWN, constant, folded, texts_of
from imagepatch.code.import_time.effort import EXPRESSION, STAR, Effort, UnlimitedEffort
from imagepatch.code.import_time.flow import Chance
from imagepatch.code.import_time.importers import module_returned
from imagepatch.code.index.code import Code, Unread
from imagepatch.code.index.index import Index
from imagepatch.code.index.lookup import sites_of_name
from imagepatch.code.index.meanings import (
    ClassObject,
    External,
    FunctionObject,
    Instance,
    Meaning,
    Super,
    Unknown,
    Value,
)
from imagepatch.code.index.sites import END, Site
from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.walk import Function, ancestors, last_name

_MOST_WORK = 150  # expressions for one answer
_DEEPEST = 25
# What holds wherever an image runs.
_KNOWN = {
    "typing.TYPE_CHECKING": False,
    "typing_extensions.TYPE_CHECKING": False,
    "sys.platform": "linux",
    "os.name": "posix",
}


class Values(CallStack):
    def __init__(
        self,
        index: Index,
        own: Code,
        *,
        follows: Callable[[str], bool] = lambda _: False,
        stand_in: Code | None = None,
        codes: dict[str, Code | Unread] | None = None,
        effort: Effort | None = None,
    ) -> None:
        """`follows` says which other packages are looked into. `stand_in` is a module that a step is editing.

        `codes` has the modules that are parsed already, and gets those that are parsed here.
        """
        super().__init__(index, own, effort or UnlimitedEffort())
        self._also_follows = follows
        self._codes = {} if codes is None else codes  # the index may parse a module anew, which gives other nodes
        if stand_in:
            self._codes[stand_in.name] = stand_in
        self._modules: dict[str, Meaning] = {}
        self._open: set[ast.expr] = set()
        self._work = 0
        self._settled: dict[ast.expr, list[Meaning]] = {}  # the answers that are the same for every call

    def module(self, name: str) -> Code | Unread:
        if name not in self._codes:
            if name == self._own.name:
                return self._own
            if self.effort.is_used_up:  # one name can lead through hundreds of star imports
                return Unread(name, "not read")
            code = super().module(name)
            self._codes[name] = code
            self.effort.spend(size_of([code]))
            self.effort.hold(size_of(self._codes.values()))
        return self._codes[name]

    def may_give(self, module: str, name: str) -> bool:
        self.effort.spend(STAR)
        return module in self._codes or super().may_give(module, name)  # the stand-in's text is not in the index

    def unread(self) -> list[Unread]:
        """The modules that were needed, and can't be parsed."""
        return [code for code in self._codes.values() if isinstance(code, Unread) and code.reason == "unparseable"]

    def may_have_hook(self, name: str) -> bool:
        """Whether the module may have a `__getattr__`. A glance is enough to say no."""
        modules = self._index.modules
        return b"__getattr__" in modules.source_bytes(modules.find(name))

    def follows(self, module: str) -> bool:
        return super().follows(module) or self._also_follows(module)

    def imported(self, name: str) -> Meaning:
        if name not in self._modules:
            self._modules[name] = super().imported(name)
        return self._modules[name]

    def evaluate(self, code: Code, node: ast.expr) -> list[Meaning]:
        if isinstance(node, ast.Constant):
            return [Value(code, node)]
        if node in self._settled:
            return self._settled[node]
        self.effort.spend(EXPRESSION)
        self._work = self._work + 1 if self._open else 0
        if node in self._open or self._work > _MOST_WORK or len(self._open) > _DEEPEST:
            self._dependencies += 1
            return [UNKNOWN]  # such as `n = n + 1` in a loop
        self._open.add(node)
        before = self._dependencies
        try:
            found = self.guarded(node, lambda: self._evaluate(code, node))
        finally:
            self._open.remove(node)
        if self._dependencies == before:
            self._settled[node] = found
        return found

    def _evaluate(self, code: Code, node: ast.expr) -> list[Meaning]:
        if isinstance(node, ast.Name | ast.Attribute):
            return self._named(code, node)
        if isinstance(node, ast.Await):
            return [UNKNOWN]
        if isinstance(node, ast.Subscript):
            owners = self.meanings(code, node.value)
            generic: list[Meaning] = [owner for owner in owners if isinstance(owner, ClassObject)]
            return generic or displays.looked_up(self, owners, self.meanings(code, node.slice))
        if isinstance(node, ast.IfExp):
            holds, fails = self.judge(code, Chance.COUNTS)(node.test)
            taken = [branch for branch, chance in ((node.body, holds), (node.orelse, fails)) if chance]
            return [found for branch in taken for found in self.meanings(code, branch)]
        results = folded(code, node, partial(self.meanings, code))
        if isinstance(node, ast.Call) and results in (None, [UNKNOWN]):
            return [found for callee in self.meanings(code, node.func) for found in self._result(code, node, callee)]
        return results or super()._evaluate(code, node)

    def _named(self, code: Code, node: ast.Name | ast.Attribute) -> list[Meaning]:
        name = last_name(node)
        if name == "TYPE_CHECKING":
            return [constant(code, False)]
        if name == "__name__" and isinstance(node, ast.Name):
            return [constant(code, code.name)]
        if name == "__package__" or (name == "parent" and last_name(getattr(node, "value", node)) == "__spec__"):
            return [constant(code, code.package)]
        found = super()._evaluate(code, node)
        if len(found) == 1 and isinstance(found[0], External) and found[0].name in _KNOWN:
            return [constant(code, _KNOWN[found[0].name])]
        if isinstance(node, ast.Name) and all(isinstance(meaning, Unknown) for meaning in found):
            return self._inline_variable(code, node) or found
        if isinstance(node, ast.Name) and any(isinstance(meaning, Value) for meaning in found):
            lookup = sites_of_name(code, node)
            if lookup.is_global and lookup.point == END:
                return [*found, CHANGEABLE]
        return found

    def _inline_variable(self, code: Code, node: ast.Name) -> list[Meaning]:
        """A lambda's parameter, or a comprehension's variable."""
        lookup = sites_of_name(code, node)
        if lookup.is_global or lookup.sites:
            return []
        for parent in reversed(ancestors(code.tree, node)):
            if isinstance(parent, ast.Lambda) and node.id in [each.arg for each in parameters_of(parent.args)]:
                self._dependencies += 1
                return self.bound.get(parent, {}).get(node.id, [])
            for loop in getattr(parent, "generators", ()):
                items = displays.items_of(self, self.meanings(code, loop.iter))
                if found := displays.unpacked(self, node.id, loop.target, items):
                    return found
        return []

    def bound_at(self, code: Code, sites: Iterable[Site]) -> list[Meaning]:
        found = []
        for site in sites:
            found += self._given(code, site) or super().bound_at(code, [site])
        return found

    def _given(self, code: Code, site: Site) -> list[Meaning]:
        """What a call, a loop or unpacking gives the name."""
        node, statement = site.node, site.statement
        if isinstance(node, ast.arg | ast.Name) and isinstance(statement, Function | ast.For):
            self._dependencies += 1
        if isinstance(node, ast.arg):
            given = self.bound.get(statement, {}).get(node.arg, [])
            return [] if all(isinstance(meaning, Unknown) for meaning in given) else given
        if isinstance(statement, ast.For):
            rest = self.bound.get(self.running[-1], {}) if self.running else {}
            items = rest.get(f"*{last_name(statement.iter)}")
            items = items or displays.items_of(self, self.meanings(code, statement.iter))
            return displays.unpacked(self, node.id, statement.target, items)
        if isinstance(statement, ast.Assign) and isinstance(node, ast.Name) and not site.value:
            return displays.unpacked(self, node.id, statement.targets[0], self.meanings(code, statement.value))
        return []

    def attribute(self, owner: Meaning, name: str) -> list[Meaning]:
        hooks = callees.attribute_hooks(self, owner, name)
        found = [found for hook in hooks for found in self.returned(hook)]
        if not all(isinstance(meaning, Unknown) for meaning in found):
            return found
        if isinstance(owner, Super):
            return self.members.in_classes(owner, name) or [UNKNOWN]
        found = self.plain_attribute(owner, name)
        if any(isinstance(meaning, Value) for meaning in found):
            return [*found, CHANGEABLE]
        return found

    def _result(self, code: Code, call: ast.Call, callee: Meaning) -> list[Meaning]:
        if callee in (CHANGEABLE, UNDECIDED):
            return [callee]
        if found := self._builtin_result(code, call, callee):
            return found
        if not isinstance(callee, FunctionObject | ClassObject | Instance | Value):
            return [Value(code, call)]
        found = []
        for invocation in callees.invocations(self, callee, self.arguments(code, call), with_wrappers=False):
            if isinstance(callee, ClassObject):
                self.bind(invocation)  # its attributes may come from its arguments
            elif not callees.is_deferred(invocation.callee):
                found += self.returned(invocation)
        if all(isinstance(meaning, Unknown) for meaning in found):
            return self.classes.result_of(code, call, callee)
        return found

    def _builtin_result(self, code: Code, call: ast.Call, callee: Meaning) -> list[Meaning]:
        name = callee.name if isinstance(callee, External) else ""
        if name == "builtins.super":
            return [self._with_receiver(found) for found in self.classes.result_of(code, call, callee)]
        if name == "builtins.getattr" and len(call.args) > 1:
            names = texts_of(self.meanings(code, call.args[1]))
            owners = self.meanings(code, call.args[0])
            return [found for owner in owners for name in names for found in self.attribute(owner, name)]
        if name.endswith((".import_module", ".__import__")):
            modules = module_returned(code, name, self.arguments(code, call))
            return [self.imported(module) for module in modules]
        if isinstance(call.func, ast.Attribute) and call.func.attr == "get" and call.args:
            tables = self.meanings(code, call.func.value)
            if any(isinstance(table, Value) and isinstance(table.node, ast.Dict) for table in tables):
                return [*displays.looked_up(self, tables, self.meanings(code, call.args[0])), CHANGEABLE]
        return []

    def _with_receiver(self, meaning: Meaning) -> Meaning:
        """`super()` goes on in the class of the real `self`."""
        self._dependencies += 1
        if not isinstance(meaning, Super) or not self.running:
            return meaning
        first: list[Meaning] = next(iter(self.bound[self.running[-1]].values()), [])
        if len(first) == 1 and isinstance(first[0], ClassObject | Instance):
            return meaning._replace(receiver=first[0])
        return meaning


def size_of(codes: Iterable[Code | Unread]) -> int:
    return sum(len(code.source.text) for code in codes if isinstance(code, Code))
