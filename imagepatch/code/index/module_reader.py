"""Reads modules on demand. Every run loads this file, so it imports the parser only when asked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from imagepatch.code.environments.modules import Module, Modules
from imagepatch.code.syntax.imports import STAR_IMPORT

if TYPE_CHECKING:
    from imagepatch.code.index.code import Code, Unread

_ANY_NAME = b"*"
_PLAIN_ALL = re.compile(rb"""\n__all__ = \[(?:\s*["']\w+["']\s*,)*\s*(?:["']\w+["']\s*)?\]\r?\n""")
_KEPT_BYTES = 1_500_000  # of source; its syntax trees take about forty times as much


class ModuleReader:
    """It sees the tree as it is at each call, so with the edits planned so far."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self._kept: dict[tuple[Module, bytes], Code | Unread] = {}  # the least recently used comes first
        self._kept_bytes = 0
        self._held: dict[str, list[tuple[Module, bytes]]] | None = None
        self._held_exports: dict[str, bytes] = {}

    @contextmanager
    def files_held(self) -> Iterator[None]:
        """For several searches with no edit between them: each package's files are read only once."""
        self._held = {}
        try:
            yield
        finally:
            self._held = None
            self._held_exports = {}

    def module(self, name: str) -> "Code | Unread":
        """The parsed module that an import of the name gets, or why there is none."""
        from imagepatch.code.index.code import Unread

        module = self.modules.find(name)
        if module is None:
            return Unread(name, "missing")
        if module.path is None:
            return Unread(name, "namespace")
        if module.source is None:
            return Unread(name, "compiled")
        if not self.modules.tree.is_file(module.source):
            return Unread(name, "missing")
        return self.parsed(module, self.modules.tree.read(module.source))

    def may_export(self, module_name: str, name: str) -> bool:
        """Whether a star import of the module may bring the name, by its text. Nothing is parsed."""
        exports = self._held_exports.get(module_name) or self._exports(module_name)
        if self._held is not None:
            self._held_exports[module_name] = exports
        return exports == _ANY_NAME or not name.isascii() or name.encode() in exports

    def _exports(self, module_name: str) -> bytes:
        """A text that spells every name which a star import can get."""
        data = self.modules.source_bytes(self.modules.find(module_name))
        if data.count(b"__all__") == 1 and (listed := _PLAIN_ALL.search(data)):
            return listed[0]
        return _ANY_NAME if STAR_IMPORT.search(data) else data

    def mentioning(self, package: str, words: Sequence[str]) -> Iterator["Code | Unread"]:
        """The modules of a package whose text holds all the words. The others are not parsed."""
        wanted = [word.encode() for word in words]
        for module, data in self.contents(package):
            if all(word in data for word in wanted):
                yield self.parsed(module, data)

    def contents(self, package: str) -> Iterator[tuple[Module, bytes]]:
        """Each source file of a package, for a closer glance than `mentioning` takes."""
        if self._held is None:
            return self._read_package(package)
        if package not in self._held:
            self._held[package] = list(self._read_package(package))
        return iter(self._held[package])

    def _read_package(self, package: str) -> Iterator[tuple[Module, bytes]]:
        tree = self.modules.tree
        for module in self.modules.walk(package):
            if module.source and tree.is_file(module.source):
                yield module, tree.read(module.source)

    def parsed(self, module: Module, data: bytes) -> "Code | Unread":
        """Only recent trees are kept, so a later call may give other nodes for the same code."""
        from imagepatch.code.index.code import parse_module

        key = (module, data)
        if key in self._kept:
            self._kept[key] = self._kept.pop(key)
            return self._kept[key]
        while self._kept and self._kept_bytes + len(data) > _KEPT_BYTES:
            oldest, its_data = next(iter(self._kept))
            del self._kept[oldest, its_data]
            self._kept_bytes -= len(its_data)
        self._kept[key] = parse_module(module, data)
        self._kept_bytes += len(data)
        return self._kept[key]
