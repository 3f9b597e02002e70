"""Which modules of a package may refer to a name, by their text. It costs a tenth of a parse, and errs towards yes."""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from imagepatch.code.environments.modules import Module
from imagepatch.code.syntax.imports import imported_from
from imagepatch.code.syntax.text import with_plain_newlines
from imagepatch.code.syntax.walk import first_part, last_part

# One that starts with plain text is many times as quick, so what stands before `import` is matched apart.
_IMPORT = re.compile(r"import(?<!\wimport)\b[ \t]*(\((?:[\w\s,]|#.*)*\)|[\w \t.,*]*)")
_BEFORE_IMPORT = re.compile(r"(?:.*[;:])?[ \t\f]*(?:from\b[ \t]*([. ]*)([\w.]*)[ \t]*)?")
_COMMENT = re.compile(r"#.*")
_ATTRIBUTE_OR_STRING = re.compile(r"""[.'":](?:(?<=\.)\s+)?(\w+)""")


class TextImport(NamedTuple):
    name: str  # the full one
    bound: str  # what it binds, which is `a` for `import a.b`
    alias: str  # the name that it binds it to


class PackageText:
    def __init__(self, contents: Mapping[Module, bytes]) -> None:
        self._names = {module.name for module in contents}
        self._importers: dict[str, set[Module]] = defaultdict(set)  # by what they get, such as `a.b` or `a.*`
        self._bound_as: dict[str, list[str]] = defaultdict(list)  # the full names that imports give to a module
        self._spellers: dict[str, list[Module]] = defaultdict(list)
        self._spelling = functools.cache(lambda word: frozenset(self._spellers.get(word, ())))
        self._names_of = functools.cache(self._find_names_of)
        for module, data in contents.items():
            self._scan(module, data)

    def _scan(self, module: Module, data: bytes) -> None:
        for each in imports_in(data, module.package):
            self._importers[each.bound].add(module)
            self._bound_as[each.bound].append(f"{module.name}.{each.alias}")
        if module.folders:  # a package gets its submodules without naming them
            self._importers[f"{module.name}.*"].add(module)
        for word in set(_ATTRIBUTE_OR_STRING.findall(_text_of(data))):
            self._spellers[word].append(module)

    def takers(self, holder: str, name: str) -> Iterator[tuple[Module, str]]:
        """Those that may get a top-level name of the holder by imports, each with the full name that it goes by."""
        for module_name in self._names_of(holder):
            full_name = f"{module_name}.{name}"
            modules = self._importing(full_name)
            if "." in module_name:  # it may be handed on whole; nearly every module has the top package at hand
                modules |= self._importing(module_name)
            yield from ((module, full_name) for module in _in_order(modules))

    def _find_names_of(self, holder: str) -> list[str]:
        """Its own, and those under which others take it from a module that has imported it."""
        names = [holder]
        for name in names:
            parent, _, last = name.rpartition(".")
            starred = [f"{module.name}.{last}" for module in self.starring(parent)]
            for other in dict.fromkeys([*self._bound_as.get(name, ()), *starred]):
                if other not in names and self._importing(other):
                    names.append(other)
        return names

    def _importing(self, name: str) -> set[Module]:
        """Those that import the dotted name, or a module on the way to it and then spell the rest."""
        parts = name.split(".")
        found: set[Module] = set()
        for length in range(1, len(parts) + 1):
            start, rest = parts[:length], parts[length:]
            for imported in (".".join(start), ".".join([*start[:-1], "*"])):
                modules = self._importers.get(imported, set())
                found |= modules.intersection(*map(self._spelling, reversed(rest)))
        return found

    def lists(self, module: Module, name: str) -> bool:
        """Whether one of its imports has just this full name."""
        return module in self._importers.get(name, ())

    def starring(self, holder: str) -> list[Module]:
        return _in_order(self._importers.get(f"{holder}.*", ()))

    def taking_anything_from(self, holder: str) -> list[Module]:
        """Apart from its submodules."""
        found = self._importing(holder)
        for name, modules in self._importers.items():
            if name.rpartition(".")[0] == holder and name not in self._names:
                found |= modules
        return _in_order(found)

    def spelling_both(self, first: str, second: str) -> list[Module]:
        """As attributes, or in strings."""
        return _in_order(self._spelling(first) & self._spelling(second))


def _in_order(modules: Iterable[Module]) -> list[Module]:
    """So that a limit on effort is reached at the same place in every run."""
    return sorted(modules, key=lambda module: module.name)


def imports_by_name(data: bytes) -> bool:
    return b"import_module" in data or b"__import__" in data or b"sys.modules" in data


def names_in_a_string(data: bytes, module: str) -> bool:
    """With a dot, as in `".mod"` or `"pkg.mod:make"`."""
    return bool(re.search(rb"\.%b(?:[.:]\w+)?['\"]" % re.escape(last_part(module).encode()), data))


def imports_in(data: bytes, package: str) -> Iterator[TextImport]:
    """In every scope. There may be too many, as from a string."""
    text = _text_of(data).replace("\\\n", " ")
    for match in _IMPORT.finditer(text):
        before = _BEFORE_IMPORT.fullmatch(text, text.rfind("\n", 0, match.start()) + 1, match.start())
        if not before:  # such as a docstring's `>>> import x`
            continue
        dots, origin = before.groups("")
        items = [item.split() for item in _COMMENT.sub("", match[1]).strip("()").split(",")]
        for name, *renaming in filter(None, items):
            if dots or origin:
                name = f"{imported_from(ast.ImportFrom(origin, [], dots.count('.')), package)}.{name}"
            bound = name if dots or origin or renaming else first_part(name)
            yield TextImport(name, bound, renaming[-1] if renaming else last_part(bound))


def _text_of(data: bytes) -> str:
    return with_plain_newlines(data.decode("utf-8-sig", errors="replace"))
