"""Searches for a chain of import-time imports that leads to a goal's module."""

import functools
import re
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.environments.modules import Module
from imagepatch.code.import_time.candidates import Suspects
from imagepatch.code.import_time.effort import Effort, UnlimitedEffort
from imagepatch.code.import_time.flow import Chance
from imagepatch.code.import_time.run import Event, ImportTime
from imagepatch.code.import_time.text_scan import imports_by_name, imports_in
from imagepatch.code.index.code import Code
from imagepatch.code.index.index import Index
from imagepatch.code.syntax.imports import is_within
from imagepatch.code.syntax.walk import first_part, last_part
from imagepatch.spec.model import NotImported

_TOP_LEVEL_IMPORT = re.compile(rb"^(?:import|from) +([\w.]+)", re.MULTILINE)


class Link(NamedTuple):
    importer: str
    imported: str
    description: str
    is_sure: bool = True


class ImportSearch:
    """`wanted` names the modules to start from. The public fields say what the search could not look into."""

    def __init__(self, goal: NotImported, index: Index, wanted: Sequence[str]) -> None:
        self._goal = goal
        self._index = index
        self._modules = index.modules
        self._wanted = wanted
        self._word = last_part(goal.module)
        self._packages = {first_part(name) for name in wanted}
        self._is_installed = functools.cache(lambda name: index.modules.find(name) is not None)
        self._import_time = ImportTime(self._index)
        self._effort = Effort()
        self._reached_by: dict[str, Link | None] = {}
        self._doubtful: deque[Link] = deque()
        self._passed_over: list[Module] = []
        self.unparsed: set[str] = set()
        self.compiled: set[str] = set()
        self.computed: set[str] = set()
        self.given_up_at = ""  # the first place with calls that were not followed to their end

    def chain(self, starts: list[Module]) -> list[Link]:
        """A chain of sure links if there is one, or else one with a doubtful link, or else nothing."""
        self._reached_by = {module.name: None for module in starts}
        todo: deque[Module] = deque()
        for start in self._worth_reading(starts):
            if last := self._expand(start, todo):
                return self._ending_in(last)
        while todo or self._doubtful:
            if todo and self._starts_hold_every_importer:
                todo.clear()
                continue
            last = self._expand(todo.popleft(), todo) if todo else self._take(self._doubtful.popleft(), todo)
            if last:
                return self._ending_in(last)
        given_up_at = self.given_up_at  # the starts that are left can lead there by no name that they spell
        if last := self._link_by_computed_name():
            return self._ending_in(last)
        self.given_up_at = given_up_at
        self.unparsed.update(self._import_time.unread)
        if self.given_up_at and not self._is_spelt_in([*self._packages, *self._other_packages()]):
            self.given_up_at = ""  # no call could have led to it
        return []

    def _worth_reading(self, starts: list[Module]) -> Iterator[Module]:
        """Those that spell the module's name come first, since they most often settle it."""
        contents = {module: self._modules.source_bytes(module) for module in starts}
        holders = [module for module, data in contents.items() if self._word.encode() in data]
        yield from holders
        rest = dict.fromkeys(starts)
        for holder in holders:
            del rest[holder]
        if not self._starts_hold_every_importer:
            yield from rest
            return
        # The last importer of any chain is then a start itself. Parsing all of them would take seconds.
        suspects = Suspects(self._index, contents, self._effort)
        for holder in holders:
            for module in suspects.of_imports(holder, self._word):
                if module in rest:
                    del rest[module]
                    yield module
            self._note_effort(holder.name)
        self._passed_over = list(rest)

    def _link_by_computed_name(self) -> Link | None:
        """Reads the other starts that import by name, while effort is left. The report says which names are unknown."""
        for module in self._passed_over:
            is_worth_it = not self._effort.is_used_up and imports_by_name(self._modules.source_bytes(module))
            if module.source and not is_worth_it:
                continue
            for link in self._links(module):
                if is_within(link.imported, self._goal.module):
                    return link
        return None

    @functools.cached_property
    def _starts_hold_every_importer(self) -> bool:
        are_whole_packages = set(self._wanted) == {f"{package}.**" for package in self._packages}
        if not are_whole_packages or _is_standard(self._goal.module):
            return False
        return not self._is_spelt_in(self._other_packages())

    def _other_packages(self) -> list[str]:
        """Those that are followed, apart from the starts' own and the goal's."""
        names = self._goal.within or filter(self._is_followed, self._modules.top_level_names())
        others = [name for name in names if first_part(name) not in self._packages]
        return [name for name in others if not is_within(name, self._goal.module)]

    def _is_spelt_in(self, packages: list[str]) -> bool:
        word = self._word.encode()
        return any(word in data for package in packages for _, data in self._index.contents(package))

    def _note_effort(self, place: str) -> None:
        if self._effort.is_used_up:
            self.given_up_at = self.given_up_at or place

    def _expand(self, module: Module, todo: deque[Module]) -> Link | None:
        """Returns the link to the goal's module, if this module has one."""
        for link in self._links(module):
            if not link.is_sure:
                self._doubtful.append(link)
            elif self._take(link, todo):
                return link
        return None

    def _take(self, link: Link, todo: deque[Module]) -> Link | None:
        if is_within(link.imported, self._goal.module):
            return link
        name = link.imported
        while name:
            if name not in self._reached_by:
                self._reached_by[name] = link
                if self._is_followed(name) and (found := self._modules.find(name)):
                    todo.append(found)
            name = name.rpartition(".")[0]
        return None

    def _ending_in(self, last: Link) -> list[Link]:
        chain = [last]
        while link := self._reached_by[chain[0].importer]:
            description = link.description.removesuffix(link.imported) + chain[0].importer
            chain.insert(0, link._replace(description=description))
        return chain

    def _is_followed(self, name: str) -> bool:
        if self._goal.within:
            return any(is_within(name, package) for package in self._goal.within)
        # The standard library imports only itself.
        return not _is_standard(name) or _is_standard(self._goal.module)

    def _follows_calls_into(self, name: str) -> bool:
        if _is_standard(name) or not self._is_followed(name):
            return False
        return self._is_installed(first_part(name))

    def _links(self, module: Module) -> Iterator[Link]:
        if parent := module.name.rpartition(".")[0]:
            yield Link(module.name, parent, f"{module.name} is inside the package {parent}")
        if not module.source:
            if module.path and self._is_ours(module.name):
                self.compiled.add(module.name)
            return
        data = self._modules.source_bytes(module)
        if self.given_up_at and self._is_ours(module.name) and not self._may_import_anything_new(module, data):
            return
        code = self._index.parsed(module, data)
        if isinstance(code, Code):
            yield from self._links_in(code)
            return
        self.unparsed.add(module.name)
        for match in _TOP_LEVEL_IMPORT.finditer(data):
            place = self._place(module.source, data.count(b"\n", 0, match.start()) + 1)
            yield Link(module.name, match[1].decode(), f"{place} imports {match[1].decode()}")

    def _may_import_anything_new(self, module: Module, data: bytes) -> bool:
        """Once no calls are followed, the text is enough to spare most modules their parse."""
        if not self._effort.is_used_up:
            return True
        for each in imports_in(data, module.package):
            if is_within(each.name, self._goal.module) or each.alias == "*":
                return True
            names = (each.name, each.name.rpartition(".")[0])
            if any(name not in self._reached_by and self._leads_on(name) for name in names):
                return True
        return False

    def _leads_on(self, name: str) -> bool:
        return bool(name) and self._is_followed(name) and self._modules.find(name) is not None

    def _is_ours(self, name: str) -> bool:
        return first_part(name) in self._packages

    def _links_in(self, code: Code) -> Iterator[Link]:
        """Calls from one library into another are left out: they are many, and the user's code is not in them."""
        is_ours = self._is_ours(code.name)
        # A limit on other libraries would leave no goal with an answer wherever torch is imported.
        effort = self._effort if is_ours else UnlimitedEffort()
        for event in self._import_time.events(code, effort, lambda name: is_ours and self._follows_calls_into(name)):
            if not event.load:
                continue
            is_sure = event.chance is Chance.COUNTS
            if event.load.module is None and event.is_guess:
                self.given_up_at = self.given_up_at or f"{code.name}:{event.line}"
            elif event.load.module is None:
                self.computed.add(f"{code.name}:{event.line}")
            elif event.load.module not in self._reached_by or is_within(event.load.module, self._goal.module):
                yield Link(code.name, event.load.module, self._describe(code, event, event.load.module), is_sure)
        self._note_effort(code.name)

    def _describe(self, code: Code, event: Event, imported: str) -> str:
        verb = "imports" if event.chance is Chance.COUNTS else "may import"
        place = self._place(code.path, event.line)
        line = getattr(event.node, "lineno", event.line)
        if event.code is code and line == event.line:
            return f"{place} {verb} {imported}"
        return f"{place} runs {self._place(event.code.path, line)}, which {verb} {imported}"

    def _place(self, path: str, line: int) -> str:
        return f"{self._modules.tree.shown(path)}:{line}"


def _is_standard(name: str) -> bool:
    return first_part(name) in sys.stdlib_module_names
