"""Loads a file and all that it needs, as the loader would, without running anything."""

import posixpath
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from imagepatch.node.loader.elf import Elf
from imagepatch.node.loader.search import Copy, Places, Search

ALREADY_LOADED = "an earlier import"


class Need(NamedTuple):
    """How the search for one library's name ended."""

    copy: Copy | None
    needed_by: str
    places: Places  # where it was looked for, ahead of the cache


class MissingVersion(NamedTuple):
    version: str
    library: str  # the copy that won, and lacks it
    required_by: str
    name: str  # by which the library was asked for


class Loaded(NamedTuple):
    path: str
    elf: Elf
    origin: str  # what $ORIGIN stands for
    rpaths: Places  # its own, and those of what loaded it
    is_new: bool  # the process didn't have it before


class Process(NamedTuple):
    """What opens a file."""

    program: str | None = None  # its RPATH applies too
    libraries: Mapping[str, Copy] = {}  # those that it has loaded, by the names that they answer to
    # For a name that the loader can't find: a copy that the program may well have opened by its path.
    last_resort: Callable[[str], Copy | None] = lambda _: None


class Graph:
    def __init__(self, search: Search, path: str, process: Process | None = None) -> None:
        self.search = search
        self._process = process or Process()
        self.top = search.read(path, "it was named")
        self.needs: dict[str, Need] = {}
        self.by_name: dict[str, Copy] = {}
        self.loaded: list[Loaded] = []
        self._files: set[str] = set()
        self._library_path: Places = ()
        if self.top.elf:
            self._load_all(self.top.elf, self._process.program)

    def _load_all(self, elf: Elf, program: str | None) -> None:
        search = self.search
        # For an executable, $ORIGIN is where the file really is; for a library, where the link to it is.
        is_program = elf.interpreter and not elf.soname
        origin = posixpath.dirname(search.tree.real(self.top.path) if is_program else self.top.path)
        self._library_path = search.path_places(origin, elf.kind)
        self._load(self.top, self._rpath_of_program(program), origin)
        top = self.loaded[0]

        interpreter = search.interpreter(elf)
        if interpreter and search.tree.is_file(interpreter):
            self._load(search.read(interpreter, "the loader itself"), inherited=())

        for name in search.preloads:
            need = self._find(name, top)
            if need.copy and need.copy.elf:  # the loader only warns of a preload that it can't use
                preload = need.copy._replace(reason="a preload")
                self._take(name, need._replace(copy=preload), top)

        for requester in self.loaded:  # breadth first; the list grows
            for name in requester.elf.needed:
                if name not in self.needs or not self.needs[name].copy:
                    self._take(name, self._find(name, requester), requester)

    def _rpath_of_program(self, program: str | None) -> Places:
        if not program:
            return ()
        elf = self.search.read(program, "").elf
        origin = posixpath.dirname(self.search.tree.real(program))
        return self._rpath(elf, origin) if elf else ()

    def _rpath(self, elf: Elf, origin: str) -> Places:
        if not elf.rpath or elf.runpath is not None:  # even an empty RUNPATH turns RPATH off
            return ()
        return self.search.places(elf.rpath.split(":"), "RPATH", origin, elf.kind)

    def _load(self, copy: Copy, inherited: Places, origin: str | None = None) -> None:
        """Each file is loaded once, by whatever name."""
        real = self.search.tree.real(copy.path)
        if not copy.elf or real in self._files:
            return
        self._files.add(real)
        origin = origin or posixpath.dirname(copy.path)
        rpaths = self._rpath(copy.elf, origin) + inherited
        is_new = copy.reason != ALREADY_LOADED
        self.loaded.append(Loaded(copy.path, copy.elf, origin, rpaths, is_new))
        self.by_name.setdefault(copy.elf.soname or copy.path, copy)

    def _find(self, name: str, requester: Loaded) -> Need:
        if name in self.by_name:
            return Need(self.by_name[name], requester.path, ())
        if name in self._process.libraries:
            return Need(self._process.libraries[name]._replace(reason=ALREADY_LOADED), requester.path, ())
        elf = requester.elf
        if elf.runpath is None:
            places = requester.rpaths + self._library_path
        else:
            runpath = elf.runpath.split(":") if elf.runpath else []
            places = self._library_path + self.search.places(runpath, "RUNPATH", requester.origin, elf.kind)
        if "$" in name:
            name = self.search.expand(name, requester.origin, elf.kind)
        copy = self.search.find(name, places, elf.kind, defaults=not elf.no_default_libs)
        return Need(copy or self._process.last_resort(name), requester.path, places)

    def _take(self, name: str, need: Need, requester: Loaded) -> None:
        # A name that one library can't find fails the load, even if a later one could.
        self.needs.setdefault(name, need)
        if need.copy:
            self._load(need.copy, requester.rpaths)
            self.by_name.setdefault(name, need.copy)

    def losers(self, name: str) -> list[Copy]:
        """The other copies that the loader could have found."""
        need = self.needs.get(name)
        if not need or not need.copy or not self.top.elf:
            return []
        tree = self.search.tree
        winner = tree.real(need.copy.path)
        copies = self.search.find_all(name, need.places or self._library_path, self.top.elf.kind)
        return [copy for copy in copies if tree.real(copy.path) != winner]

    @cached_property
    def missing_versions(self) -> list[MissingVersion]:
        """A missing version never sends the loader on to the next copy. A library with no versions at all passes."""
        missing = []
        for loaded in self.loaded:
            for name, version in loaded.elf.version_needs:
                copy = self.by_name.get(name)
                if copy and copy.elf and copy.elf.versions and version not in copy.elf.versions:
                    missing.append(MissingVersion(version, library=copy.path, required_by=loaded.path, name=name))
        return missing

    @property
    def broken(self) -> list[Copy]:
        copies = [need.copy for need in self.needs.values() if need.copy]
        return [copy for copy in (self.top, *copies) if not copy.elf]

    @property
    def not_found(self) -> list[str]:
        return [name for name, need in self.needs.items() if not need.copy]
