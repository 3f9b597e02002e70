"""Says why a library or a symbol is missing, and what would bring it back."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.node.doctor.findings import some
from imagepatch.node.doctor.loads import IS_TORCHS, Loader
from imagepatch.node.doctor.packs import for_efa_path
from imagepatch.node.doctor.pythons import Package
from imagepatch.node.doctor.system import System
from imagepatch.node.loader.binding import Undefined
from imagepatch.node.loader.graph import Graph
from imagepatch.node.loader.path import VARIABLE
from imagepatch.node.loader.search import Copy
from imagepatch.node.loader.symbols import Reference

# The number in these sonames changes with CUDA's major version.
BY_CUDA_MAJOR = re.compile(
    r"(?P<stem>lib(cudart|cublas|cublasLt|nvrtc|nvJitLink|cupti|cufft|cusparse|cusolver|npp\w+|nvjpeg)\.so\.)[\d.]+"
)
_NAMES_CUDA_MAJOR = ("libcudart", "libcublas", "libnvrtc", "libnvJitLink", "libcupti", "libnpp", "libnvjpeg")
TORCHS_SYMBOL = re.compile(r"_Z[A-Z]*(3c10|2at|5torch|6caffe2|4c10d|8pybind11.*2at)|aoti_torch_|THP[A-Z]")
_NEW_STRINGS = ("__cxx11", "B5cxx11")
_OLD_STRINGS = re.compile(r"(?<![a-z])Ss|[KRP]Ss")
_MANGLED_NAME = re.compile(r"_Z[A-Z]*(?=\d)")


class Cause(NamedTuple):
    code: str
    file: str
    words: str  # they follow those for the symptom
    fix: str
    blames_the_system: bool = False  # a library that no wheel has brought, which a plugin may not be meant for


class Causes:
    def __init__(self, system: System, loader: Loader) -> None:
        self._system, self._loader = system, loader
        self._tree = system.tree

    def of_missing_library(self, name: str, graph: Graph) -> Cause | None:
        needed_by = graph.needs[name].needed_by
        for copy in self._system.copies_off_path(name):
            if cause := self._in_shell_file(copy, needed_by):
                return cause
        if others := self._other_majors(name):
            major = name.partition(".so.")[2].partition(".")[0]
            built_for = f"CUDA {major}" if name.startswith(_NAMES_CUDA_MAJOR) else "another CUDA"
            return Cause(
                "wrong-cuda-major",
                needed_by,
                f"it was built for {built_for}, and here there is {some(others)}",
                f"install the build of {self._owner(needed_by)} for this image's CUDA, or add its CUDA's wheels",
            )
        if off_path := next(iter(self._system.copies_off_path(name)), None):
            words = f"{off_path.path} is there, but the loader doesn't look in that folder"
            return Cause("missing-library", needed_by, words, self._put_on_path(off_path))
        return None

    def of_undefined(self, undefined: Sequence[Undefined], graph: Graph) -> Cause | None:
        """They are all needed by one file."""
        references, needed_by = [each.reference for each in undefined], undefined[0].needed_by
        return (
            self._hidden_copy(references, graph)
            or self._other_torch(references, needed_by, graph)
            or self._other_strings(references, needed_by, graph)
            or self._other_python(references, needed_by)
            or self._other_release(references, needed_by, graph)
        )

    def _hidden_copy(self, references: Sequence[Reference], graph: Graph) -> Cause | None:
        for name, need in graph.needs.items():
            if not need.copy or not need.copy.elf:
                continue
            for better in self._rivals(name, need.copy, graph):
                if self._loader.binder.supplied_by(better.path, references[:1]):
                    return self._in_shell_file(better, need.copy.path) or self._hides(need.copy, better)
        return None

    def _rivals(self, name: str, winner: Copy, graph: Graph) -> Iterator[Copy]:
        in_wheels = [self._system.search.read(path, "") for path in self._loader.wheel_copies(name)]
        for copy in (*in_wheels, *graph.losers(name), *self._system.copies_off_path(name)):
            if self._tree.real(copy.path) != self._tree.real(winner.path):
                yield copy

    def _hides(self, winner: Copy, better: Copy) -> Cause:
        folder = posixpath.dirname(winner.path)
        if winner.reason == VARIABLE:
            fix = f"take {folder} off {VARIABLE}, with `loader_path: {{remove: [{folder}]}}`"
        else:
            fix = self._put_on_path(better)
        owner = self._package(better.path)
        copy = f"{better.path}, of {owner}" if owner else better.path
        return Cause(
            "hidden-library", winner.path, f"{winner.path} wins by {winner.reason}, and hides {copy}, which has it", fix
        )

    def _put_on_path(self, copy: Copy) -> str:
        if copy.path.startswith("/opt/amazon/"):
            return for_efa_path(self._system)
        return f"put its folder first, with `loader_path: {{prepend: [{posixpath.dirname(copy.path)}]}}`"

    def _in_shell_file(self, copy: Copy, file: str) -> Cause | None:
        folder = posixpath.dirname(copy.path)
        script = self._system.shell_only_folders.get(folder)
        if not script:
            return None
        words = f"{copy.path} would do, but only {script} puts its folder on {VARIABLE}, and a job doesn't read that"
        return Cause(
            "only-in-bashrc", file, words, f"make it part of the image: `loader_path: {{prepend: [{folder}]}}`"
        )

    def _other_majors(self, name: str) -> list[str]:
        found = BY_CUDA_MAJOR.fullmatch(name)
        if not found:
            return []
        libraries = self._loader.python.libraries if self._loader.python else []
        names = {*map(posixpath.basename, libraries), *self._system.library_names}
        return sorted(other for other in names if re.fullmatch(rf"{re.escape(found['stem'])}\d+(\.0)?", other))

    def _other_torch(self, references: Sequence[Reference], needed_by: str, graph: Graph) -> Cause | None:
        torchs = [reference for reference in references if TORCHS_SYMBOL.match(reference.name)]
        if not torchs or not any(map(IS_TORCHS.fullmatch, graph.needs)):
            return None
        torch, owner = self._loader.torch or "torch", self._owner(needed_by)
        if abi := self._other_strings(torchs, needed_by, graph):
            return abi._replace(fix=f"install a build of {owner} for {torch}, whose C++ ABI it must share")
        package = self._package(needed_by)
        wanted = self._loader.torch_requirement(package) if package else None
        asks = f"; it asks for torch{wanted}" if wanted and wanted.startswith("==") else ""
        name = package.name if package else owner
        fix = f"install the release of {name} that goes with {torch}, or build it again with --no-build-isolation"
        return Cause("wrong-torch", needed_by, f"{owner} was built for another torch than this {torch}{asks}", fix)

    def _other_strings(self, references: Sequence[Reference], needed_by: str, graph: Graph) -> Cause | None:
        """The same function is there, with the other kind of std::string in its signature."""
        for reference in references:
            is_new = _has_new_strings(reference.name)
            start = _function_of(reference.name)
            if not start or not (is_new or _OLD_STRINGS.search(reference.name.removeprefix(start))):
                continue
            for loaded in graph.loaded[1:]:
                same = [name for name in self._loader.binder.definitions(loaded.path).names if name.startswith(start)]
                if same and all(_has_new_strings(name) != is_new for name in same):
                    words = (
                        f"it was built with _GLIBCXX_USE_CXX11_ABI={int(is_new)}, "
                        f"and {loaded.path} with _GLIBCXX_USE_CXX11_ABI={int(not is_new)}"
                    )
                    return Cause(
                        "wrong-cxx-abi", needed_by, words, f"build {self._owner(needed_by)} again, with the other"
                    )
        return None

    def _other_python(self, references: Sequence[Reference], needed_by: str) -> Cause | None:
        interpreter = self._loader.python.interpreter if self._loader.python else None
        if not interpreter or not re.match(r"_?Py[A-Z_]", references[0].name):
            return None
        words = f"it was built for another Python than {self._tree.real(interpreter)}"
        return Cause("undefined-symbol", needed_by, words, f"install {self._owner(needed_by)} again, with that Python")

    def _other_release(self, references: Sequence[Reference], needed_by: str, graph: Graph) -> Cause | None:
        """A symbol's version, or its first letters, say which library should have it."""
        symbol = references[0]
        for name, need in graph.needs.items():
            stem = name.removeprefix("lib").partition(".")[0].lower()
            is_its_own = len(stem) > 2 and symbol.name.lstrip("_").lower().startswith(stem)
            if need.copy and (name == symbol.library or is_its_own):
                fix = f"install the release of {self._owner(need.copy.path)} that it needs"
                words = (
                    f"{need.copy.path} lacks it, so it is another release than {self._owner(needed_by)} was built for"
                )
                return Cause(
                    "undefined-symbol", needed_by, words, fix, blames_the_system=not self._package(need.copy.path)
                )
        return None

    def _owner(self, path: str) -> str:
        return str(self._package(path) or posixpath.basename(path))

    def _package(self, path: str) -> Package | None:
        return self._loader.python.package_of(path) if self._loader.python else None


def _has_new_strings(symbol: str) -> bool:
    return any(mark in symbol for mark in _NEW_STRINGS)


def _function_of(symbol: str) -> str:
    """The start of a C++ symbol, as far as the end of its qualified name. Empty for any other."""
    start = _MANGLED_NAME.match(symbol)
    if not start:
        return ""
    end = start.end()
    while length := re.match(r"\d+", symbol[end:]):
        end += length.end() + int(length.group())
    return symbol[:end]
