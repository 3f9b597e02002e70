"""What each part of a module mentions, without its syntax tree.

A mention is a dotted name with each of its beginnings (`a`, `a.b`), an attribute (`.b`), a word in a string (`'b`), or
a dotted name that is used whole (`a.b!`), as when a module is handed on.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from imagepatch.code.import_time.flow import own_parts
from imagepatch.code.index.code import Code
from imagepatch.code.index.sites import targets_of
from imagepatch.code.syntax.imports import Import, aliases_in, bound_object, full_name, imported_from
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.walk import Definition, blocks_in, last_name, own_statements

_WORD = re.compile(r"\w+")
_PLAIN_DECORATORS = {"abstractmethod", "cached_property", "classmethod", "property", "setter", "staticmethod"}
_ANNOTATIONS = ("annotation", "returns")


class Part(NamedTuple):
    """A statement outside any function or class."""

    binds: frozenset[str]  # top-level names
    now: frozenset[str]  # the mentions in what an import runs
    later: frozenset[str] = frozenset()  # those in its functions


class Mentions:
    def __init__(self, code: Code) -> None:
        self.parts = list(_parts(code))
        self._origins = [("", code.name)]  # of each imported name; a star import has no name
        statements = [statement for block in blocks_in(code.tree) for statement in block]
        for statement, alias in aliases_in(statements):
            if isinstance(statement, ast.ImportFrom) and alias.name == "*":
                self._origins.append(("", imported_from(statement, code.package)))
            else:
                self._origins.append((bound_name(alias), bound_object(statement, alias, code.package)))

    def spellings(self, name: str) -> set[str]:
        """How this module can write a full dotted name, by its imports."""
        found = set()
        for bound, origin in self._origins:
            if name == origin or name.startswith(f"{origin}."):
                found.add((bound + name.removeprefix(origin)).lstrip("."))
        return found - {""}

    def taken_from(self, holder: str) -> set[str]:
        """The names that it imports from another module."""
        return {bound for bound, origin in self._origins if bound and origin.rpartition(".")[0] == holder}


def of_name(name: str) -> set[str]:
    """The mentions that may give the thing with this dotted name."""
    parts = name.split(".")
    return {name, *(".".join(parts[:length]) + "!" for length in range(1, len(parts)))}


def _parts(code: Code) -> Iterator[Part]:
    for statement in own_statements(code.tree):
        if code.is_script_only(statement) or isinstance(statement, Import):
            continue
        if isinstance(statement, Definition):
            body = _Walk(code, [statement])
            yield Part(frozenset([statement.name, *body.globals]), _run_now(code, statement), body.mentions)
        else:
            walk = _Walk(code, own_parts(statement, with_annotations=True))
            yield Part(frozenset([*walk.stored, *_changed_by(statement)]), walk.mentions)


def _run_now(code: Code, definition: Definition) -> frozenset[str]:
    """A decorator or a base class may call what it gets, so then the definition's own name counts too."""
    mentions = _Walk(code, own_parts(definition, with_annotations=False)).mentions
    mentions |= _Walk(code, _calls_in_annotations(definition)).mentions
    if definition.decorator_list or getattr(definition, "bases", None) or getattr(definition, "keywords", None):
        mentions |= {definition.name}
    if isinstance(definition, ast.ClassDef):
        for member in own_statements(definition):
            if isinstance(member, Definition):
                mentions |= _run_now(code, member) - {member.name}
                if not _PLAIN_DECORATORS.issuperset(map(last_name, member.decorator_list)):
                    mentions |= {definition.name}
            else:
                mentions |= _Walk(code, [member]).mentions
    return mentions


def _calls_in_annotations(definition: Definition) -> list[ast.AST]:
    signature = own_parts(definition, with_annotations=True)
    return [node for part in signature for node in ast.walk(part) if isinstance(node, ast.Call)]


def _changed_by(statement: ast.stmt) -> set[str]:
    nodes = [node for target in targets_of(statement) for node in ast.walk(target)]
    return {node.id for node in nodes if isinstance(node, ast.Name)}


class _Walk:
    """An annotation gives the code nothing to call, so only the calls in one count."""

    def __init__(self, code: Code, nodes: Iterable[ast.AST]) -> None:
        self.stored: set[str] = set()
        self.globals: set[str] = set()
        self._package = code.package
        self._found: set[str] = set()
        self._todo: list[Any] = list(nodes)
        while self._todo:
            self._visit(self._todo.pop())
        self.mentions = frozenset(self._found)

    def _visit(self, node: Any) -> None:
        kind = type(node)
        if kind is ast.Name or kind is ast.Attribute:
            self._chain(node)
        elif kind is ast.Constant:
            if type(node.value) is str and " " not in node.value:
                self._found.update(f"'{word}" for word in _WORD.findall(node.value))
        elif kind is ast.Global:
            self.globals.update(node.names)
        elif kind is ast.Import or kind is ast.ImportFrom:
            for alias in node.names:
                self._found.update(f"'{word}" for word in full_name(node, alias, self._package).split("."))
                self._found.add(bound_name(alias))  # the import alone may run a module's `__getattr__`
        elif isinstance(node, ast.AST):
            if isinstance(node, ast.Call) and last_name(node) == "getattr":
                self._found.update(f".{each.value!s}" for each in node.args[1:2] if isinstance(each, ast.Constant))
            for field in node._fields:
                child = getattr(node, field, None)
                if type(child) is list:
                    self._todo += child
                elif child and field in _ANNOTATIONS:
                    self._todo += [inner for inner in ast.walk(child) if isinstance(inner, ast.Call)]
                elif child:
                    self._todo.append(child)

    def _chain(self, node: ast.expr) -> None:
        attributes = []
        while isinstance(node, ast.Attribute):
            attributes.append(f".{node.attr}")
            node = node.value
        self._found.update(attributes)
        if not isinstance(node, ast.Name):
            self._todo.append(node)
        elif isinstance(node.ctx, ast.Store):
            self.stored.add(node.id)
        else:
            name = node.id
            for attribute in reversed(attributes):
                self._found.add(name)
                name += attribute
            self._found.update((name, f"{name}!"))
