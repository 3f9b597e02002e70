"""Which of the changed files are carried, which are left out, and which stand in the way."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from imagepatch.authoring.backport.change import Change, ChangedFile
from imagepatch.authoring.backport.layout import Layout
from imagepatch.code.diffs.names import fits_glob
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import LINK
from imagepatch.core.trees.tree import folders_above

_HEADERS, _SOURCES = (".h", ".hpp", ".cuh", ".inl"), (".c", ".cc", ".cpp", ".cu", ".hip")
_CYTHON = (".pyx", ".pxd", ".pxi")
_COMPILED = re.compile(
    r".*\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inl|hip|mm|rs|go|f|f90|pyx|pxd|pxi)(\.(in|tp|src))?", re.IGNORECASE
)
_BINARY = re.compile(r".*\.(so(\.\d+)*|pyd|dylib)")
_BUILD_FILES = ("setup.py", "CMakeLists.txt", "meson.build")
_TEST_MODULE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py")
_PROSE = (".md", ".rst")
_MOST_NAMED = 10

_ASIDE, _NOT_SHIPPED, _EXCLUDED = "they are tests or docs", "the target doesn't ship them", "--exclude names them"


class Selection:
    """Raises UsageError for a change that a patch can't make."""

    def __init__(self, change: Change, layout: Layout, excluded: Sequence[str]) -> None:
        self._change, self.layout, self._excluded = change, layout, excluded
        self.carried: list[ChangedFile] = []
        self._left_out: dict[str, list[str]] = defaultdict(list)  # by the reason
        for file in change.files:
            if not layout.installed(file.path) and not layout.is_aside(file.path):
                layout.follow_copied_folder(file.path)
        self._take_in_new_packages()
        for file in change.files:
            parts = [file] if self._stays_whole(file) else file.halves()
            for part in parts:
                if reason := self._why_left_out(part):
                    self._left_out[reason].append(part.path)
                else:
                    self.carried.append(part)

    @property
    def notes(self) -> list[str]:
        notes = [f"left out, since {reason}: {_listed(paths)}" for reason, paths in self._left_out.items()]
        if sources := [file.path for file in self.carried if _COMPILED.fullmatch(file.path)]:
            notes.append(f"these take effect only when the target compiles them: {_listed(sources)}")
        return notes

    def _take_in_new_packages(self) -> None:
        """A top-level package or module that the change adds beside the others, and that they import."""
        layout, files = self.layout, self._change.files
        code = b"".join(self._change.sides_of(file)[1].data or b"" for file in files if self._is_module(file))
        imported = {name.decode() for name in re.findall(rb"(?m)^\s*(?:from|import) +(\w+)", code)}
        for prefix in {posixpath.dirname(place) for place in layout.places}:
            for name in [*imported, *(f"{name}.py" for name in imported)]:
                place = posixpath.join(prefix, name)
                if self._change.after.exists(f"/{place}") and not self._change.before.exists(f"/{place}"):
                    layout.places[place] = name

    def _is_module(self, file: ChangedFile) -> bool:
        return file.path.endswith(".py") and bool(self.layout.installed(file.path)) and not self._is_aside(file.path)

    def _stays_whole(self, file: ChangedFile) -> bool:
        """A diff can rename only a text file, and only within one import root."""
        if not file.is_renamed or any(map(self._why_left_out, file.halves())):
            return not file.is_renamed
        roots = {self.layout.root_of(self.layout.installed(half.path)) for half in file.halves()}
        return len(roots) == 1 and not self._change.is_binary(file)

    def _why_left_out(self, file: ChangedFile) -> str:
        path, installed = file.path, self.layout.installed(file.path)
        if any(fits_glob(name, glob) for name in (path, installed) for glob in self._excluded):
            return _EXCLUDED
        if self._is_aside(path):
            return _ASIDE
        if file.is_submodule:
            raise _refusal(path, "is a submodule, whose code is not in this repository")
        if self._needs_a_build(file):
            raise _refusal(path, "is a compiled source, so only a new build of the package would have the change")
        if not installed or self.layout.is_in_missing_portion(path, self._change.before) or not self._is_shipped(file):
            return _ASIDE if path.endswith(_PROSE) else _NOT_SHIPPED
        if any(side.mode == LINK for side in self._change.sides_of(file)):
            raise _refusal(path, "is a link, which a diff can't change")
        return ""

    def _is_aside(self, path: str) -> bool:
        """In a package, `test`, `testing` and `docs` are often code that others import."""
        installed = self.layout.installed(path)
        *folders, name = installed.split("/")
        if self.layout.is_aside(path) or "tests" in folders:
            return True
        return bool(_TEST_MODULE.fullmatch(name)) and ("test" in folders or not self._has(installed))

    def _is_shipped(self, file: ChangedFile) -> bool:
        """For a file in a package. If the target lacks it, it may have it under another name, or be too old for it."""
        installed = self.layout.installed(file.path)
        suffix = posixpath.splitext(installed)[1]
        if suffix == ".py" or _COMPILED.fullmatch(installed) or self._has(installed):
            return True
        if suffix in _PROSE:
            return self._has_any(posixpath.dirname(installed), [suffix])
        return not file.old_path or self._has_any(installed.partition("/")[0], [suffix])

    def _needs_a_build(self, file: ChangedFile) -> bool:
        """Cython and mypyc compile Python files too."""
        installed = self.layout.installed(file.path)
        if not installed.endswith(".py"):
            return bool(_COMPILED.fullmatch(file.path)) and not self._is_compiled_when_run(file)
        folder, name = posixpath.split(self.layout.in_target(installed))
        namesakes = [each for each in self.layout.target.names(folder) if each.startswith(name.removesuffix("py"))]
        return any(map(_BINARY.fullmatch, namesakes))

    def _is_compiled_when_run(self, file: ChangedFile) -> bool:
        """As JIT kernels are: the target ships such sources, and no binary seems to be built from this one."""
        installed = self.layout.installed(file.path)
        if not installed or not self._has_sources_like(installed):
            return False
        binaries = list(filter(_BINARY.fullmatch, self.layout.files_of(installed.partition("/")[0])))
        is_built = installed.endswith(_CYTHON) or _stem(installed) in map(_stem, binaries)
        return not binaries or not (is_built or self._is_in_build_file(file.path))

    def _has_sources_like(self, installed: str) -> bool:
        """In the nearest folder that the target has. A header also goes with sources, which may include it."""
        folders = [folder[1:] for folder in folders_above(f"/{installed}")]
        nearest = next(each for each in folders if not each or self.layout.target.is_dir(self.layout.in_target(each)))
        suffixes = [posixpath.splitext(installed)[1], *(_SOURCES if installed.endswith(_HEADERS) else ())]
        return self._has_any(nearest, suffixes)

    def _is_in_build_file(self, path: str) -> bool:
        build_files = [posixpath.join(folder, name) for folder in folders_above(f"/{path}") for name in _BUILD_FILES]
        name = re.compile(rf"\b{re.escape(posixpath.basename(path))}\b")
        return any(
            name.search(tree.text(each)) for tree in (self._change.before, self._change.after) for each in build_files
        )

    def _has(self, installed: str) -> bool:
        return self.layout.target.is_file(self.layout.in_target(installed))

    def _has_any(self, folder: str, suffixes: Sequence[str]) -> bool:
        files = self.layout.files_of(folder.partition("/")[0])
        return any(path.startswith(f"{folder}/") and posixpath.splitext(path)[1] in suffixes for path in files)


def _refusal(path: str, problem: str) -> UsageError:
    hint = f"use a release that has the change; if the rest works without this file, add --exclude {path}"
    return UsageError(f"the change can't be carried: {path} {problem}", hint)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].lstrip("_")


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(paths[:_MOST_NAMED]) + more
