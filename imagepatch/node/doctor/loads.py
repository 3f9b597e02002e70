"""Loads a native file as a running Python would: with the interpreter, and perhaps torch, in the process already."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from imagepatch.node.doctor.pythons import Package, Python, python_of
from imagepatch.node.loader.binding import Binder, Undefined
from imagepatch.node.loader.graph import Graph, Process
from imagepatch.node.loader.search import Copy, Search
from imagepatch.node.loader.symbols import Reference

IS_DRIVERS = re.compile(r"lib(cuda|nvcuvid|nvoptix|nvidia-[\w-]+)\.so(\.\d+)*")  # a node brings these
IS_TORCHS = re.compile(r"lib(c10|torch)\w*\.so")
_IS_GLIBCS = re.compile(r"lib(c|m|dl|rt|util|pthread)\.so\.\d|ld-linux.*")
_DRIVERS_SYMBOL = re.compile(r"cu[A-Z]|nvml[A-Z]|cuvid|NvEnc")
_INTERPRETERS_SYMBOL = re.compile(r"_?Py[A-Z_]")
_REQUIRES_TORCH = re.compile(r"^Requires-Dist: torch(?![\w-])(?P<versions>[^;\n]*)$", re.MULTILINE)
_FROM_A_WHEEL = "its wheel, if Python opens that first"


class Load(NamedTuple):
    """What stops a file from loading, besides the missing versions and broken files of its graph."""

    graph: Graph
    not_found: list[str]  # apart from the driver's libraries
    undefined: list[Undefined]

    @property
    def succeeds(self) -> bool:
        return not (self.not_found or self.undefined or self.graph.missing_versions or self.graph.broken)


class _State(NamedTuple):
    process: Process
    global_files: list[str]  # whose symbols every later load sees

    def after(self, graph: Graph, *, is_global: bool) -> "_State":
        process = self.process._replace(libraries={**graph.by_name, **self.process.libraries})
        files = [loaded.path for loaded in graph.loaded] if is_global else []
        return _State(process, list(dict.fromkeys([*self.global_files, *files])))


def _preloaded_by(torchs_init: str) -> Sequence[str]:
    """From 2.6 on, torch opens some of NVIDIA's wheels by path, so that LD_LIBRARY_PATH can't hide them."""
    if "/proc/self/maps" not in torchs_init:
        return ()
    if re.search(r"^ +_preload_cuda_deps\(\)", torchs_init, re.MULTILINE):
        return ("libcublas", "libcudnn", "libnvrtc", "libcufft", "libcurand", "libnvJitLink", "libcusparse", "libnccl")
    return ("libnvrtc", "libnvJitLink")


class Loader:
    """For one environment. Without one, a file is loaded by a program of which nothing is known."""

    def __init__(self, search: Search, python: Python | None = None) -> None:
        self.search, self.python = search, python
        self.binder = Binder(search.tree)
        self._loads: dict[str, Load] = {}
        self._suppliers: dict[tuple[str, Reference], set[str]] = {}
        self._requirements: dict[str, str | None] = {}

    def load(self, path: str) -> Load:
        if path not in self._loads:
            self._loads[path] = self._load_of(path)
        return self._loads[path]

    def load_alone(self, path: str) -> Load:
        """As if it were opened by its path, even if torch would have brought it in."""
        return self._load(path, self._state_for(path))

    def graph(self, path: str) -> Graph:
        """For a caller that has no use for symbols."""
        if path in self._loads or self.search.tree.real(path) in self.torch_files:
            return self.load(path).graph
        return Graph(self.search, path, self._state_for(path).process)

    def _state_for(self, path: str) -> _State:
        _, with_torch = self._torch
        return with_torch if self._comes_after_torch(path) else self._at_start

    def _load_of(self, path: str) -> Load:
        real = self.search.tree.real(path)
        if real in self.torch_files:
            return self.torch_files[real]
        return self.load_alone(path)

    @cached_property
    def torch_files(self) -> dict[str, Load]:
        """For each real file that `import torch` loads, the load that brings it in."""
        loads, _ = self._torch
        tree = self.search.tree
        return {tree.real(each.path): load for load in reversed(loads) for each in load.graph.loaded if each.is_new}

    @cached_property
    def torch(self) -> Package | None:
        libraries = self.python.libraries if self.python else []
        main = next((path for path in libraries if path.endswith("/torch/lib/libc10.so")), None)
        return self.python.package_of(main) if self.python and main else None

    @cached_property
    def _at_start(self) -> _State:
        interpreter = self.python.interpreter if self.python else None
        state = _State(Process(interpreter, last_resort=self._from_a_wheel), [])
        if self._knows_interpreter and interpreter:
            return state.after(Graph(self.search, interpreter), is_global=True)
        in_any_program = [self.search.plain_winner(name) for name in ("libc.so.6", "libm.so.6")]
        return state._replace(global_files=[copy.path for copy in in_any_program if copy and copy.elf])

    @cached_property
    def _knows_interpreter(self) -> bool:
        """It may be a script that starts the real one."""
        return bool(self.python and self.python.interpreter and self.search.read(self.python.interpreter, "").elf)

    @cached_property
    def _torch(self) -> tuple[list[Load], _State]:
        """torch opens its CUDA libraries for all to see, and then its own, which only those that name them see."""
        loads, state = [], self._at_start
        for path, is_global in self._opened_by_torch():
            loads.append(self._load(path, state))
            if loads[-1].succeeds:  # a load that fails leaves nothing behind
                state = state.after(loads[-1].graph, is_global=is_global)
        return loads, state

    def _opened_by_torch(self) -> Iterator[tuple[str, bool]]:
        """In order, each with whether its symbols are for all to see."""
        if not self.torch or not self.python:
            return
        own = self.torch.libraries
        yield from ((path, True) for path in own if path.endswith("/torch/lib/libtorch_global_deps.so"))
        modules = [path for path in own if re.search(r"/torch/_C\.[^/]*so$", path)]
        start = self.search.tree.text(f"{posixpath.dirname(modules[0])}/__init__.py") if modules else ""
        for stem in _preloaded_by(start):
            in_wheels = [path for path in self.python.libraries if re.search(rf"/nvidia/.*/{stem}\.so\.\d+$", path)]
            yield from ((path, False) for path in in_wheels[:1])
        yield from ((path, False) for path in modules)

    def _comes_after_torch(self, path: str) -> bool:
        elf = self.search.read(path, "").elf
        if not self.torch or not self.python or not elf:
            return False
        package = self.python.package_of(path)
        if package is self.torch or any(map(IS_TORCHS.fullmatch, elf.needed)):
            return True
        if not package:
            return False
        return package.name.startswith("nvidia-") or self.torch_requirement(package) is not None

    def torch_requirement(self, package: Package) -> str | None:
        """The versions of torch that the package asks for, such as `==2.8.0`. None if it doesn't need torch."""
        if package.metadata not in self._requirements:
            found = _REQUIRES_TORCH.search(self.search.tree.text(package.metadata) if package.metadata else "")
            self._requirements[package.metadata] = found["versions"].strip(" ()") if found else None
        return self._requirements[package.metadata]

    def _load(self, path: str, state: _State) -> Load:
        graph = Graph(self.search, path, state.process)
        has_glibc = "libc.so.6" not in graph.not_found  # a root without it is only a part of a system
        expected = [name for name in graph.not_found if IS_DRIVERS.fullmatch(name) or _IS_GLIBCS.fullmatch(name)]
        not_found = [name for name in graph.not_found if name not in expected or (has_glibc and _IS_GLIBCS.match(name))]
        if not_found or graph.broken:
            return Load(graph, not_found, [])  # the loader doesn't get as far as symbols
        is_program = graph.top.elf and graph.top.elf.interpreter and not graph.top.elf.soname
        undefined = self.binder.undefined(graph, () if is_program else state.global_files)
        undefined = [each for each in undefined if not self._is_explained(each, graph)]
        undefined = self._without_hosts_symbols(undefined, graph)
        return Load(graph, [], [each for each in undefined if self.binder.is_looked_up(each)])

    def _is_explained(self, undefined: Undefined, graph: Graph) -> bool:
        """By a missing version, which is reported by itself, or by a supplier that we can't see."""
        name, version, library = undefined.reference
        if library in graph.not_found or any(missing.version == version for missing in graph.missing_versions):
            return True
        if _DRIVERS_SYMBOL.match(name) and any(map(IS_DRIVERS.fullmatch, graph.not_found)):
            return True
        return bool(_INTERPRETERS_SYMBOL.match(name)) and not self._knows_interpreter

    def _without_hosts_symbols(self, undefined: list[Undefined], graph: Graph) -> list[Undefined]:
        """A plugin may get symbols from the library that opens it. Another copy of what is loaded can't be that."""
        package = self.python.package_of(graph.top.path) if self.python else None
        wanted = [each.reference for each in undefined if not each.reference.version]
        if not package or not wanted:
            return undefined
        self._look_up(package, wanted)
        hosted = {each for each in wanted if not self._suppliers[package.name, each] <= graph.by_name.keys()}
        return [each for each in undefined if each.reference not in hosted]

    def _look_up(self, package: Package, references: list[Reference]) -> None:
        """Notes the sonames of the package's files that define each."""
        new = [reference for reference in references if (package.name, reference) not in self._suppliers]
        self._suppliers.update({(package.name, reference): set() for reference in new})
        if not new:
            return
        for path in package.libraries:
            elf = self.search.read(path, "").elf
            if not elf:
                continue
            for reference in self.binder.supplied_by(path, new):
                self._suppliers[package.name, reference].add(elf.soname or path)

    def _from_a_wheel(self, name: str) -> Copy | None:
        """Many packages open their libraries by path, with ctypes, before they import what needs them."""
        paths = self.wheel_copies(name)
        return self.search.read(paths[0], _FROM_A_WHEEL) if paths else None

    def wheel_copies(self, name: str) -> Sequence[str]:
        return self._by_name.get(name, ())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """By file name and by soname. A stub is never opened on purpose."""
        if not self.python:
            return {}
        by_name: dict[str, list[str]] = {}
        for path in self.python.libraries:
            elf = self.search.read(path, "").elf
            if elf and elf.kind == self.search.kind and "/stubs/" not in path:
                for name in {posixpath.basename(path), elf.soname or ""} - {""}:
                    by_name.setdefault(name, []).append(path)
        return by_name


class Loaders:
    """Gives each file to the environment that would load it."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._plain = Loader(search)
        self._by_site: dict[str, Loader] = {}

    def loader_of(self, path: str) -> Loader:
        tree = self._search.tree
        site = re.match(r".*/(site|dist)-packages(?=/)", tree.real(path))
        elf = self._search.read(path, "").elf
        is_extension = ".cpython-" in path or ".abi3." in path or (elf and any(map(IS_TORCHS.fullmatch, elf.needed)))
        if not site and not is_extension:
            return self._plain
        folder = site.group() if site else ""  # an editable install's belongs to the Python on PATH
        if folder not in self._by_site:
            self._by_site[folder] = Loader(self._search, python_of(tree, self._search.variables, folder))
        return self._by_site[folder]
