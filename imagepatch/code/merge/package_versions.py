"""Two versions of a package, and where a file or a definition of the old one is in the new."""

import copy
import posixpath
import re
import stat
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.align.pairing import clear_best, heir_of
from imagepatch.code.align.sequences import ALIKE, NEARLY_SAME, likeness
from imagepatch.code.align.syntax_keys import Key, block_shingles, words_of
from imagepatch.core.trees.tree import Tree

_FEWEST_WORDS = 12  # a shorter body is too like others to be known under another name, in another scope
_CLUES = 8  # names of a definition that another file must have most of, to be worth parsing
_WORD = re.compile(r"\w+")


class Release:
    """The files under one import root. Call `refresh` for each that may have changed."""

    def __init__(self, tree: Tree | None = None, root: str = "") -> None:
        self._tree, self.root = tree, root
        self.homes: dict[object, tuple[str, str] | None] = {}  # searches that read the whole package: path and name
        self._texts: dict[str, Text | None] = {}
        self._overrides: Mapping[str, Text] = {}
        self._listings: dict[tuple[str, str], list[str]] = {}

    def with_texts(self, texts: Mapping[str, Text]) -> "Release":
        """The same release, but for some files."""
        other = copy.copy(self)
        other._overrides = {**self._overrides, **texts}
        return other

    def text(self, path: str) -> Text | None:
        if path in self._overrides or not self._tree:
            return self._overrides.get(path)
        if path not in self._texts:
            whole = posixpath.join(self.root, path)
            self._texts[path] = Text.of(path, self._tree.read(whole)) if self._tree.is_file(whole) else None
        return self._texts[path]

    def data(self, path: str) -> bytes:
        text = self.text(path)
        return text.data if text else b""

    def refresh(self, path: str) -> None:
        known = self._texts.pop(path, None)
        if known and (now := self.text(path)) and now.data == known.data:
            self._texts[path] = known  # with all that has been worked out about it

    def near(self, path: str) -> list[str]:
        """The files of the same kind, in the same package."""
        if not self._tree:
            return list(self._overrides)
        kind = (path.partition("/")[0] if "/" in path else "", posixpath.splitext(path)[1])
        if kind not in self._listings:
            self._listings[kind] = list(self._files(self._tree, *kind))
        return self._listings[kind]

    def _files(self, tree: Tree, folder: str, suffix: str) -> Iterator[str]:
        for name in sorted(tree.names(posixpath.join(self.root, folder))):
            path = posixpath.join(folder, name)
            if posixpath.splitext(name)[1] == suffix and tree.is_file(posixpath.join(self.root, path)):
                yield path
            elif folder and stat.S_ISDIR(tree.entry_mode(posixpath.join(self.root, path))):
                yield from self._files(tree, path, suffix)


class Upstream(NamedTuple):
    old: Release
    new: Release

    @classmethod
    def of_one_file(cls, base: Text, theirs: Text) -> "Upstream":
        return cls(Release().with_texts({base.path: base}), Release().with_texts({base.path: theirs}))

    def with_texts(self, texts: Mapping[str, Text]) -> "Upstream":
        """With these in the place of the new version's files."""
        return self._replace(new=self.new.with_texts(texts))

    def text(self, path: str) -> Text:
        """A file of the new version, which is empty if there is none."""
        return self.new.text(path) or Text(path, b"")

    def before(self, path: str) -> Text:
        return self.old.text(path) or Text(path, b"")

    def changed_near(self, path: str) -> list[Text]:
        """The package's files that the new version has added or changed."""
        return [self.text(each) for each in self.new.near(path) if self.new.data(each) != self.old.data(each)]

    def home_of_file(self, base: Text) -> Text | None:
        namesake = self.new.text(base.path)
        if namesake and (namesake.data == base.data or _has_kept_most(namesake, base)):
            return namesake
        question = (base.path, base.data)
        if question not in self.new.homes:
            home = self._search_file(base)
            self.new.homes[question] = (home.path, "") if home else None
        found = self.new.homes[question]
        return self.new.text(found[0]) if found else namesake

    def _search_file(self, base: Text) -> Text | None:
        scores = {}
        for text in self.changed_near(base.path):
            if not self.old.text(text.path):
                is_namesake = posixpath.basename(text.path) == posixpath.basename(base.path)
                for_its_name = NEARLY_SAME - ALIKE if is_namesake else 0
                scores[text] = likeness(_names_in(base), _names_in(text)) + for_its_name
        return clear_best(scores, NEARLY_SAME)

    def home_of_definition(self, definition: Statement, scope: Statement | None) -> Statement | None:
        """For one that is no longer in `scope`, which is the new version of its own, if there is one."""
        question = (
            definition.text.path,
            definition.qualified_name,
            definition.whole_key,
            scope and scope.qualified_name,
        )
        if question not in self.new.homes:
            home = self._search_definition(definition, scope)
            self.new.homes[question] = (home.text.path, home.qualified_name) if home else None
        found = self.new.homes[question]
        return self.text(found[0]).top.named(found[1]) if found else None

    def _search_definition(self, definition: Statement, scope: Statement | None) -> Statement | None:
        body = block_shingles(definition.node)
        candidates = {}
        for other in self._new_definitions(definition, scope):
            is_twin_in_scope = other.scope is scope and block_shingles(other.node) == body
            if other.name == definition.name or body.total() >= _FEWEST_WORDS or is_twin_in_scope:
                candidates[other.node] = other
        best = candidates.get(heir_of(definition.node, candidates))
        return None if not best or _has_likelier_origin(best, definition, scope) else best

    def _new_definitions(self, like: Statement, scope: Statement | None) -> Iterator[Statement]:
        """Those that the old version didn't have in their place, in files that have gained some of its words."""
        clues = _longest_names(like.whole_key)
        texts = [scope.text] if scope else []
        for text in self.changed_near(like.text.path):
            if _has_most(text, clues) and any(self._gains(text, word) for word in (like.name, *clues)):
                texts.append(text)
        for text in dict.fromkeys(texts):
            before = like.text if scope and text is scope.text else self.before(text.path)
            for statement in text.top.beneath(into_definitions=True):
                if statement.name and not before.top.named(statement.qualified_name):
                    yield statement

    def _gains(self, text: Text, word: str) -> bool:
        return text.data.count(word.encode()) > self.old.data(text.path).count(word.encode())

    def files_gaining(self, statement: Statement) -> Iterator[Text]:
        """The files of its package that have a statement's head more often than they had."""
        clues = [word.encode() for word in _longest_names(statement.key)]
        for text in self.changed_near(statement.text.path):
            if clues and all(clue in text.data for clue in clues):
                before = self.before(text.path)
                if count_in(text.top, statement) > count_in(before.top, statement):
                    yield text


def count_in(owner: Statement, statement: Statement) -> int:
    """How often a statement's head stands anywhere beneath another."""
    kind = type(statement.node)
    return sum(type(each.node) is kind and each.key == statement.key for each in owner.and_beneath())


def _names_in(text: Text) -> Counter[str]:
    """Unlike its lines, these stay when a file is formatted anew."""
    return Counter(set(_WORD.findall(text.source.text)))


def _has_kept_most(namesake: Text, base: Text) -> bool:
    """If not, what has kept the file's name may only forward to the code's new place."""
    names = _names_in(base)
    return (names & _names_in(namesake)).total() >= ALIKE * names.total()


def _longest_names(key: Key) -> list[str]:
    names = {word for word in words_of(key) if isinstance(word, str) and word.isidentifier()}
    return sorted(names, key=lambda name: (-len(name), name))[:_CLUES]


def _has_most(text: Text, names: list[str]) -> bool:
    return sum(name.encode() in text.data for name in names) >= ALIKE * len(names)


def _has_likelier_origin(found: Statement, definition: Statement, scope: Statement | None) -> bool:
    """Of two twins, upstream may have removed ours and renamed the other."""
    if found.name == definition.name:
        return False
    siblings = definition.scope.definitions
    gone = [each[-1].node for name, each in siblings.items() if not (scope and name in scope.definitions)]
    return heir_of(found.node, {*gone, definition.node}) is not definition.node
