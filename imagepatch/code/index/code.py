"""One module as the index knows it."""

import ast
from functools import cached_property
from typing import Any, Literal, NamedTuple

from imagepatch.code.environments.modules import Module
from imagepatch.code.index.sites import Site, sites_in
from imagepatch.code.syntax.imports import package_of
from imagepatch.code.syntax.text import Source, decoded_source
from imagepatch.code.syntax.walk import Region, dotted_name, last_line, own_statements
from imagepatch.core.drift import Drift


class Unread(NamedTuple):
    """A module with no code to look at."""

    name: str
    reason: Literal["missing", "namespace", "compiled", "unparseable", "not read"]
    detail: str = ""


class Code:
    """A module's source, with the places that bind each name."""

    def __init__(self, name: str, path: str, source: Source) -> None:
        self.name = name
        self.path = path
        self.source = source
        self.tree = source.tree
        self.package = package_of(name, path)
        self.lookups: dict[ast.Name, Any] = {}  # what `sites_of_name` has found
        self._sites: dict[Region, dict[str, list[Site]]] = {}

    def sites(self, scope: Region) -> dict[str, list[Site]]:
        """For each name of the module, class or function, what binds or deletes it. Star imports are under `*`."""
        if scope not in self._sites:
            self._sites[scope] = sites_in(scope, self.source)
        return self._sites[scope]

    @property
    def globals(self) -> dict[str, list[Site]]:
        return self.sites(self.tree)

    @cached_property
    def listed(self) -> frozenset[str] | None:
        """The names in `__all__`. None if there is none, or if it is computed."""
        if "__all__" not in self.globals:
            return None
        names: set[str] = set()
        for statement in own_statements(self.tree):
            for value in _added_to_all(statement):
                if not isinstance(value, ast.Constant) or not isinstance(value.value, str):
                    return None
                names.add(value.value)
        if any(isinstance(site.node, ast.alias) for site in self.globals["__all__"]):
            return None
        return frozenset(names)

    def is_script_only(self, node: ast.stmt | ast.expr) -> bool:
        """Whether it stands under `if __name__ == "__main__"`, so that an import never runs it."""
        return any(node.lineno in lines for lines in self._script_lines)

    @cached_property
    def _script_lines(self) -> list[range]:
        tests = [statement for statement in self.tree.body if isinstance(statement, ast.If)]
        guards = [
            test for test in tests if self.source.segment(test.test).replace("'", '"') == '__name__ == "__main__"'
        ]
        return [range(guard.lineno, last_line(guard.body[-1]) + 1) for guard in guards]

    def exports(self, name: str) -> bool:
        """Whether a star import takes the name, if the module has it."""
        if self.listed is not None:
            return name in self.listed
        return "__all__" in self.globals or not name.startswith("_")


def _added_to_all(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.Assign) and "__all__" in map(dotted_name, statement.targets):
        return _elements(statement.value)
    if isinstance(statement, ast.AugAssign | ast.AnnAssign) and dotted_name(statement.target) == "__all__":
        return _elements(statement.value) if statement.value else []
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        call = statement.value
        if dotted_name(call.func) == "__all__.append":
            return call.args
        if dotted_name(call.func) == "__all__.extend" and call.args:
            return _elements(call.args[0])
        if dotted_name(call.func) == "__all__.remove":
            return [call]
    return []


def _elements(value: ast.expr) -> list[ast.expr]:
    return value.elts if isinstance(value, ast.List | ast.Tuple) else [value]


def parse_module(module: Module, data: bytes) -> Code | Unread:
    try:
        # Past the cache, which must keep the files that are being edited.
        return Code(module.name, module.path or "", decoded_source(data))
    except Drift as drift:
        return Unread(module.name, "unparseable", drift.found)
