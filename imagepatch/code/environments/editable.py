"""Reads the import hooks that editable installs leave in site-packages, without running them.

PEP 660, in "What to put in the wheel", leaves their form to each build backend.
"""

import ast
import posixpath
from dataclasses import dataclass, field

from imagepatch.core.trees.tree import Tree
from imagepatch.node.meson_editable import meson_install_plan


@dataclass
class Finders:
    """What all the hooks of an environment do. The fields are those of `Environment`."""

    mapped: dict[str, str] = field(default_factory=dict)  # the paths carry neither `.py` nor `__init__.py`
    ahead_of_roots: set[str] = field(default_factory=set)
    closed: set[str] = field(default_factory=set)

    def read(self, tree: Tree, site: str, module: str) -> None:
        """Adds the hook in a module that Python imports as it starts."""
        path = f"{site}/{module}.py"
        if plan := meson_install_plan(tree, path):
            self._add_meson(tree, plan)
            return
        text = tree.text(path)
        for name, source in _mappings(text).items():
            if isinstance(name, str) and isinstance(source, str):
                self._add(name, posixpath.join(site, source), is_ahead="sys.meta_path.insert(" in text)

    def _add(self, name: str, source: str, *, is_ahead: bool) -> None:
        """A finder that puts itself first also beats those before it."""
        stem = source.removesuffix(".py").removesuffix("/__init__")
        if is_ahead:
            self.mapped[name] = stem
            self.ahead_of_roots.add(name)
        else:
            self.mapped.setdefault(name, stem)

    def _add_meson(self, tree: Tree, plan: dict[str, str]) -> None:
        """Its finder serves what meson.build lists, and nothing that merely lies beside it."""
        folders = {installed: source for installed, source in plan.items() if tree.is_dir(source)}
        entries = {}
        for installed, source in folders.items():
            for name in sorted(tree.names(source) - {"__pycache__"}):
                entries[posixpath.normpath(f"{installed}/{name}")] = f"{source}/{name}"
        for installed, source in {**entries, **plan}.items():
            if installed == "." or not (installed.endswith((".py", ".so")) or tree.is_dir(source)):
                continue
            if installed in folders and f"{installed}/__init__.py" in plan:
                continue  # that file stands for the package
            name = _without_suffix(installed).removesuffix("/__init__").replace("/", ".")
            self._add(name, source if tree.is_dir(source) else _without_suffix(source), is_ahead=True)
            if installed in plan and installed.endswith("/__init__.py") and posixpath.dirname(installed) not in folders:
                self.closed.add(name)


def _without_suffix(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, name.partition(".")[0])


def _mappings(text: str) -> dict[object, object]:
    if "editable" not in text.lower():
        return {}
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    mappings = {}
    for statement in statements:
        mappings.update(_mapping_in(statement))
        if isinstance(statement, ast.FunctionDef):  # the entry point of a .start file
            for inner in statement.body:
                mappings.update(_mapping_in(inner))
    return mappings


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
