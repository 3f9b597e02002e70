"""Reads the import hooks that editable installs leave in site-packages, without running them."""

import ast
import posixpath
import re
from collections.abc import Iterator

from imagepatch.fs.tree import Tree
from imagepatch.source.text import parse
from imagepatch.source.walk import last_name


def finder_mappings(tree: Tree, site: str, pth_line: str) -> Iterator[tuple[str, str]]:
    """Module names with their paths, which carry neither `.py` nor `__init__.py`."""
    hook = re.match(r"import\s+(\w+)", pth_line)
    text = tree.text(f"{site}/{hook[1]}.py") if hook else ""
    if "editable" not in text.lower():
        return
    try:
        statements = parse(text).body
    except SyntaxError:
        return
    for statement in statements:
        for name, path in _mapping_in(statement).items():
            if isinstance(name, str) and isinstance(path, str):
                yield name, posixpath.join(site, path.removesuffix(".py").removesuffix("/__init__"))


def _mapping_in(statement: ast.stmt) -> dict[object, object]:
    value = getattr(statement, "value", None)
    targets = [*getattr(statement, "targets", ()), getattr(statement, "target", None)]
    try:
        if isinstance(value, ast.Dict) and any(getattr(target, "id", "") == "MAPPING" for target in targets):
            return dict(ast.literal_eval(value))  # setuptools
        if isinstance(value, ast.Call) and last_name(value) == "map_module":
            return {ast.literal_eval(value.args[0]): ast.literal_eval(value.args[1])}  # hatchling, pdm
        if isinstance(value, ast.Call) and last_name(value) == "install" and value.args:
            return dict(ast.literal_eval(value.args[0]))  # scikit-build-core
    except (ValueError, TypeError, IndexError):
        pass
    return {}
