"""Reads the finder of a meson-python editable install, without running it. It follows mesonpy/_editable.py."""

import ast
import json
import posixpath
from collections.abc import Iterator

from imagepatch.core.trees.tree import Tree

_IN_SITE = ("{py_purelib}", "{py_platlib}")


def meson_install_plan(tree: Tree, finder: str) -> dict[str, str]:
    """For each file or folder that would be installed, its path from site-packages, and where it really is."""
    build = _build_folder(tree.text(finder))
    if not build:
        return {}
    try:
        return dict(_in_site(json.loads(tree.text(f"{build}/meson-info/intro-install_plan.json"))))
    except (ValueError, RecursionError, AttributeError, KeyError, TypeError):  # then Python can't import it either
        return {}


def _in_site(plan: dict[str, dict[str, dict[str, str]]]) -> Iterator[tuple[str, str]]:
    for section in plan.values():
        for source, target in section.items():
            top, _, rest = target["destination"].partition("/")
            if top in _IN_SITE:
                yield posixpath.normpath(rest), posixpath.normpath(source)


def _build_folder(finder: str) -> str | None:
    """Each release passes it right after the set of top-level modules."""
    if "MesonpyMetaFinder" not in finder:
        return None
    try:
        code = ast.parse(finder)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    for node in ast.walk(code):
        match node:
            case ast.Call(args=[ast.Set(), ast.Constant(str(folder)), *_]):
                return folder
            case ast.Call(args=[_, ast.Set(), ast.Constant(str(folder)), *_]):
                return folder
    return None
