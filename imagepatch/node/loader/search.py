"""Which file the loader would pick for each library, and why.

The order is that of ld.so(8), "DESCRIPTION" and "Dynamic string tokens".
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.cache import CacheError, Entry, read_cache
from imagepatch.node.loader.elf import ARM64, I386, X86_64, Elf, ElfError, Kind, parse_elf
from imagepatch.node.loader.path import VARIABLE, entries

Places = tuple[tuple[str, str], ...]  # folders, each with the reason that it is searched

_PC = Kind(64, X86_64)
_TRIPLETS = {X86_64: "x86_64-linux-gnu", ARM64: "aarch64-linux-gnu", I386: "i386-linux-gnu"}
_INTERPRETERS = {_PC: "/lib64/ld-linux-x86-64.so.2", Kind(64, ARM64): "/lib/ld-linux-aarch64.so.1"}
_TOKEN = r"\$(?:\{(?P<braced>ORIGIN|LIB|PLATFORM)\}|(?P<bare>ORIGIN|LIB|PLATFORM)\b)"


class Copy(NamedTuple):
    """A file that could serve. Without `elf` it is broken, and the loader stops there rather than look on."""

    path: str
    reason: str
    elf: Elf | None
    problem: str = ""


class Search:
    """One system with one environment. It remembers every file that it has read."""

    def __init__(self, tree: Tree, variables: Mapping[str, str], cwd: str = "/") -> None:
        self.tree = tree
        self.variables = variables
        self.cache_problem = ""  # known once `cache` has been read
        self._cwd = cwd
        self._parsed: dict[str, tuple[Elf | None, str]] = {}
        self._winners: dict[object, Copy | None] = {}
        self._all_copies: dict[object, list[Copy]] = {}

    def with_variables(self, variables: Mapping[str, str]) -> "Search":
        """The same system with another environment. What either has read, the other need not read again."""
        other = Search(self.tree, variables, self._cwd)
        other._parsed = self._parsed
        other.cache = self.cache
        other.cache_problem = self.cache_problem
        return other

    def read(self, path: str, reason: str) -> Copy:
        real = self.tree.real(path)
        if real not in self._parsed:
            try:
                self._parsed[real] = self.tree.parse(real, parse_elf), ""
            except ElfError as error:
                self._parsed[real] = None, str(error)
            except OSError as error:
                self._parsed[real] = None, error.strerror or str(error)
        elf, problem = self._parsed[real]
        return Copy(path, reason, elf, problem)

    @cached_property
    def cache(self) -> dict[str, list[Entry]]:
        """The entries of ld.so.cache, by name."""
        by_name: dict[str, list[Entry]] = {}
        try:
            for entry in read_cache(self.tree):
                by_name.setdefault(entry.name, []).append(entry)
        except CacheError as error:
            self.cache_problem = str(error)
        return by_name

    @cached_property
    def preloads(self) -> list[str]:
        from_variable = self.variables.get("LD_PRELOAD", "")
        from_file = re.sub("#.*", "", self.tree.text("/etc/ld.so.preload"))
        return f"{from_variable} {from_file}".replace(":", " ").split()

    @cached_property
    def kind(self) -> Kind:
        """That of the system's own programs."""
        for kind, interpreter in _INTERPRETERS.items():
            if self.tree.exists(interpreter):
                return kind
        return _PC

    def interpreter(self, elf: Elf) -> str | None:
        return elf.interpreter or _INTERPRETERS.get(elf.kind)

    def default_folders(self, kind: Kind) -> list[str]:
        triplet = _TRIPLETS.get(kind.machine, "none")
        if triplet in self.tree.names("/usr/lib") or triplet in self.tree.names("/lib"):
            return [f"/lib/{triplet}", f"/usr/lib/{triplet}", "/lib", "/usr/lib"]
        if kind.bits == 64:
            return ["/lib64", "/usr/lib64"]
        return ["/lib", "/usr/lib"]

    def expand(self, written: str, origin: str, kind: Kind) -> str:
        """An absolute path, with $ORIGIN, $LIB and $PLATFORM filled in."""
        if "$" in written:
            values = {
                "ORIGIN": origin,
                "LIB": self.default_folders(kind)[0].removeprefix("/"),
                "PLATFORM": _TRIPLETS.get(kind.machine, "").partition("-")[0],
            }
            written = re.sub(_TOKEN, lambda token: values[token["braced"] or token["bare"]], written)
        return posixpath.join(self._cwd, written)

    def places(self, folders: Iterable[str], reason: str, origin: str, kind: Kind) -> Places:
        return tuple((self.expand(folder, origin, kind), reason) for folder in folders)

    def path_places(self, origin: str, kind: Kind) -> Places:
        """Those that LD_LIBRARY_PATH names."""
        return self.places(entries(self.variables.get(VARIABLE)), VARIABLE, origin, kind)

    def find(self, name: str, places: Places, kind: Kind, *, defaults: bool = True) -> Copy | None:
        """The winner. Without `defaults`, nothing in the system's own folders counts."""
        key = name, places, kind, defaults
        if key not in self._winners:
            self._winners[key] = next(self._copies(name, places, kind, defaults), None)
        return self._winners[key]

    def find_all(self, name: str, places: Places, kind: Kind) -> list[Copy]:
        """The winner first, and each file once."""
        key = name, places, kind
        if key not in self._all_copies:
            by_file: dict[str, Copy] = {}
            for copy in self._copies(name, places, kind, defaults=True):
                by_file.setdefault(self.tree.real(copy.path), copy)
            self._all_copies[key] = list(by_file.values())
        return self._all_copies[key]

    def plain_winner(self, name: str) -> Copy | None:
        """What a bare dlopen gets."""
        return self.find(name, self.path_places("/", self.kind), self.kind)

    def plain_copies(self, name: str) -> list[Copy]:
        """What a bare dlopen could get."""
        return self.find_all(name, self.path_places("/", self.kind), self.kind)

    def _copies(self, name: str, places: Places, kind: Kind, defaults: bool) -> Iterator[Copy]:
        """In the loader's order. It passes over links to nothing, other kinds, and files that it may not read."""
        for path, reason in self._candidates(name, places, kind, defaults):
            if not self.tree.is_file(path):
                continue
            copy = self.read(path, reason)
            is_other_kind = copy.elf and copy.elf.kind != kind
            if not is_other_kind and copy.problem != "Permission denied":
                yield copy

    def _candidates(self, name: str, places: Places, kind: Kind, defaults: bool) -> Iterator[tuple[str, str]]:
        """Each path that the loader tries, with the reason."""
        if "/" in name:
            yield posixpath.join(self._cwd, name), "its own path"
            return
        for folder, reason in places:
            for path in self._in_folder(folder, name, kind):
                yield path, reason
        system_folders = self.default_folders(kind)
        for path in self._in_cache(name):
            if not defaults and any(path.startswith(f"{folder}/") for folder in system_folders):
                continue
            yield path, "ld.so.cache"
            if not self.tree.is_file(path):
                break  # the loader asks the cache once
        if defaults:
            for folder in system_folders:
                for path in self._in_folder(folder, name, kind):
                    yield path, "a default folder"

    def _in_cache(self, name: str) -> list[str]:
        cached = self.cache.get(name, [])
        paths = []
        if any(entry.hwcaps for entry in cached):
            for level in _usable_levels():
                paths += [entry.path for entry in cached if entry.hwcaps == level]
        return paths + [entry.path for entry in cached if not entry.hwcaps]

    def _in_folder(self, folder: str, name: str, kind: Kind) -> Iterator[str]:
        names = self.tree.names(folder)
        if "glibc-hwcaps" in names and kind == _PC:
            for level in _usable_levels():
                yield posixpath.join(folder, "glibc-hwcaps", level, name)
        if name in names:
            yield posixpath.join(folder, name)


def _usable_levels() -> tuple[str, ...]:
    from imagepatch.node.loader.hwcaps import usable_levels  # few systems have such builds

    return usable_levels()
