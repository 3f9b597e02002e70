"""Looks up each symbol that a load needs, as the loader does when it binds them all at once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.elf import ElfError
from imagepatch.node.loader.graph import Graph, Loaded
from imagepatch.node.loader.symbols import Definitions, Reference, Tables, parse_relocated, parse_tables, references_in


class Undefined(NamedTuple):
    reference: Reference
    needed_by: str


class Binder:
    """It remembers what it has read, so one serves many graphs."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._references: dict[str, dict[Reference, int]] = {}
        self._definitions: dict[str, Definitions] = {}
        self._relocated: dict[str, set[int]] = {}
        self._left_over: dict[tuple[str, ...], list[Reference]] = {}

    def undefined(self, graph: Graph, global_files: Sequence[str] = ()) -> list[Undefined]:
        """`global_files` are those whose symbols every later load sees: the program's, and what RTLD_GLOBAL loaded."""
        scope = [*global_files, *(loaded.path for loaded in graph.loaded)]
        found = []
        for loaded in graph.loaded:
            if loaded.is_new:
                references = self._without(self._beyond_own_libraries(graph, loaded), scope)
                found += [Undefined(reference, loaded.path) for reference in references]
        return found

    def is_looked_up(self, undefined: Undefined) -> bool:
        """Asked last, since it reads another large table."""
        real = self._tree.real(undefined.needed_by)
        if real not in self._relocated:
            try:
                self._relocated[real] = self._tree.parse(real, parse_relocated)
            except (ElfError, OSError):
                self._relocated[real] = set()
        return self.references(real)[undefined.reference] in self._relocated[real]

    def references(self, path: str) -> dict[Reference, int]:
        real = self._tree.real(path)
        if real not in self._references:
            self._references[real] = references_in(self._tables(real))
        return self._references[real]

    def definitions(self, path: str) -> Definitions:
        real = self._tree.real(path)
        if real not in self._definitions:
            self._definitions[real] = Definitions(self._tables(real))
        return self._definitions[real]

    def supplied_by(self, path: str, references: Iterable[Reference]) -> list[Reference]:
        """For a file that is no part of the load. A glance at its strings mostly saves reading its symbols."""
        if known := self._definitions.get(self._tree.real(path)):
            return list(filter(known.supplies, references))
        tables = self._tables(path)
        likely = [each for each in references if f"{each.name}\0".encode("latin-1") in tables.strings]
        if not likely:
            return []
        definitions = Definitions(tables)
        return [reference for reference in likely if definitions.supplies(reference)]

    def _beyond_own_libraries(self, graph: Graph, loaded: Loaded) -> list[Reference]:
        """Most symbols come from the libraries that a file names, and those are the same in most loads."""
        copies = [graph.needs[name].copy for name in loaded.elf.needed if name in graph.needs]
        key = tuple(map(self._tree.real, [loaded.path, *(copy.path for copy in copies if copy and copy.elf)]))
        if key not in self._left_over:
            self._left_over[key] = self._without(list(self.references(loaded.path)), key[1:])
        return self._left_over[key]

    def _without(self, references: list[Reference], suppliers: Sequence[str]) -> list[Reference]:
        left: dict[str, list[Reference]] = {}
        for reference in references:
            left.setdefault(reference.name, []).append(reference)
        for path in suppliers:
            if not left:
                break
            definitions = self.definitions(path)
            for name in left.keys() & definitions.names:
                left[name] = [reference for reference in left[name] if not definitions.supplies(reference)]
                if not left[name]:
                    del left[name]
        return [reference for same_name in left.values() for reference in same_name]

    def _tables(self, path: str) -> Tables:
        try:
            return self._tree.parse(path, parse_tables)
        except (ElfError, OSError):
            return Tables()  # the search has reported the file, if it is broken
