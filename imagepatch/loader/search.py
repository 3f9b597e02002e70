"""Which file the loader would pick for each library, and why."""

import contextlib
import mmap
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import Tree
from imagepatch.loader.cache import CacheError, Entry, read_cache
from imagepatch.loader.elf import ARM64, X86_64, Elf, ElfError, parse_elf
from imagepatch.loader.path import VARIABLE, entries

_T = TypeVar("_T")
Kind = tuple[int, int]
Places = tuple[tuple[str, str], ...]  # folders, each with the reason that it is searched
_TRIPLETS = {X86_64: "x86_64-linux-gnu", ARM64: "aarch64-linux-gnu", 3: "i386-linux-gnu"}
_INTERPRETERS = {X86_64: "/lib64/ld-linux-x86-64.so.2", ARM64: "/lib/ld-linux-aarch64.so.1"}
_LEVELS = (
    ("x86-64-v2", "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3"),
    ("x86-64-v3", "avx avx2 bmi1 bmi2 f16c fma abm movbe xsave"),
    ("x86-64-v4", "avx512f avx512bw avx512cd avx512dq avx512vl"),
)


class Copy(NamedTuple):
    """A file that could serve. Without `elf` it is broken, and the loader stops there rather than look on."""

    path: str
    reason: str
    elf: Elf | None
    problem: str = ""


def read_mapped(tree: Tree, path: str, parse: Callable[[Any], _T]) -> _T:
    if not isinstance(tree, Folder) or not tree.is_file(path):
        return parse(tree.read(path))
    with open(tree.on_disk(path), "rb") as file:
        try:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (ValueError, OSError):  # it is empty, or on a file system that can't map
            return parse(file.read())
        with mapped:
            return parse(mapped)


class Search:
    """One system with one environment. It remembers every file that it has read."""

    def __init__(self, tree: Tree, variables: Mapping[str, str], cwd: str = "/") -> None:
        self.tree, self.variables, self._cwd = tree, variables, cwd
        self.cache_problem = ""
        self._files: dict[str, tuple[Elf | None, str]] = {}
        self._all: dict[object, list[Copy]] = {}
        self._winners: dict[object, Copy | None] = {}

    def read(self, path: str, reason: str) -> Copy:
        real = self.tree.real(path)
        if real not in self._files:
            try:
                self._files[real] = read_mapped(self.tree, real, parse_elf), ""
            except (ElfError, OSError) as error:
                self._files[real] = None, getattr(error, "strerror", None) or str(error)
        return Copy(path, reason, *self._files[real])

    @cached_property
    def cache(self) -> dict[str, list[Entry]]:
        by_name: dict[str, list[Entry]] = {}
        try:
            for entry in read_cache(self.tree):
                by_name.setdefault(entry.name, []).append(entry)
        except CacheError as error:
            self.cache_problem = str(error)
        return by_name

    @cached_property
    def preloads(self) -> list[str]:
        listed = re.sub("#.*", "", self.tree.text("/etc/ld.so.preload"))
        return re.findall(r"[^:\s]+", f"{self.variables.get('LD_PRELOAD', '')} {listed}")

    @cached_property
    def kind(self) -> Kind:
        """That of the system's own programs."""
        return next(((64, machine) for machine, path in _INTERPRETERS.items() if self.tree.exists(path)), (64, X86_64))

    @cached_property
    def _levels(self) -> list[str]:
        """The hwcaps folders that this machine's processor allows, best first."""
        flags: set[str] = set()
        with contextlib.suppress(OSError), open("/proc/cpuinfo") as info:
            flags = set(next((line for line in info if line.startswith("flags")), "").split())
        usable = next((i for i, (_, needs) in enumerate(_LEVELS) if not flags.issuperset(needs.split())), len(_LEVELS))
        return [name for name, _ in _LEVELS[:usable]][::-1]

    def interpreter(self, elf: Elf) -> str | None:
        return elf.interpreter or (_INTERPRETERS.get(elf.kind[1]) if elf.kind[0] == 64 else None)

    def default_folders(self, kind: Kind) -> list[str]:
        triplet = _TRIPLETS.get(kind[1], "none")
        if triplet in self.tree.names("/usr/lib") or triplet in self.tree.names("/lib"):
            return [f"/lib/{triplet}", f"/usr/lib/{triplet}", "/lib", "/usr/lib"]
        return ["/lib64", "/usr/lib64"] if kind[0] == 64 else ["/lib", "/usr/lib"]

    def expand(self, written: str, origin: str, kind: Kind) -> str:
        if "$" in written:
            platform = _TRIPLETS.get(kind[1], "").partition("-")[0]
            values = {"ORIGIN": origin, "LIB": self.default_folders(kind)[0][1:], "PLATFORM": platform}
            written = re.sub(
                r"\$(?:\{(ORIGIN|LIB|PLATFORM)\}|(ORIGIN|LIB|PLATFORM)\b)", lambda m: values[m[1] or m[2]], written
            )
        return posixpath.join(self._cwd, written)

    def path_places(self, origin: str, kind: Kind) -> Places:
        return tuple((self.expand(entry, origin, kind), VARIABLE) for entry in entries(self.variables.get(VARIABLE)))

    def find(self, name: str, places: Places, kind: Kind, *, defaults: bool = True) -> Copy | None:
        key = name, places, kind, defaults
        if key not in self._winners:
            self._winners[key] = next(self._copies(name, places, kind, defaults=defaults), None)
        return self._winners[key]

    def find_all(self, name: str, places: Places, kind: Kind) -> list[Copy]:
        """The winner first, and each file once."""
        key = name, places, kind
        if key not in self._all:
            by_file: dict[str, Copy] = {}
            for copy in self._copies(name, places, kind):
                by_file.setdefault(self.tree.real(copy.path), copy)
            self._all[key] = list(by_file.values())
        return self._all[key]

    def plain_copies(self, name: str) -> list[Copy]:
        """What a bare dlopen could get."""
        return self.find_all(name, self.path_places("/", self.kind), self.kind)

    def _copies(self, name: str, places: Places, kind: Kind, *, defaults: bool = True) -> Iterator[Copy]:
        """In the loader's order. It passes over files for another machine, and links to nothing."""
        for path, reason in self._candidates(name, places, kind, defaults):
            if self.tree.is_file(path):
                copy = self.read(path, reason)
                if copy.elf.kind == kind if copy.elf else copy.problem != "Permission denied":
                    yield copy

    def _candidates(self, name: str, places: Places, kind: Kind, defaults: bool) -> Iterator[tuple[str, str]]:
        if "/" in name:
            yield posixpath.join(self._cwd, name), "its own path"
            return
        for folder, reason in places:
            yield from ((path, reason) for path in self._in_folder(folder, name, kind))
        system = self.default_folders(kind)
        cached = self.cache.get(name, [])
        if any(entry.hwcaps for entry in cached):
            ranks = [*self._levels, ""]
            cached = sorted((entry for entry in cached if entry.hwcaps in ranks), key=lambda e: ranks.index(e.hwcaps))
        for entry in cached:
            if defaults or not entry.path.startswith(tuple(f"{folder}/" for folder in system)):
                yield entry.path, "ld.so.cache"
                if not self.tree.is_file(entry.path):
                    break  # the loader asks the cache once
        for folder in system if defaults else ():
            yield from ((path, "a default folder") for path in self._in_folder(folder, name, kind))

    def _in_folder(self, folder: str, name: str, kind: Kind) -> Iterator[str]:
        names = self.tree.names(folder)
        if "glibc-hwcaps" in names and kind == (64, X86_64):
            yield from (posixpath.join(folder, "glibc-hwcaps", level, name) for level in self._levels)
        if name in names:
            yield posixpath.join(folder, name)
