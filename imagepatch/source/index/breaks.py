"""Compares a package before and after some edits, and finds what its modules now need in vain."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from imagepatch.pyenv.modules import Module, Modules
from imagepatch.source.imports import is_within
from imagepatch.source.index.circles import circular_needs
from imagepatch.source.index.code import Code
from imagepatch.source.index.importers import names_module, possible_users
from imagepatch.source.index.index import Index
from imagepatch.source.index.needs import Need, needs_of
from imagepatch.source.index.outline import Outline, outline_of
from imagepatch.source.index.supply import Answer, Supply
from imagepatch.source.walk import first_part, last_part

_WORD = re.compile(rb"[A-Za-z_]\w*")
_DOTTED = re.compile(rb"\b[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+")


class Break(NamedTuple):
    user: Code
    need: Need
    removed_in: str | None  # the edited file that had it; None if the need is new
    is_sure: bool  # if not, code that we can't follow may supply it
    is_circular: bool = False  # it is there, but not yet


class Comparison:
    """`edited` has the paths of the edited Python files. Those in `patched` count as users, in any package."""

    def __init__(self, before: Modules, after: Modules, edited: Sequence[str], patched: Set[str]) -> None:
        self._before, self._after = Supply(Index(before)), Supply(Index(after))
        self._edited = [Module(after.name_of(path), path) for path in edited]
        self._patched = [Module(after.name_of(path), path) for path in sorted(patched)]
        self._packages = {first_part(module.name) for module in (*self._edited, *self._patched)}
        self._contents: dict[str, dict[Module, bytes]] = {}

    def breaks(self) -> Iterator[Break]:
        for module in self._edited:
            yield from self._after_removals(module)
        for module in self._edited:
            yield from self._in_new_code(module)

    def _after_removals(self, edited: Module) -> Iterator[Break]:
        users: dict[Module, set[str]] = defaultdict(set)
        if names := self._lost_names(edited.name):
            for user in possible_users(self._files_around(edited.name), edited.name, names):
                users[user] |= names
        for module in self._lost_modules(edited.name):
            word = last_part(module)
            for user in self._users_of_module(module):
                users[user].add(word)
        for user, words in users.items():
            is_foreign = first_part(user.name) != first_part(edited.name)
            for code, need, answer in self._unmet(user, words, everywhere=is_foreign):
                if not self._is_caused_by(edited, need, names) or self._is_handed_on(need, answer):
                    continue
                in_bare_folder = not need.name and not self._has_code_above(need.module)
                yield Break(code, need, removed_in=edited.path, is_sure=answer == "no" or in_bare_folder)

    def _is_caused_by(self, edited: Module, need: Need, lost_names: Set[str]) -> bool:
        if self._before.meets(need) != "yes":
            return False
        for module in (need.module, need.full_name):
            if module in self._lost_modules(module):
                return is_within(edited.name, module)
        had_its_own = need.name in _outline(self._before, need.module).names
        return need.name in lost_names and (need.module == edited.name or not had_its_own)

    def _has_code_above(self, module: str) -> bool:
        top = self._after.index.modules.find(first_part(module))
        return bool(top and top.path)

    def _is_handed_on(self, need: Need, answer: Answer) -> bool:
        """A `__getattr__` that stands in for a name spells it out."""
        code = self._after.index.module(need.module)
        if answer == "no" or not isinstance(code, Code):
            return False
        return f'"{need.name}"' in code.source.text or f"'{need.name}'" in code.source.text

    def _lost_names(self, module: str) -> set[str]:
        before, after = _outline(self._before, module), _outline(self._after, module)
        if before.names <= after.names and before.stars <= after.stars and _same_exports(before, after):
            return set()
        lost = self._before.names(module) - self._after.names(module)
        return lost | (self._before.names(module, exported=True) - self._after.names(module, exported=True))

    def _lost_modules(self, module: str) -> Iterator[str]:
        """The module, and each package that went with its last file."""
        while module and self._before.index.modules.find(module) and not self._after.index.modules.find(module):
            yield module
            module = module.rpartition(".")[0]

    def _users_of_module(self, module: str) -> list[Module]:
        parent, _, stem = module.rpartition(".")
        files = self._files_around(module)
        by_path = [user for user, data in files.items() if names_module(data, module)]
        return by_path + possible_users(files, parent, {stem}) if parent else by_path

    def _files_around(self, module: str) -> Mapping[Module, bytes]:
        package = first_part(module)
        if package not in self._contents:
            files = dict(self._after.index.contents(package))
            known = {user.path for user in files}
            for user in (*self._edited, *self._patched):
                if user.path not in known and (data := _read(self._after, user.path)):
                    files[user] = data
            self._contents[package] = files
        return self._contents[package]

    def _in_new_code(self, edited: Module) -> Iterator[Break]:
        words = self._new_words(edited)
        if not words:
            return
        for code, need, answer in self._unmet(edited, words, everywhere=False):
            if answer == "no" and not self._was_unmet(edited, need) and not self._may_come_from_outside(need):
                yield Break(code, need, removed_in=None, is_sure=True)
        for code, need in self._circles(self._after, edited, words):
            if all(old.full_name != need.full_name for _, old in self._circles(self._before, edited, words)):
                yield Break(code, need, removed_in=None, is_sure=True, is_circular=True)

    def _circles(self, supply: Supply, user: Module, words: Set[str]) -> list[tuple[Code, Need]]:
        code = supply.index.parsed(user, _read(supply, user.path))
        if not isinstance(code, Code):
            return []
        return [(code, need) for need in circular_needs(supply.index, code, words)]

    def _new_words(self, edited: Module) -> set[str]:
        """The names in the new imports from our packages, and what new lines read from the modules they give."""
        old_data, new_data = _read(self._before, edited.path), _read(self._after, edited.path)
        before, after = outline_of(old_data), outline_of(new_data)
        ours = {item for item in after.imports if first_part(item.module) in ("", *self._packages)}
        words = set((after.listed or set()) - (before.listed or set()))
        for imported in ours - before.imports:
            words.add(imported.name or last_part(imported.module))
            if imported.name == "*":
                words |= imported.words
        bound = {imported.bound for imported in ours}
        for line in set(new_data.splitlines()) - set(old_data.splitlines()):
            if after.stars and after.stars <= ours:  # the file's own proof takes any name to come by a star
                words.update(word.decode() for word in _WORD.findall(line))
            for dotted in _DOTTED.findall(line):
                head, *attributes = dotted.decode().split(".")
                if head in bound or (head in self._packages and b"import" in line):
                    words.update(attributes)
        return words

    def _unmet(self, user: Module, words: Set[str], *, everywhere: bool) -> Iterator[tuple[Code, Need, Answer]]:
        for code, need in self._needs(self._after, user, words, everywhere=everywhere):
            answer = self._after.meets(need)
            if answer != "yes":
                yield code, need, answer

    def _needs(self, supply: Supply, user: Module, words: Set[str], *, everywhere: bool) -> Iterator[tuple[Code, Need]]:
        code = supply.index.parsed(user, _read(supply, user.path))
        if not isinstance(code, Code):
            return
        for need in needs_of(code, supply.index.resolver(code, everywhere=everywhere), words):
            if first_part(need.module) in self._packages:
                yield code, need

    def _was_unmet(self, user: Module, need: Need) -> bool:
        """Whether the fault is an old one, of this file or of one that may have been renamed to it."""
        if self._before.meets(need) == "yes":
            return False
        gone = [module for module in self._edited if not _read(self._after, module.path)]
        for earlier in (user, *gone):
            for _, old in self._needs(self._before, earlier, {need.word}, everywhere=False):
                if old.full_name == need.full_name:
                    return True
        return False

    def _may_come_from_outside(self, need: Need) -> bool:
        """Another module may assign the name. A private module that others import too is one that a build makes."""
        word = re.escape(need.word.encode())
        signs = [rb"\b%b\.%b\s*=[^=]" % (re.escape(last_part(need.module).encode()), word)]
        module = need.full_name if self._after.index.modules.find(need.module) else need.module
        if last_part(module).startswith("_"):
            signs.append(rb"(?:import|from) %b\b" % re.escape(module.encode()))
        sign = re.compile(b"|".join(signs))
        edited = {module.path for module in self._edited}
        for user, data in self._files_around(need.module).items():
            found = sign.search(data)
            if found and (user.path not in edited or b"=" in found.group()):
                return True
        return False


def _same_exports(before: Outline, after: Outline) -> bool:
    """Whether `__all__` lets through all that it did."""
    if before.listed is None or after.listed is None:
        return before.listed == after.listed
    return before.listed <= after.listed


def _outline(supply: Supply, module: str) -> Outline:
    found = supply.index.modules.find(module)
    return outline_of(_read(supply, found.source if found else None))


def _read(supply: Supply, path: str | None) -> bytes:
    tree = supply.index.modules.tree
    return tree.read(path) if path and tree.is_file(path) else b""
