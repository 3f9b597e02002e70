"""Loads a file and all that it needs, as the loader would, without running anything."""

import posixpath
from functools import cached_property
from typing import NamedTuple

from imagepatch.loader.elf import Elf
from imagepatch.loader.search import Copy, Places, Search


class Need(NamedTuple):
    copy: Copy | None
    needed_by: str
    places: Places  # where it was looked for, ahead of the cache


class MissingVersion(NamedTuple):
    version: str
    library: str  # the copy that won, and lacks it
    required_by: str
    name: str


class _Object(NamedTuple):
    path: str
    elf: Elf
    origin: str
    rpaths: Places  # its own, and those of what loaded it


class Graph:
    """`program` is the executable that opens the file, whose RPATH applies too."""

    def __init__(self, search: Search, path: str, program: str | None = None) -> None:
        self.search = search
        self.top = search.read(path, "it was named")
        self.needs: dict[str, Need] = {}
        self._by_name: dict[str, Copy] = {}
        self._objects: list[_Object] = []
        self._files: dict[str, Copy] = {}
        if self.top.elf:
            self._load(self.top.elf, program)

    def _load(self, elf: Elf, program: str | None) -> None:
        search, tree = self.search, self.search.tree
        host = search.read(program, "").elf if program else None
        inherited = self._rpath(host, posixpath.dirname(tree.real(program))) if host and program else ()
        # For an executable, $ORIGIN is where the file really is; for a library, where the link to it is.
        is_program = elf.interpreter and not elf.soname
        top = self._add(self.top, inherited, posixpath.dirname(tree.real(self.top.path)) if is_program else None)
        assert top
        self._library_path = search.path_places(top.origin, elf.kind)
        if (interpreter := search.interpreter(elf)) and tree.is_file(interpreter):
            self._add(search.read(interpreter, "the loader itself"), ())
        for name in search.preloads:
            need = self._find(name, top)
            if need.copy and need.copy.elf:  # the loader only warns of a preload that it can't use
                self._take(name, need._replace(copy=need.copy._replace(reason="a preload")), top)
        for requester in self._objects:  # breadth first; the list grows
            for name in requester.elf.needed:
                if name not in self.needs or not self.needs[name].copy:
                    self._take(name, self._find(name, requester), requester)

    def _rpath(self, elf: Elf, origin: str) -> Places:
        written = elf.rpath if elf.runpath is None else None
        return (
            tuple((self.search.expand(entry, origin, elf.kind), "RPATH") for entry in written.split(":"))
            if written
            else ()
        )

    def _add(self, copy: Copy, inherited: Places, origin: str | None = None) -> _Object | None:
        real = self.search.tree.real(copy.path)
        if not copy.elf or real in self._files:
            return None
        self._files[real] = copy
        origin = origin or posixpath.dirname(copy.path)
        self._objects.append(_Object(copy.path, copy.elf, origin, self._rpath(copy.elf, origin) + inherited))
        self._by_name.setdefault(copy.elf.soname or copy.path, copy)
        return self._objects[-1]

    def _find(self, name: str, requester: _Object) -> Need:
        if name in self._by_name:
            return Need(self._by_name[name], requester.path, ())
        elf, expand = requester.elf, self.search.expand
        places = requester.rpaths + self._library_path
        if elf.runpath is not None:
            own = tuple(
                (expand(entry, requester.origin, elf.kind), "RUNPATH")
                for entry in elf.runpath.split(":")
                if elf.runpath
            )
            places = self._library_path + own
        wanted = expand(name, requester.origin, elf.kind) if "$" in name else name
        return Need(
            self.search.find(wanted, places, elf.kind, defaults=not elf.no_default_libs), requester.path, places
        )

    def _take(self, name: str, need: Need, requester: _Object) -> None:
        # A name that one library can't find fails the load, even if a later one could.
        self.needs.setdefault(name, need)
        if need.copy:
            self._add(need.copy, requester.rpaths)
            self._by_name.setdefault(name, need.copy)

    def losers(self, name: str) -> list[Copy]:
        """The other copies that the loader could have found."""
        need, search = self.needs.get(name), self.search
        if not need or not need.copy or not self.top.elf:
            return []
        copies = search.find_all(name, need.places or self._library_path, self.top.elf.kind)
        return [copy for copy in copies if search.tree.real(copy.path) != search.tree.real(need.copy.path)]

    @cached_property
    def missing_versions(self) -> list[MissingVersion]:
        """A missing version never sends the loader on to the next copy. A library with no versions at all passes."""
        return [
            MissingVersion(version, copy.path, loaded.path, name)
            for loaded in self._objects
            for name, version in loaded.elf.version_needs
            if (copy := self._by_name.get(name)) and copy.elf and copy.elf.versions and version not in copy.elf.versions
        ]

    @property
    def broken(self) -> list[Copy]:
        return [copy for copy in (self.top, *(need.copy for need in self.needs.values())) if copy and not copy.elf]

    @property
    def not_found(self) -> list[str]:
        return [name for name, need in self.needs.items() if not need.copy]
