"""What evaluating one node sets off: calls, imports, and generators that get consumed."""

import ast
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.import_time import callees, importers
from imagepatch.code.import_time.arguments import ANY_ARGUMENTS, Arguments, Invocation
from imagepatch.code.import_time.call_stack import has_body
from imagepatch.code.import_time.constants import UNDECIDED, texts_of
from imagepatch.code.import_time.displays import items_of
from imagepatch.code.import_time.flow import Chance
from imagepatch.code.import_time.values import Values
from imagepatch.code.index.code import Code
from imagepatch.code.index.meanings import ClassObject, External, FunctionObject, Instance, Meaning, Value
from imagepatch.code.syntax.imports import Import, full_name, imported_from
from imagepatch.code.syntax.walk import Definition, dotted_name, first_part, last_name, last_part

# Foreign functions, by their last names. These call a function that they are given.
_CALLERS = set(
    """
    Thread accumulate apply call dropwhile enter_context filter filterfalse groupby imap map max min nlargest nsmallest
    reduce run run_in_executor sort sorted starmap sub submit subn takewhile to_thread
    """.split()
)
# These do nothing with their arguments until their own result is consumed.
_LAZY = set(
    "accumulate chain dropwhile enumerate filter filterfalse groupby islice iter map starmap takewhile zip".split()
)
# Other libraries' functions that start like this keep a function for later.
_KEEPERS = ("add", "append", "compile", "connect", "field", "insert", "register", "remote", "set", "update")
_COLLECTORS = set("all any dict extend frozenset join list max min next set sorted sum tuple update".split())
_GENERIC_BUILTINS = {"dict", "frozenset", "list", "set", "tuple", "type"}
_CONSUMING_METHODS = {"send", "__next__", "__enter__"}


class Load(NamedTuple):
    """An import. It has no name if that is computed."""

    module: str | None
    chance: Chance = Chance.COUNTS


class Enter(NamedTuple):
    """A function, lambda or generator expression whose body runs."""

    invocation: Invocation
    chance: Chance = Chance.COUNTS


Effect = Load | Enter


class Effects:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._consuming: set[ast.expr] = set()

    def of(self, code: Code, node: ast.AST) -> Iterator[Effect]:
        values = self._values
        if isinstance(node, ast.Call):
            yield from self._call(code, node, is_consumed=False)
        elif isinstance(node, ast.Attribute | ast.Subscript) and self._is_foreign(code, node.value):
            return
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield from self._read(values.meanings(code, node.value), [node.attr])
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            for owner in values.meanings(code, node.value):
                method = "__class_getitem__" if isinstance(owner, ClassObject) else "__getitem__"
                if found := values.members.in_classes(owner, method):
                    yield from self._invoke(code, found, Arguments((values.meanings(code, node.slice),)))
        elif isinstance(node, ast.Import):
            yield from (Load(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from self._import_from(code, node)
        elif isinstance(node, Definition):
            yield from self._definition(code, node)
        elif consumed := _consumed_by(node):
            methods = ("__enter__", "__exit__") if isinstance(node, ast.withitem) else ("__iter__", "__next__")
            yield from self._consume(code, values.meanings(code, consumed), methods)

    def _is_foreign(self, code: Code, node: ast.expr) -> bool:
        """A glance that settles most annotations: the name comes from a package that is not looked into."""
        name = first_part(dotted_name(node) or "")
        if name not in code.globals:
            return name in _GENERIC_BUILTINS
        for site in code.globals[name]:
            if not isinstance(site.statement, Import):
                return False
            if self._values.follows(full_name(site.statement, site.node, code.package)):
                return False
        return True

    def _import_from(self, code: Code, statement: ast.ImportFrom) -> Iterator[Effect]:
        origin = imported_from(statement, code.package)
        yield Load(origin)
        yield from (Load(full_name(statement, alias, code.package)) for alias in statement.names)
        names = [alias.name for alias in statement.names]
        if names == ["*"] and isinstance(other := self._values.module(origin), Code):
            names = sorted(other.listed or ())
            yield from (Load(f"{origin}.{name}") for name in names if name not in other.globals)
        if self._values.follows(origin) and self._values.may_have_hook(origin):
            yield from self._read([self._values.imported(origin)], names)

    def _read(self, owners: Sequence[Meaning], names: Sequence[str]) -> Iterator[Effect]:
        for owner in owners:
            for name in names:
                yield from map(Enter, callees.attribute_hooks(self._values, owner, name))

    def _definition(self, code: Code, node: Definition) -> Iterator[Effect]:
        defined = ClassObject(code, node) if isinstance(node, ast.ClassDef) else FunctionObject(code, node)
        if isinstance(defined, ClassObject):
            for hook, arguments in callees.class_hooks(self._values, defined):
                yield from self._invoke(code, [hook], arguments)
        for decorator in node.decorator_list:
            called = callees.as_decorator(self._values, code, decorator)
            yield from self._invoke(code, called, Arguments(([defined],)))

    def _call(self, code: Code, call: ast.Call, is_consumed: bool) -> Iterator[Effect]:
        values = self._values
        called = values.meanings(code, call.func)
        if not any(
            isinstance(meaning, External | FunctionObject | ClassObject | Instance | Value) for meaning in called
        ):
            called = [External(f"?.{last_name(call.func)}")]  # its name may still say what it does
        yield from self._invoke(code, called, values.arguments(code, call), is_consumed=is_consumed)
        if isinstance(call.func, ast.Attribute) and call.func.attr in _CONSUMING_METHODS:
            yield from self._consume(code, values.meanings(code, call.func.value))

    def _invoke(
        self, code: Code, called: Sequence[Meaning], arguments: Arguments, *, is_consumed: bool = False
    ) -> Iterator[Effect]:
        chance = Chance.PERHAPS if UNDECIDED in called else Chance.COUNTS
        for callee in called:
            for invocation in callees.invocations(self._values, callee, arguments):
                if isinstance(invocation.callee, External):
                    yield from _at_most(
                        chance, self._foreign(code, invocation.callee.name, invocation.arguments, is_consumed)
                    )
                elif has_body(invocation.callee) and (is_consumed or not callees.is_deferred(invocation.callee)):
                    yield Enter(invocation, chance)

    def _foreign(self, code: Code, function: str, arguments: Arguments, is_consumed: bool) -> Iterator[Effect]:
        name = last_part(function)
        if name in importers.IMPORTERS:
            chance = Chance.PERHAPS if UNDECIDED in arguments.get(0, "name") else Chance.COUNTS
            yield from (Load(module, chance) for module in importers.modules_loaded(code, function, arguments))
            if not importers.is_name_known(arguments) and name != "find_spec":
                yield Load(None)
            return
        if name in ("getattr", "hasattr"):
            yield from self._read(arguments.get(0), texts_of(arguments.get(1)))
            return
        is_standard = first_part(function) in sys.stdlib_module_names
        if name in _LAZY and is_standard and not is_consumed:
            return
        if name.lower().startswith(_KEEPERS) and name not in _COLLECTORS:
            return
        given = [meaning for meanings in (*arguments.positional, *arguments.named.values()) for meaning in meanings]
        yield from self._consume(code, given, ("__iter__", "__next__") if name in _LAZY | _COLLECTORS else ())
        if name in _CALLERS:
            functions = [meaning for meaning in given if not isinstance(meaning, External) or _imports(meaning)]
            yield from self._invoke(code, functions, self._passed_on(name, arguments))
        elif not is_standard:
            functions = [meaning for meaning in given if has_body(meaning)]
            yield from _at_most(Chance.PERHAPS, self._invoke(code, functions, ANY_ARGUMENTS))

    def _passed_on(self, caller: str, arguments: Arguments) -> Arguments:
        if caller in ("map", "filter"):
            return Arguments(tuple(items_of(self._values, items) for items in arguments.positional[1:]))
        if caller in ("sorted", "min", "max") and len(arguments.positional) == 1:
            return Arguments((items_of(self._values, arguments.positional[0]),))
        if caller == "submit":
            return arguments._replace(positional=arguments.positional[1:])
        return ANY_ARGUMENTS

    def _consume(self, code: Code, meanings: Sequence[Meaning], methods: Sequence[str] = ()) -> Iterator[Effect]:
        """`methods` are those that it takes to consume an instance."""
        for meaning in meanings:
            if isinstance(meaning, Instance):
                found = [method for name in methods for method in self._values.members.in_classes(meaning, name)]
                yield from self._invoke(code, found, ANY_ARGUMENTS, is_consumed=True)
            if not isinstance(meaning, Value) or meaning.node in self._consuming:
                continue
            if isinstance(meaning.node, ast.GeneratorExp):
                yield Enter(Invocation(meaning))
            elif isinstance(meaning.node, ast.Call):
                self._consuming.add(meaning.node)
                effects = list(self._call(meaning.code, meaning.node, is_consumed=True))
                self._consuming.remove(meaning.node)
                yield from (effect for effect in effects if isinstance(effect, Enter) or effect.module)


def _imports(function: External) -> bool:
    return last_part(function.name) in importers.IMPORTERS


def _at_most(chance: Chance, effects: Iterator[Effect]) -> Iterator[Effect]:
    return (effect._replace(chance=min(chance, effect.chance)) for effect in effects)


def _consumed_by(node: ast.AST) -> ast.expr | None:
    """The generator, coroutine or context manager that the node runs."""
    if isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
        return node.iter
    if isinstance(node, ast.Starred | ast.YieldFrom | ast.Await):
        return node.value
    if isinstance(node, ast.withitem):
        return node.context_expr
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple | ast.List):
        return node.value
    if isinstance(node, ast.AugAssign):
        return node.value
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
        return node.comparators[0]
    return None
