"""Finds the names that upstream has changed: the old one has gone, and the new one has its definition and its uses."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from imagepatch.code.align.outline import Statement
from imagepatch.code.align.sequences import ALIKE
from imagepatch.code.align.syntax_keys import head_nodes, key_of, words_of
from imagepatch.code.merge.counterparts import Counterparts
from imagepatch.code.merge.package_versions import Upstream
from imagepatch.code.syntax.extra_nodes import Clause
from imagepatch.code.syntax.parameters import parameters_in
from imagepatch.code.syntax.scopes import bound_name
from imagepatch.code.syntax.text import Edit
from imagepatch.code.syntax.walk import Definition, dotted_name, last_part

_OWN = "self."
_WORD = re.compile(r"\w+")
_REACH = (-2, -1, 1, 2)  # the words around a use by which it is known again


class Mention(NamedTuple):
    """A name is spelt `x`. An attribute is `self.x` if it is the class's own, and else `.x`."""

    spelling: str
    statement: Statement
    node: Any
    defines: bool


def mentions_in(statement: Statement) -> Iterator[Mention]:
    """In its head."""
    prefix = _OWN if statement.scope.is_class else ""
    for node in head_nodes(statement.node):
        defines = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(node, ast.Name):
            yield Mention(prefix + node.id if defines else node.id, statement, node, defines)
        elif isinstance(node, ast.Attribute):
            owner = _OWN if dotted_name(node.value) in ("self", "cls") else "."
            yield Mention(owner + node.attr, statement, node, defines and owner == _OWN)
        elif isinstance(node, Definition):
            yield Mention(prefix + node.name, statement, node, defines=True)
        elif isinstance(node, ast.arg):
            yield Mention(node.arg, statement, node, defines=True)
        elif isinstance(node, ast.alias):
            yield Mention(bound_name(node), statement, node, defines=True)
        elif isinstance(node, Clause) and node.name:
            yield Mention(node.name, statement, node, defines=True)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            yield from (Mention(name, statement, node, defines=False) for name in node.names)


class _Names:
    """The mentions in one scope, at any depth. They are looked for name by name, since most names don't matter."""

    def __init__(self, scope: Statement) -> None:
        self.scope, self._code = scope, scope.text.source.text
        self.counts = Counter(_WORD.findall(self._code, scope.start, scope.end))
        self._found: dict[str, list[Mention]] = {}
        self._heads: dict[Statement, dict[str, list[Mention]]] = {}

    def __getitem__(self, spelling: str) -> list[Mention]:
        name = last_part(spelling)
        if name not in self._found:
            self._found[name] = list(self._search(name))
        return [each for each in self._found[name] if each.spelling == spelling and each.node is not self.scope.node]

    def has(self, spelling: str) -> bool:
        """It stops at the first mention."""
        found = self._search(last_part(spelling))
        return any(each.spelling == spelling and each.node is not self.scope.node for each in found)

    def _search(self, name: str) -> Iterator[Mention]:
        todo = [self.scope] if self.counts[name] else []
        while todo:
            statement = todo.pop()
            if name in self._code[statement.start : statement.code_end]:
                yield from self._in_head(statement).get(name, ())
            todo += [each for each in reversed(statement.children) if name in self._code[each.start : each.end]]

    def _in_head(self, statement: Statement) -> dict[str, list[Mention]]:
        if statement not in self._heads:
            self._heads[statement] = {}
            for mention in mentions_in(statement):
                self._heads[statement].setdefault(last_part(mention.spelling), []).append(mention)
        return self._heads[statement]

    def lacking_in(self, other: "_Names", among: Iterable[str] | None = None) -> list[str]:
        """The scope's own names that the other version of it doesn't have."""
        prefixes = [_OWN] if self.scope.is_class else [""]
        if not self.scope.parent:
            prefixes.append(".")
        rarer = [name for name in (self.counts if among is None else among) if other.counts[name] < self.counts[name]]
        spellings = (
            prefix + name for name in rarer for prefix in prefixes if prefix != "." or f".{name}" in self._code
        )
        return [each for each in spellings if not other.has(each) and self[each] and _is_own(self.scope, self[each])]


def _is_own(scope: Statement, mentions: list[Mention]) -> bool:
    """Whether the name is one of this scope."""
    return "." in mentions[0].spelling or any(each.defines and _owner(each) is scope for each in mentions)


def _owner(mention: Mention) -> Statement:
    return mention.statement.own_scope if isinstance(mention.node, ast.arg) else mention.statement.scope


class Renames:
    def __init__(self, counterparts: Counterparts, upstream: Upstream) -> None:
        self._counterparts, self._upstream = counterparts, upstream

    def in_scope(self, base: Statement, ours: Statement, wanted: Collection[str]) -> dict[str, str]:
        """The new spelling of some of a scope's own names. `wanted` are the bare names that matter."""
        theirs = self._counterparts.of(base)
        if not theirs:
            return {}
        before, now = _Names(base), _Names(theirs)
        in_question = before.lacking_in(now, among=sorted(wanted))
        if not in_question:
            return {}
        gone, new, patched = before.lacking_in(now), now.lacking_in(before), _Names(ours)
        evidence = _Evidence({last_part(name) for name in (*gone, *new)}, self._counterparts)
        found = {}
        for old in in_question:
            heirs = [name for name in new if evidence.shows(before[old], now[name], patched[old])]
            if len(heirs) != 1 or (patched[old] and patched[heirs[0]]):
                continue
            has_rival = any(evidence.shows(before[other], now[heirs[0]], []) for other in gone if other != old)
            if not has_rival and self._package_agrees(before[old], last_part(heirs[0])):
                found[old] = heirs[0]
        return found

    def _package_agrees(self, mentions: list[Mention], new: str) -> bool:
        """Other files may hold the definition, or the only uses."""
        old, path = last_part(mentions[0].spelling), mentions[0].statement.text.path
        definitions = [each for each in mentions if each.defines]
        is_imported = any(isinstance(each.node, ast.alias) for each in definitions)
        if definitions and not is_imported:
            has_body = isinstance(definitions[0].node, Definition)
            return has_body or len(definitions) < len(mentions) or self._is_used_elsewhere(path, old, new)
        word = re.escape(old.encode())
        defining = re.compile(rb"(?:def|class) %b\b|^\s*(?:self\.)?%b *(?::.*)?=[^=]" % (word, word), re.MULTILINE)
        others = [each for each in self._upstream.old.near(path) if old.encode() in self._upstream.old.data(each)]
        homes = [each for each in others if defining.search(self._upstream.old.data(each))]
        # What comes from another library has only its import to show for a definition.
        return any(self._is_redefined(home, old, new) for home in homes) if homes else is_imported

    def _is_used_elsewhere(self, path: str, old: str, new: str) -> bool:
        upstream, word = self._upstream, re.compile(rb"\b%b\b" % re.escape(old.encode()))
        users = [each for each in upstream.old.near(path) if each != path and word.search(upstream.old.data(each))]
        return bool(users) and all(new.encode() in upstream.new.data(each) for each in users)

    def _is_redefined(self, path: str, old: str, new: str) -> bool:
        base = self._upstream.before(path)
        theirs = self._upstream.home_of_file(base)
        if not theirs:
            return False
        before, now = _Names(base.top), _Names(theirs.top)
        evidence = _Evidence({old, new}, Counterparts(theirs, self._upstream))
        return any(
            not now[prefix + old] and evidence.shows(before[prefix + old], now[prefix + new], [])
            for prefix in ("", _OWN)
            if before[prefix + old] and now[prefix + new] and not before[prefix + new]
        )


class _Evidence(NamedTuple):
    masked: set[str]  # the names that have come or gone; one statement may hold several
    counterparts: Counterparts

    def shows(self, old: list[Mention], new: list[Mention], patched: list[Mention]) -> bool:
        """The patch may have changed the definition, and upstream may have taken that."""
        if old[0].spelling.rpartition(".")[:2] != new[0].spelling.rpartition(".")[:2]:
            return False
        before, now, ours = (next((each for each in version if each.defines), None) for version in (old, new, patched))
        if before and now and isinstance(before.node, Definition):
            is_defined = self.counterparts.of(before.statement) is now.statement
        else:
            is_defined = self._definition(now) in (self._definition(before), self._definition(ours or before))
        if not is_defined:
            return False
        uses = self._uses(old)
        return (uses & self._uses(new)).total() >= ALIKE * uses.total()

    def _definition(self, mention: Mention | None) -> Hashable:
        if not mention:
            return None
        statement = mention.statement
        if isinstance(mention.node, ast.alias):
            return (ast.alias, getattr(statement.node, "module", mention.node.name))
        if isinstance(mention.node, ast.arg) and statement.is_function:
            defaults = {parameter.node: parameter.default for parameter in parameters_in(statement.node)}
            return (ast.arg, key_of(defaults.get(mention.node)))
        return tuple(self._masked(statement.key))

    def _uses(self, mentions: list[Mention]) -> Counter[Hashable]:
        name = last_part(mentions[0].spelling)
        surroundings: Counter[Hashable] = Counter()
        for statement in dict.fromkeys(each.statement for each in mentions if not each.defines):
            words = ["", *words_of(statement.key), ""]
            masked = self._masked(words)
            places = [index for index, word in enumerate(words) if word == name]
            for index in places:
                surroundings.update((step, masked[index + step]) for step in _REACH if 0 <= index + step < len(words))
        return surroundings

    def _masked(self, words: Iterable[Hashable]) -> list[Hashable]:
        return ["?" if word in self.masked else word for word in words]


def renaming_edits(scope: Statement, renames: dict[str, str]) -> set[Edit] | None:
    """None if one of the names can't be found in the text, as in some f-strings before Python 3.12."""
    source, edits = scope.text.source, set()
    for old, new in renames.items():
        name = re.compile(rf"\b{re.escape(last_part(old))}\b")
        for _, statement, node, _ in _Names(scope)[old]:
            start, end = source.offset(node.lineno, node.col_offset), min(source.end(node), statement.code_end)
            found = list(name.finditer(source.text, start, end))
            if not found:
                return None
            is_at_end = isinstance(node, ast.Attribute | ast.alias | Clause)
            edits.add(Edit(*found[-1 if is_at_end else 0].span(), last_part(new)))
    return edits
