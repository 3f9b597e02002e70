"""Where both sides add at one place and any order would work: the order that the file itself keeps."""

import ast
import itertools
import sys
from collections.abc import Callable, Sequence

from imagepatch.code.align.outline import Statement
from imagepatch.code.syntax.walk import first_part

_FEWEST_SORTED = 4  # fewer items are often in some order by chance


def _by_kind(name: str) -> str:
    """As isort and ruff have names: constants, then classes, then the rest."""
    if name.isupper():
        return f"0 {name.lower()}"
    if name[:1].isupper():
        return f"1 {name.lower()}"
    return f"2 {name.lower()}"


_ORDERS: Sequence[Callable[[str], str]] = (_by_kind, str.lower, str)


def sorts_ahead(one: str, other: str, versions: Sequence[Sequence[str]]) -> bool | None:
    """By an order that each version of a list is in. None if they show none."""
    if max(map(len, versions)) < _FEWEST_SORTED:
        return None
    for order in _ORDERS:
        if all(list(names) == sorted(names, key=order) for names in versions):
            return order(one) < order(other)
    return None


def import_sorts_ahead(one: Statement, other: Statement) -> bool:
    """As isort has them: by where the module is from, and then with or without `import a` ahead of `from b`."""
    mixes_forms = any(_mixes_forms(each) for each in (one, other))
    return _import_order(one, mixes_forms=mixes_forms) < _import_order(other, mixes_forms=mixes_forms)


def _import_order(statement: Statement, *, mixes_forms: bool) -> tuple[int, bool, str, str]:
    node = statement.node
    is_later_form = isinstance(node, ast.ImportFrom) and not mixes_forms
    return _section(statement), is_later_form, _module(node).lower(), _by_kind(node.names[0].name)


def _mixes_forms(statement: Statement) -> bool:
    """Whether its block has `from a` directly above `import b`, in one section."""
    imports = [each for each in statement.parent.children if each.is_import] if statement.parent else []
    return any(
        isinstance(above.node, ast.ImportFrom) and isinstance(below.node, ast.Import)
        for above, below in itertools.pairwise(imports)
        if _section(above) == _section(below)
    )


def _section(statement: Statement) -> int:
    package = first_part(_module(statement.node))
    if package == "__future__":
        return 0
    if package in sys.stdlib_module_names:
        return 1
    if not package:  # a relative import
        return 4
    return 3 if package == statement.text.path.partition("/")[0] else 2


def _module(node: ast.Import | ast.ImportFrom) -> str:
    return node.names[0].name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
