"""Whether a decorator leaves the way in which a function or class is called as it is."""

import ast

from imagepatch.code.index.code import Code
from imagepatch.code.index.meanings import FunctionObject
from imagepatch.code.index.resolver import Resolver
from imagepatch.code.index.signatures import positional_names
from imagepatch.code.syntax.scopes import parameters_of
from imagepatch.code.syntax.walk import Definition, Function, dotted_name, last_name

_HARMLESS = {
    *("staticmethod", "classmethod", "abstractmethod", "override", "final", "wraps", "deprecated"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager", "dataclass", "total_ordering"),
    *("no_grad", "enable_grad", "inference_mode", "autocast", "compile"),
}


def keeps_signature(resolver: Resolver, code: Code, node: Definition) -> bool:
    return all(_is_harmless(resolver, code, decorator) for decorator in node.decorator_list)


def _is_harmless(resolver: Resolver, code: Code, decorator: ast.expr) -> bool:
    meaning = resolver.meaning(code, decorator.func if isinstance(decorator, ast.Call) else decorator)
    if last_name(decorator) in _HARMLESS:
        return True
    return isinstance(meaning, FunctionObject) and _only_passes_on(meaning.node)


def _only_passes_on(decorator: Function) -> bool:
    """Whether it returns what it got, or a wrapper that calls that with just its own arguments."""
    functions = [node for node in ast.walk(decorator) if isinstance(node, Function)]
    parameters = {parameter.arg for function in functions for parameter in parameters_of(function.args)}
    wrappers = [function for function in functions if function is not decorator and function.args.kwarg]
    inner_nodes = {node for wrapper in wrappers for node in ast.walk(wrapper)}
    for node in ast.walk(decorator):
        if node in inner_nodes:
            continue
        if isinstance(node, ast.Call) and dotted_name(node.func) in parameters:
            return False
        if isinstance(node, ast.Return) and not _is_plain(node.value, {function.name for function in functions}):
            return False
    return all(_passes_on(wrapper, parameters) for wrapper in wrappers)


def _is_plain(returned: ast.expr | None, local_functions: set[str]) -> bool:
    if isinstance(returned, ast.IfExp):
        return _is_plain(returned.body, local_functions) and _is_plain(returned.orelse, local_functions)
    if isinstance(returned, ast.Call):
        return dotted_name(returned.func) in local_functions
    return isinstance(returned, ast.Name)


def _passes_on(wrapper: Function, wrapped: set[str]) -> bool:
    vararg, kwarg = wrapper.args.vararg, wrapper.args.kwarg
    if not vararg or not kwarg or wrapper.args.kwonlyargs:
        return False
    own = [*positional_names(wrapper), f"*{vararg.arg}", f"**{kwarg.arg}"]
    nodes = list(ast.walk(wrapper))
    calls = [node for node in nodes if isinstance(node, ast.Call) and dotted_name(node.func) in wrapped]
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id in (vararg.arg, kwarg.arg)]
    passed = [[ast.unparse(argument) for argument in (*call.args, *call.keywords)] for call in calls]
    return bool(calls) and all(arguments == own for arguments in passed) and len(uses) == 2 * len(calls)
