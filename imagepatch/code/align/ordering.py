"""Whether it may matter in which order two pieces of code run."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from imagepatch.code.align.pairing import call_of
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.walk import Definition, dotted_name, last_name

Exit = ast.Return | ast.Raise | ast.Continue | ast.Break
_LOG_CALLS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "print"})
_TABLE_CALLS = frozenset({"add_argument", "add_option", "add_parser"})  # each adds an entry with a name of its own


@dataclass
class _Effects:
    """The sets hold names, with their attributes and constant keys: `self.x`, `env['A']`."""

    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    acts: bool = False  # it has a call for the sake of what that does, or leaves its block
    leaves: bool = False


def why_order_matters(ours: Sequence[ast.stmt], theirs: Sequence[ast.stmt]) -> str:
    """Empty if nothing shows that it does."""
    our, their = _effects(ours), _effects(theirs)
    for changed, used in ((their.writes, our.writes | our.reads), (our.writes, their.reads)):
        for name in sorted(changed):
            if any(_overlap(name, other) for other in used):
                return f"both use {name}"
    if our.acts and their.acts:
        return "each does something that the other may depend on"
    for one, other in ((our, their), (their, our)):
        if one.leaves and any(not name.isidentifier() for name in other.writes):
            return "one may leave before the other has run"
    return ""


def share_a_name(ours: Sequence[ast.stmt], theirs: Sequence[ast.stmt]) -> bool:
    """Whether both use one variable, if only to read it."""
    our, their = _effects(ours), _effects(theirs)
    callees = {_path(node.func) for node in _nodes_that_run(theirs) if isinstance(node, ast.Call)}
    variables = (their.reads | their.writes) - {name for name in callees if "." not in name}
    return any(_overlap(one, other) for one in our.reads | our.writes for other in variables)


def is_log_call(call: ast.Call) -> bool:
    return last_name(call) in _LOG_CALLS


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return longer == shorter or longer.startswith((f"{shorter}.", f"{shorter}["))


def _effects(statements: Sequence[ast.stmt]) -> _Effects:
    effects = _Effects()
    for node in _nodes_that_run(statements):
        if isinstance(node, Definition):
            effects.writes.add(node.name)
        elif isinstance(node, ast.alias):
            effects.writes.add(bound_name(node))
        elif isinstance(node, Exit | ast.Yield | ast.YieldFrom):
            effects.acts = True
            effects.leaves |= isinstance(node, ast.Return | ast.Continue | ast.Break)
        elif call := call_of(node):
            effects.acts |= not is_log_call(call) and last_name(call) not in _TABLE_CALLS
            effects.writes.update(_receiver(call))
        elif path := _path(node):
            is_read = isinstance(getattr(node, "ctx", None), ast.Load)
            (effects.reads if is_read else effects.writes).add(path)
    effects.reads.discard("self")  # handing it on says nothing about any one attribute
    return effects


def _nodes_that_run(statements: Sequence[ast.stmt]) -> Iterator[ast.AST]:
    """Not the bodies of functions, nor the parts of a path."""
    todo: list[ast.AST] = list(statements)
    while todo:
        node = todo.pop()
        yield node
        if isinstance(node, Definition):
            todo += [*node.decorator_list, *getattr(node, "bases", ())]
        elif not _path(node):
            todo += ast.iter_child_nodes(node)


def _path(node: ast.AST) -> str:
    if isinstance(node, ast.Subscript) and (owner := dotted_name(node.value)):
        if isinstance(node.slice, ast.Constant):
            return f"{owner}[{node.slice.value!r}]"
        return "" if isinstance(node.ctx, ast.Load) else owner
    return dotted_name(node) or ""


def _receiver(call: ast.Call) -> list[str]:
    """What a statement calls for its effect alone is likely to change: the `cache` of `cache.clear()`."""
    owner = (dotted_name(call.func) or "").rpartition(".")[0]
    is_harmless = is_log_call(call) or last_name(call) in _TABLE_CALLS
    return [] if is_harmless or owner in ("", "self", "cls") else [owner]
