"""Reads the import hooks that editable installs leave in site-packages, without running them."""

import ast
import posixpath
import re
from collections.abc import Iterator

from imagepatch.fs.tree import Tree


def finder_mappings(tree: Tree, site: str, pth_line: str) -> Iterator[tuple[str, str]]:
    """Module names with their paths, which carry neither `.py` nor `__init__.py`."""
    hook = re.match(r"import\s+(\w+)", pth_line)
    if not hook:
        return
    text = tree.text(f"{site}/{hook[1]}.py")
    if "editable" not in text.lower():
        return
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for statement in statements:
        for name, path in _mapping_in(statement).items():
            if isinstance(name, str) and isinstance(path, str):
                stem = path.removesuffix(".py").removesuffix("/__init__")
                yield name, posixpath.join(site, stem)


def _mapping_in(statement: ast.stmt) -> dict[object, object]:
    value = getattr(statement, "value", None)
    try:
        if isinstance(value, ast.Dict) and _assigns_to(statement, "MAPPING"):  # setuptools
            return dict(ast.literal_eval(value))
        if isinstance(value, ast.Call) and _calls(value, "map_module"):  # hatchling, pdm
            name, path = value.args[:2]
            return {ast.literal_eval(name): ast.literal_eval(path)}
        if isinstance(value, ast.Call) and _calls(value, "install") and value.args:  # scikit-build-core
            return dict(ast.literal_eval(value.args[0]))
    except (ValueError, TypeError):  # other arguments than these tools write
        pass
    return {}


def _calls(call: ast.Call, name: str) -> bool:
    return ast.unparse(call.func).rpartition(".")[2] == name


def _assigns_to(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.Assign):
        targets = statement.targets
    elif isinstance(statement, ast.AnnAssign | ast.AugAssign):
        targets = [statement.target]
    else:
        return False
    return any(isinstance(target, ast.Name) and target.id == name for target in targets)
