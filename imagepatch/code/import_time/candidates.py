"""Narrows a package down to the modules whose import could run some code, so that the rest is never parsed.

It goes backwards from that code, by what the modules mention. A name is a carrier if its statement mentions another
carrier. A module is a suspect if it mentions one outside its functions.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from imagepatch.code.environments.modules import Module
from imagepatch.code.import_time.effort import Effort
from imagepatch.code.import_time.mentions import Mentions, Part, of_name
from imagepatch.code.import_time.text_scan import PackageText, imports_by_name, names_in_a_string
from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.syntax.walk import last_part


class Suspects:
    """`contents` has the modules to choose from. None is given twice, and none once the effort is used up."""

    def __init__(self, index: Index, contents: Mapping[Module, bytes], effort: Effort) -> None:
        self._index = index
        self._effort = effort
        self._contents = contents
        self._mentions: dict[Module, Mentions | None] = {}
        self._carriers: dict[Module, set[str]] = defaultdict(set)  # the mentions that matter in each module
        self._todo: dict[Module, _News] = {}
        self._found: set[Module] = set()

    def of_names(self, holder: Module, names: Iterable[str]) -> Iterator[Module]:
        """The modules that may run the holder's code that uses one of its names. The nearest come first."""
        self._tell(holder).names.update(f"{holder.name}.{name}" for name in names)
        return self._search()

    def of_imports(self, holder: Module, word: str) -> Iterator[Module]:
        """The same, for its code that may import a module with this last name."""
        self._tell(holder).mentions.add(f"'{word}")
        return self._search()

    def _search(self) -> Iterator[Module]:
        while self._todo and not self._effort.is_used_up:
            module = next(iter(self._todo))
            was_found = module in self._found
            self._take_in(module, self._todo.pop(module))
            if module in self._found and not was_found:
                yield module

    def _tell(self, module: Module) -> "_News":
        return self._todo.setdefault(module, _News())

    def _take_in(self, module: Module, news: "_News") -> None:
        mentions = self._mentions_of(module)
        if not mentions or news.runs_on_import:
            self._found.add(module)
        if not mentions:
            return
        names: set[str] = set()
        for name in news.names:
            names |= mentions.spellings(name)
        for holder in news.hooks:
            names |= mentions.spellings(holder) | mentions.taken_from(holder)
        self._spread(module, mentions.parts, names, news.mentions)

    def _spread(self, module: Module, parts: list[Part], names: set[str], loose: set[str]) -> None:
        known = self._carriers[module]
        while names - known or loose - known:
            fresh = set(loose)
            for name in sorted(names - known):
                fresh |= of_name(name)
                self._pass_on(module, name)
            fresh -= known
            known |= fresh
            names, loose = set(), set()
            self._effort.spend(len(parts))
            for part in parts:
                runs_one = not fresh.isdisjoint(part.now)
                if runs_one:
                    self._found.add(module)
                if runs_one or not fresh.isdisjoint(part.later):
                    names |= part.binds

    def _pass_on(self, holder: Module, name: str) -> None:
        if name == "__all__":  # which may list a submodule
            for module in self._text.starring(holder.name):
                self._tell(module).runs_on_import = True
        elif name == "__getattr__":
            for module in self._text.taking_anything_from(holder.name):
                self._tell(module).hooks.add(holder.name)
                self._tell(module).runs_on_import = True
        elif "." not in name:
            self._pass_on_name(holder, name)

    def _pass_on_name(self, holder: Module, name: str) -> None:
        for module, full_name in self._text.takers(holder.name, name):
            self._tell(module).names.add(full_name)
        for module in self._text.spelling_both(last_part(holder.name), name):
            if module == holder or self._text.lists(module, f"{holder.name}.{name}"):  # as a lazy package does
                continue
            if names_in_a_string(self._contents[module], holder.name):
                self._tell(module).mentions.update([f".{name}", f"'{name}"])
            elif imports_by_name(self._contents[module]):
                # A registry of bare words would tie every model of a package to its core.
                self._tell(module).mentions.add(f".{name}")
                self._tell(module).runs_on_import = True

    @cached_property
    def _text(self) -> PackageText:
        self._effort.spend(sum(map(len, self._contents.values())) // 16)
        return PackageText(self._contents)

    def _mentions_of(self, module: Module) -> Mentions | None:
        """None for a module that can't be parsed."""
        if module not in self._mentions:
            self._effort.spend(len(self._contents[module]) * 3 // 2)
            code = self._index.parsed(module, self._contents[module])
            self._mentions[module] = Mentions(code) if isinstance(code, Code) else None
        return self._mentions[module]


class _News:
    """The carriers that a module has yet to be searched for."""

    def __init__(self) -> None:
        self.names: set[str] = set()  # full, dotted ones
        self.mentions: set[str] = set()
        self.hooks: set[str] = set()  # modules with a `__getattr__` that is a carrier
        self.runs_on_import = False
