"""The uses of an import that would break if it moved into functions."""

import ast
import contextlib
import re
from collections.abc import Iterator
from typing import Any

from imagepatch.core.drift import Drift
from imagepatch.source.import_time import ImportTime
from imagepatch.source.imports import imported_from
from imagepatch.source.scopes import Names, Use, bound_name
from imagepatch.source.text import Source, brief, read_source
from imagepatch.source.walk import Function, dotted_name, last_name, own_statements
from imagepatch.steps.base import Context

# These never evaluate annotations. Any other decorator, base class or metaclass might.
_BLIND_DECORATORS = """
    abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass deleter enable_grad
    final inference_mode lru_cache no_grad overload override property remote setter staticmethod total_ordering wraps
""".split()
_BLIND_BASES = "ABC ABCMeta Exception Generic Module NamedTuple Protocol TypedDict object".split()
_COMPILERS = "jit njit script vectorize guvectorize".split()
_FIX = "change that first, with a `replace` step ahead of this one"


def refuse(source: Source, name: str, node: Any, reason: str, fix: str = _FIX) -> Drift:
    found = f"{reason}: {brief(source.line(node.lineno))}"
    return Drift(f"{name} to be needed only inside functions", found, line=node.lineno, fix=fix)


def check_bindings(source: Source, names: Names, alias: ast.alias, moving: set[ast.alias]) -> None:
    name = bound_name(alias)
    plain = {a for s in own_statements(source.tree) if isinstance(s, ast.Import) for a in s.names if not a.asname}
    for binding in names.module.bindings[name]:
        # `import a` and `import a.b` bind the same object.
        if binding.node not in moving and not binding.typing_only and not {alias, binding.node} <= plain:
            raise refuse(source, name, binding.node, f"{name} is bound again")


def check_call_time(source: Source, use: Use, import_time: ImportTime) -> None:
    host = use.scope.runs_with.node
    for scope in use.scope.outward():
        for decorator in getattr(scope.node, "decorator_list", ()):
            if last_name(decorator) in _COMPILERS:
                reason = f"{brief(source.segment(decorator))} compiles the function that uses it"
                raise refuse(source, use.node.id, use.node, reason)
    if isinstance(host, Function) and host in import_time.called:
        reason = f"line {import_time.called[host]} runs {host.name} at import time, which uses it"
        raise refuse(source, use.node.id, use.node, reason)


def check_annotation(source: Source, use: Use) -> None:
    holder = use.annotated if isinstance(use.annotated, Function) else use.scope.node
    if isinstance(use.annotated, ast.AnnAssign) and not isinstance(holder, ast.ClassDef):
        return
    reader = next(_annotation_readers(source, holder, set()), None)
    if reader:
        raise refuse(source, use.node.id, use.node, f"{brief(source.segment(reader))} may read this annotation")


def _annotation_readers(source: Source, holder: Any, seen: set[str]) -> Iterator[ast.expr]:
    yield from (node for node in holder.decorator_list if last_name(node) not in _BLIND_DECORATORS)
    for base in [*getattr(holder, "bases", ()), *(keyword.value for keyword in getattr(holder, "keywords", ()))]:
        name = last_name(base)
        local = next((s for s in source.tree.body if isinstance(s, ast.ClassDef) and s.name == name), None)
        if (
            local
            and name not in seen
            and not any(getattr(s, "name", "") in ("__init_subclass__", "__new__") for s in local.body)
        ):
            yield from _annotation_readers(source, local, seen | {name})
        elif name not in _BLIND_BASES:
            yield base


def check_exports(source: Source, alias: ast.alias, used: bool, context: Context) -> None:
    name = bound_name(alias)
    if alias.asname == alias.name or (not used and context.package == context.module):
        raise refuse(source, name, alias, "the import re-exports it")
    listings = [s for s in own_statements(source.tree) if not hasattr(s, "body") and "__all__" in source.segment(s)]
    for statement in listings:
        if any(isinstance(node, ast.Constant) and node.value == name for node in ast.walk(statement)):
            raise refuse(source, name, statement, "`__all__` re-exports it")
    starred = not listings and not name.startswith("_")
    sign = rf"\.\s*{name}\b|from\s+\S+\s+import\s*(\*|\([^)]*\b{name}\b|(\\\r?\n|.)*\b{name}\b)"
    for holder in [context.module, *(_star_importers(context) if starred else ())]:
        for module, package, other in _parsed(context, name, sign):
            if line := _line_that_takes(other.tree, package, holder, name, starred):
                raise Drift(
                    f"{name} to be needed only inside functions",
                    f"{module} takes it from this module, on its line {line}: {brief(other.line(line))}",
                    line=alias.lineno,
                    fix=f"patch {module} first, so that it imports {name} by itself",
                )


def _parsed(context: Context, word: str, sign: str) -> Iterator[tuple[str, str, Source]]:
    """Only the modules in which the regular expression `sign` is found: a name such as `torch` is in them all."""
    for module, package, data in context.neighbours([word]):
        if not re.search(sign.encode(), data):
            continue
        with contextlib.suppress(Drift):  # a module that doesn't parse imports nothing
            source = read_source(data)
            if source.tree.body:
                yield module, package, source


def _star_importers(context: Context) -> list[str]:
    """The modules that pass this one's names on, as a package's __init__ often does."""
    edges = [
        (imported_from(statement, package), module)
        for module, package, source in _parsed(context, "import *", "")
        for statement in own_statements(source.tree)
        if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"
    ]
    reached = [context.module]
    for holder in reached:
        reached += [module for origin, module in edges if origin == holder and module not in reached]
    return reached[1:]


def _line_that_takes(tree: ast.Module, package: str, module: str, name: str, starred: bool) -> int | None:
    nodes = list(ast.walk(tree))
    own_names = {bound_name(node) for node in nodes if isinstance(node, ast.alias)}
    spelt = any(name in (getattr(node, "id", None), getattr(node, "value", None)) for node in nodes)
    handles = set()
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            origin = imported_from(node, package)
            for alias in node.names:
                by_star = alias.name == "*" and starred and spelt and name not in own_names
                if origin == module and (alias.name == name or by_star):
                    return node.lineno
                if f"{origin}.{alias.name}" == module:
                    handles.add(bound_name(alias))
        elif isinstance(node, ast.Import):
            handles |= {alias.asname or module for alias in node.names if alias.name == module}
    reads = (node for node in nodes if isinstance(node, ast.Attribute) and node.attr == name)
    return next((node.lineno for node in reads if dotted_name(node.value) in handles | {module}), None)
