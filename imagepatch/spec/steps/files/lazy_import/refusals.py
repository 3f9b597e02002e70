"""The uses of an import that would break if it moved into functions."""

import ast
from typing import Any

from imagepatch.code.syntax.scopes import Names, Use, bound_name
from imagepatch.code.syntax.text import Source, brief
from imagepatch.code.syntax.walk import last_name, own_statements
from imagepatch.core.drift import Drift

_COMPILERS = "jit njit script vectorize guvectorize".split()
_FIX = "change that first, with a `replace` step ahead of this one"


def refuse(source: Source, name: str, node: Any, reason: str, fix: str = _FIX) -> Drift:
    found = f"{reason}: {brief(source.line(node.lineno))}"
    return Drift(f"{name} to be needed only inside functions", found, line=node.lineno, fix=fix, code="import-needed")


def check_bindings(source: Source, names: Names, alias: ast.alias, moving: set[ast.alias]) -> None:
    name = bound_name(alias)
    plain = {a for s in own_statements(source.tree) if isinstance(s, ast.Import) for a in s.names if not a.asname}
    for binding in names.module.bindings[name]:
        # `import a` and `import a.b` bind the same object.
        if binding.node not in moving and not binding.typing_only and not {alias, binding.node} <= plain:
            raise refuse(source, name, binding.node, f"{name} is bound again")


def check_not_compiled(source: Source, use: Use) -> None:
    for scope in use.scope.outward():
        for decorator in getattr(scope.node, "decorator_list", ()):
            if last_name(decorator) in _COMPILERS:
                reason = f"{brief(source.segment(decorator))} compiles the function that uses it"
                raise refuse(source, use.node.id, use.node, reason)
