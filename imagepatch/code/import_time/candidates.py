"""Narrows a package down to the modules whose import could run some code, so that the rest is never parsed.

It goes by words alone. A top-level name is a carrier if its statement spells another carrier. A module is a suspect
if it spells one outside its functions.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from imagepatch.code.environments.modules import Module
from imagepatch.code.import_time.effort import Effort
from imagepatch.code.import_time.flow import own_parts
from imagepatch.code.import_time.text_scan import Glance, words_in
from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.index.sites import targets_of
from imagepatch.code.syntax.imports import STAR_IMPORT, Import, is_within
from imagepatch.code.syntax.scopes import bound_name, parameters_of
from imagepatch.code.syntax.walk import Definition, Function, last_part, own_statements

_WORD = re.compile(r"\w+")
_HOOK = "__getattr__"
_RELATIVE = "."  # the word for the package in `from . import name`
_STAR = "*"  # the word for any star import


class _Piece(NamedTuple):
    """One statement outside any function or class."""

    binds: frozenset[str]
    now: frozenset[str]  # the words in what it runs by itself
    later: frozenset[str]  # those in its functions, or those that it imports
    is_star: bool = False


class Suspects:
    """`contents` has the modules to choose from."""

    def __init__(self, index: Index, contents: Mapping[Module, bytes], effort: Effort) -> None:
        self._index = index
        self._effort = effort
        self._contents = contents
        self._pieces: dict[Module, list[_Piece]] = {}
        self._carriers: dict[Module, set[str]] = defaultdict(set)  # the words that matter in each module
        self._found: set[Module] = set()
        self._mentioners: dict[str, list[Module]] = {}
        self._aliases: dict[str, set[str]] = {}
        self._glances: dict[Module, Glance] = {}

    def of_words(self, holder: Module, words: Iterable[str]) -> Iterator[Module]:
        """The modules that may run the holder's code that spells one of the words. The nearest come first.

        None is given twice, and no more are given once the effort is used up.
        """
        todo = {holder: set(words)}
        while todo and not self._effort.is_used_up:
            module = next(iter(todo))
            was_found = module in self._found
            passed_on = self._spread(module, todo.pop(module))
            if module in self._found and not was_found:
                yield module
            if passed_on:
                for other, taken in self._takers(module, passed_on):
                    todo.setdefault(other, set()).update(taken)

    def _spread(self, module: Module, words: set[str]) -> set[str]:
        """Returns the module's names that have become carriers."""
        known = self._carriers[module]
        fresh = words - known
        if not fresh:
            return set()
        pieces = self._pieces_of(module)
        passed_on = set(fresh) if any(piece.is_star for piece in pieces) else set()
        while fresh:
            known |= fresh
            bound: set[str] = set()
            for piece in pieces:
                runs_one = not fresh.isdisjoint(piece.now)
                if runs_one:
                    self._found.add(module)
                if runs_one or not fresh.isdisjoint(piece.later):
                    bound |= piece.binds
            passed_on |= bound
            fresh = bound - known
        return passed_on

    def _takers(self, holder: Module, names: set[str]) -> Iterator[tuple[Module, set[str]]]:
        """Other modules that may get these names from the holder, with the words that matter there."""
        spellings = self._spellings(holder)
        others = [module for word in sorted(spellings) for module in self._mentioning(word)]
        if holder.folders:
            others += [module for module in self._contents if is_within(module.name, holder.name)]
        wanted = [name.encode() for name in names - {_STAR, _RELATIVE, "__all__"}]  # which nearly every module has
        for module in dict.fromkeys(others):
            if self._effort.is_used_up:
                return
            data = self._contents[module]
            if _HOOK not in names and not STAR_IMPORT.search(data) and not any(name in data for name in wanted):
                continue
            taken = self._taken(module, holder, names, spellings)
            if module != holder and taken - self._carriers[module]:
                yield module, taken

    def _taken(self, module: Module, holder: Module, names: set[str], spellings: set[str]) -> set[str]:
        glance = self._glance(module)
        listed = glance.imports.get(holder.name, set())
        # A package's own submodules, and what a star import brings, need no import by name.
        handles = glance.words if module.folders or _STAR in glance.handles else glance.handles
        has_the_module = not spellings.isdisjoint(handles)
        if not listed and not has_the_module:
            return set()
        taken = names & listed
        if _STAR in listed:
            taken |= names
        if has_the_module:
            taken |= names & glance.words
        taken -= {"__all__", _HOOK}  # each module has its own
        if _HOOK in names:
            taken |= {_RELATIVE, *spellings}
        if _STAR in listed and "__all__" in names:  # which may list a submodule
            taken.add(_STAR)
        return taken

    def _spellings(self, holder: Module) -> set[str]:
        """Its last name, and the other names that modules give to it."""
        name = last_part(holder.name)
        if name not in self._aliases:
            renaming = re.compile(rb"%s[ \t]+as[ \t]+(\w+)(?=[ \t]*(?:[,;)#\\\r\n]|$))" % re.escape(name.encode()))
            found = [alias for module in self._mentioning(name) for alias in renaming.findall(self._contents[module])]
            self._aliases[name] = {alias.decode() for alias in found}
        return {name, *self._aliases[name]}

    def _mentioning(self, word: str) -> list[Module]:
        if word not in self._mentioners:
            spelt = word.encode()
            self._mentioners[word] = [module for module, data in self._contents.items() if spelt in data]
        return self._mentioners[word]

    def _glance(self, module: Module) -> Glance:
        if module not in self._glances:
            self._effort.spend(len(self._contents[module]) // 2)
            self._glances[module] = Glance(self._contents[module], module.package)
        return self._glances[module]

    def _pieces_of(self, module: Module) -> list[_Piece]:
        if module not in self._pieces:
            self._effort.spend(len(self._contents[module]) * 2)
            code = self._index.parsed(module, self._contents[module])
            self._pieces[module] = list(_pieces(code)) if isinstance(code, Code) else []
            if not isinstance(code, Code):
                self._found.add(module)
        return self._pieces[module]


def _pieces(code: Code) -> Iterator[_Piece]:
    for statement in own_statements(code.tree):
        if code.is_script_only(statement):
            continue
        if isinstance(statement, Import):
            origin = []
            if isinstance(statement, ast.ImportFrom):
                origin = _WORD.findall(statement.module or "") or [_RELATIVE]
            for alias in statement.names:
                is_star = alias.name == _STAR
                now = [*origin, _STAR] if is_star else origin
                yield _Piece(frozenset([bound_name(alias)]), frozenset(now), frozenset([alias.name]), is_star)
        elif isinstance(statement, Definition):
            binds = {statement.name, *_declared_global(code, statement)}
            yield _Piece(frozenset(binds), _run_now(code, statement), _run_later(code, statement))
        else:
            words = _words(code, own_parts(statement, with_annotations=True))
            yield _Piece(_changed_by(statement), words, frozenset())


def _words(code: Code, nodes: Iterable[ast.AST]) -> frozenset[str]:
    words: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.withitem):
            node = node.context_expr
        if hasattr(node, "lineno"):
            words.update(words_in(code.source.segment(node)))
    return frozenset(words)


def _run_now(code: Code, definition: Definition) -> frozenset[str]:
    """A decorator or a base class may call what it gets, so then the definition's own name counts too."""
    parts = own_parts(definition, with_annotations=False)
    words = _words(code, parts)
    if definition.decorator_list or getattr(definition, "bases", None) or getattr(definition, "keywords", None):
        words |= {definition.name}
    if isinstance(definition, ast.ClassDef):
        for member in own_statements(definition):
            if isinstance(member, Definition):
                words |= _run_now(code, member) - {member.name}
            else:
                words |= _words(code, own_parts(member, with_annotations=False))
    return words


def _run_later(code: Code, definition: Definition) -> frozenset[str]:
    """A word that stands only in annotations gives the code nothing to call."""
    words = Counter(words_in(code.source.segment(definition)))
    members = own_statements(definition) if isinstance(definition, ast.ClassDef) else [definition]
    for member in members:
        annotations = [getattr(member, "annotation", None), getattr(member, "returns", None)]
        if isinstance(member, Function):
            annotations += [parameter.annotation for parameter in parameters_of(member.args)]
        for annotation in annotations:
            text = code.source.segment(annotation) if annotation else ""
            if "(" not in text:
                words.subtract(words_in(text))
    return frozenset(+words)


def _declared_global(code: Code, definition: Definition) -> list[str]:
    lines = re.findall(r"(?m)(?:^|[;:])[ \t]*global ([\w, ]+)", code.source.segment(definition))
    return _WORD.findall(" ".join(lines))


def _changed_by(statement: ast.stmt) -> frozenset[str]:
    targets: list[ast.expr | None] = [*targets_of(statement), getattr(statement, "target", None)]
    targets += [item.optional_vars for item in getattr(statement, "items", ())]
    nodes = [node for target in targets if target for node in ast.walk(target)]
    return frozenset(node.id for node in nodes if isinstance(node, ast.Name))
