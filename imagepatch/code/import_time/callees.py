"""Which functions a call, an attribute or a class statement really runs."""

import ast
from collections.abc import Iterator

from imagepatch.code.import_time.arguments import Arguments, Invocation
from imagepatch.code.import_time.call_stack import CallStack, has_body
from imagepatch.code.import_time.constants import UNKNOWN, constant
from imagepatch.code.import_time.members import is_property
from imagepatch.code.index.classes import is_class_method
from imagepatch.code.index.code import Code
from imagepatch.code.index.meanings import (
    ClassObject,
    External,
    FunctionObject,
    Instance,
    Meaning,
    Missing,
    ModuleObject,
    Super,
    Value,
)
from imagepatch.code.index.sites import reaching
from imagepatch.code.syntax.walk import Definition, last_name, last_part

_CONSTRUCTORS = ("__init__", "__post_init__", "model_post_init")
_MOST_WRAPPINGS = 5


def is_deferred(meaning: Meaning) -> bool:
    """Whether a call only makes a generator or a coroutine, and leaves the body for later."""
    if not isinstance(meaning, FunctionObject):
        return False
    if isinstance(meaning.node, ast.AsyncFunctionDef):
        return True
    if "yield" not in meaning.code.source.segment(meaning.node):
        return False
    todo: list[ast.AST] = list(meaning.node.body)
    while todo:
        node = todo.pop()
        if isinstance(node, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, Definition | ast.Lambda):
            todo += ast.iter_child_nodes(node)
    return False


def invocations(
    stack: CallStack, callee: Meaning, arguments: Arguments, *, with_wrappers: bool = True, depth: int = 0
) -> Iterator[Invocation]:
    """What calling it comes down to: functions and lambdas with all their arguments, and foreign things."""
    inner: list[Invocation] = []
    if isinstance(callee, FunctionObject):
        arguments = _with_receiver(callee, arguments)
        yield Invocation(callee, arguments)
        if with_wrappers:
            inner = [Invocation(wrapper, arguments) for wrapper in _wrappers(stack, callee)]
    elif isinstance(callee, ClassObject):
        inner = list(_construction(stack, callee, arguments))
    elif isinstance(callee, Instance):
        inner = [Invocation(method, arguments) for method in stack.members.in_classes(callee, "__call__")]
    elif isinstance(callee, Value) and isinstance(callee.node, ast.Call):
        inner = _wrapped(stack, callee.code, callee.node, arguments)
    else:
        yield Invocation(callee, arguments)
    if depth < _MOST_WRAPPINGS:
        for other, its_arguments in inner:
            yield from invocations(stack, other, its_arguments, with_wrappers=with_wrappers, depth=depth + 1)


def _with_receiver(function: FunctionObject, arguments: Arguments) -> Arguments:
    receiver = function.receiver
    if receiver is None or "staticmethod" in map(last_name, function.node.decorator_list):
        return arguments
    if function.node.name == "__new__":
        return arguments
    if is_class_method(function.node):
        return arguments.after(receiver.of if isinstance(receiver, Instance) else receiver)
    return arguments.after(receiver) if isinstance(receiver, Instance) else arguments


def _wrappers(stack: CallStack, function: FunctionObject) -> Iterator[Meaning]:
    """What its decorators put in its place. They get no function, since the function itself is followed anyway."""
    for node in function.node.decorator_list:
        for decorator in stack.meanings(function.code, node):
            if has_body(decorator) or isinstance(decorator, Instance):
                for invocation in invocations(stack, decorator, Arguments(([UNKNOWN],)), with_wrappers=False):
                    yield from stack.returned(invocation)
            elif isinstance(decorator, ClassObject):
                yield Instance(decorator)


def _wrapped(stack: CallStack, code: Code, call: ast.Call, arguments: Arguments) -> list[Invocation]:
    """The result of `partial(f, 1)`, `lru_cache()(f)` and the like calls `f`."""
    if not call.args:
        return []
    if _is_made_by(stack, code, call, "wraps"):
        return []  # it only copies the function's name to another
    if _is_made_by(stack, code, call, "partial"):
        fixed = stack.arguments(code, call)
        arguments = Arguments(
            positional=(*fixed.positional[1:], *arguments.positional),
            named={**fixed.named, **arguments.named},
            has_more=fixed.has_more or arguments.has_more,
        )
        return [Invocation(inner, arguments) for inner in stack.meanings(code, call.args[0])]
    return [Invocation(inner, arguments) for inner in stack.meanings(code, call.args[0]) if has_body(inner)]


def _is_made_by(stack: CallStack, code: Code, call: ast.Call, word: str) -> bool:
    """Whether the call is of a foreign function with this word in its name."""
    makers = stack.meanings(code, call.func)
    return any(isinstance(maker, External) and word in last_part(maker.name) for maker in makers)


def as_decorator(stack: CallStack, code: Code, decorator: ast.expr) -> list[Meaning]:
    """What a decorator line calls. The arguments of a foreign `@retry(handler)` are settings, and not the decorator."""
    meanings = stack.meanings(code, decorator)
    if isinstance(decorator, ast.Call) and not _is_made_by(stack, code, decorator, "partial"):
        meanings = [meaning for meaning in meanings if meaning != Value(code, decorator)]
    return [meaning for meaning in meanings if not isinstance(meaning, External)]


def _construction(stack: CallStack, cls: ClassObject, arguments: Arguments) -> Iterator[Invocation]:
    for metaclass in _metaclasses(stack, cls):
        for method in stack.members.in_classes(metaclass, "__call__"):
            yield Invocation(method, arguments.after(cls))
    for method in stack.members.in_classes(cls, "__new__"):
        yield Invocation(method, arguments.after(cls))
    for name in _CONSTRUCTORS:
        for method in stack.members.in_classes(Instance(cls), name):
            yield Invocation(method, arguments if name == "__init__" else Arguments(has_more=True))
    for base in stack.members.ancestry(cls):
        for name, factory in _default_factories(base.node):
            if name not in arguments.named:
                yield from map(Invocation, stack.meanings(base.code, factory))


def _default_factories(cls: ast.ClassDef) -> Iterator[tuple[str, ast.expr]]:
    for member in cls.body:
        if isinstance(member, ast.AnnAssign) and isinstance(member.value, ast.Call):
            for keyword in member.value.keywords:
                if keyword.arg in ("default_factory", "factory"):
                    yield last_name(member.target), keyword.value


def class_hooks(stack: CallStack, cls: ClassObject) -> Iterator[Invocation]:
    """What a class statement calls, apart from its decorators."""
    options = {keyword.arg: stack.meanings(cls.code, keyword.value) for keyword in cls.node.keywords if keyword.arg}
    for method in stack.members.in_classes(Super(cls, cls), "__init_subclass__"):
        yield Invocation(method, Arguments(named=options))
    for metaclass in _metaclasses(stack, cls):
        for name in ("__prepare__", "__new__", "__init__"):
            for method in stack.members.in_classes(metaclass, name):
                first = (cls,) if name == "__init__" else ()
                yield Invocation(method, Arguments(named=options, has_more=True).after(*first))
    for member in cls.node.body:
        if isinstance(member, ast.Assign | ast.AnnAssign) and isinstance(member.value, ast.Call):
            for value in stack.meanings(cls.code, member.value):
                yield from (Invocation(method) for method in stack.members.in_classes(value, "__set_name__"))
    is_enum = any(isinstance(base, External) and base.name.startswith("enum.") for base in stack.members.order(cls))
    if is_enum and any(isinstance(member, ast.Assign) for member in cls.node.body):
        yield Invocation(cls, Arguments(has_more=True))  # each member is an instance


def _metaclasses(stack: CallStack, cls: ClassObject) -> list[Meaning]:
    for base in stack.members.ancestry(cls):
        for keyword in base.node.keywords:
            if keyword.arg == "metaclass":
                return stack.meanings(base.code, keyword.value)
    return []


def attribute_hooks(stack: CallStack, owner: Meaning, name: str) -> list[Invocation]:
    """What reading `owner.name` calls: a property, a descriptor or a `__getattr__`."""
    if isinstance(owner, ModuleObject):
        return _module_hooks(stack, owner, name)
    if not isinstance(owner, Instance | Super):
        return []
    hooks = []
    for member in stack.members.in_classes(owner, name):
        if isinstance(member, FunctionObject) and is_property(member.node):
            hooks.append(Invocation(member))
        elif isinstance(member, Instance):
            hooks += [Invocation(getter) for getter in stack.members.in_classes(member, "__get__")]
    for fallback in stack.members.in_classes(owner, "__getattr__"):
        if isinstance(owner, Instance) and all(
            isinstance(each, Missing) for each in stack.plain_attribute(owner, name)
        ):
            hooks.append(Invocation(fallback, Arguments(([constant(owner.of.code, name)],))))
    return [each for hook in hooks for each in invocations(stack, *hook, with_wrappers=False)]


def _module_hooks(stack: CallStack, module: ModuleObject, name: str) -> list[Invocation]:
    code = stack.module(module.name)
    if not isinstance(code, Code) or "__getattr__" not in code.globals:
        return []
    if any(not site.typing_only and not site.from_outside for site in code.globals.get(name, ())):
        return []
    if name.startswith("__") and name.endswith("__"):
        return []
    arguments = Arguments(([constant(code, name)],))
    hooks = stack.bound_at(code, reaching(code.globals["__getattr__"]))
    return [Invocation(hook, arguments) for hook in hooks if has_body(hook)]
