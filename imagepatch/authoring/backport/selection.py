"""Which of the changed files are carried, which are left out, and which stand in the way."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from imagepatch.authoring.backport.changed_files import ChangedFile, Sides
from imagepatch.authoring.backport.layout import Layout
from imagepatch.code.diffs.names import fits_glob
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import LINK
from imagepatch.core.trees.tree import Tree, folders_above

_CYTHON = (".pyx", ".pxd", ".pxi")
_COMPILED = re.compile(
    r".*\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inc|inl|hip|mm|rs|go|f|f90|pyx|pxd|pxi)(\.(in|tp|src))?", re.IGNORECASE
)
_BINARY = re.compile(r".*\.(so(\.\d+)*|pyd|dylib)")
_BUILD_FILES = ("setup.py", "CMakeLists.txt", "meson.build")
_TEST_MODULE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py")
_PROSE = (".md", ".rst")
_MOST_NAMED = 10

_ASIDE, _NOT_SHIPPED, _EXCLUDED = "they are tests or docs", "the target doesn't ship them", "--exclude names them"


class Selection:
    """Raises UsageError for a change that a patch can't make."""

    def __init__(
        self, files: Sequence[ChangedFile], sides: Sides, layout: Layout, target: Tree, excluded: Sequence[str]
    ) -> None:
        self._sides, self._layout, self._target, self._excluded = sides, layout, target, excluded
        self.carried: list[ChangedFile] = []
        self._left_out: dict[str, list[str]] = defaultdict(list)  # by the reason
        for file in files:
            if not layout.installed(file.path) and not layout.is_aside(file.path):
                layout.follow_copied_folder(file.path)
        self._take_in_new_packages(files)
        for file in files:
            for part in [file] if self._stays_whole(file) else file.halves():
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

    def _take_in_new_packages(self, files: Sequence[ChangedFile]) -> None:
        """A top-level package or module that the change adds beside the others, and that they import."""
        layout = self._layout
        code = b"".join(self._sides.of(file)[1].data or b"" for file in files if self._is_module(file))
        imported = {name.decode() for name in re.findall(rb"(?m)^\s*(?:from|import) +(\w+)", code)}
        for prefix in {posixpath.dirname(place) for place in layout.places}:
            for name in [*imported, *(f"{name}.py" for name in imported)]:
                place = posixpath.join(prefix, name)
                if self._sides.after.exists(f"/{place}") and not self._sides.before.exists(f"/{place}"):
                    layout.places[place] = name

    def _is_module(self, file: ChangedFile) -> bool:
        return file.path.endswith(".py") and bool(self._layout.installed(file.path)) and not self._is_aside(file.path)

    def _stays_whole(self, file: ChangedFile) -> bool:
        """A diff can rename only a text file, and only within one import root."""
        if not file.is_renamed or any(map(self._why_left_out, file.halves())):
            return not file.is_renamed
        roots = {self._layout.root_of(self._layout.installed(half.path)) for half in file.halves()}
        return len(roots) == 1 and not self._sides.is_binary(file)

    def _why_left_out(self, file: ChangedFile) -> str:
        path, installed = file.path, self._layout.installed(file.path)
        if any(fits_glob(name, glob) for name in (path, installed) for glob in self._excluded):
            return _EXCLUDED
        if self._is_aside(path):
            return _ASIDE
        if file.is_submodule:
            raise _refusal(path, "is a submodule, whose code is not in this repository")
        if _COMPILED.fullmatch(path):
            if not self._is_compiled_when_run(file):
                raise _refusal(path, "is a compiled source, so only a new build of the package would have the change")
        elif not installed or self._layout.is_in_missing_portion(path) or not self._is_shipped(file):
            return _ASIDE if path.endswith(_PROSE) else _NOT_SHIPPED
        if any(side.mode == LINK for side in self._sides.of(file)):
            raise _refusal(path, "is a link, which a diff can't change")
        return ""

    def _is_aside(self, path: str) -> bool:
        """In a package, `test`, `testing` and `docs` are often code that others import."""
        installed = self._layout.installed(path)
        *folders, name = installed.split("/")
        if self._layout.is_aside(path) or "tests" in folders:
            return True
        return bool(_TEST_MODULE.fullmatch(name)) and ("test" in folders or not self._has(installed))

    def _is_shipped(self, file: ChangedFile) -> bool:
        """For a file in a package. If the target lacks it, it may have it under another name, or be too old for it."""
        installed = self._layout.installed(file.path)
        if installed.endswith(".py") or self._has(installed):
            return True
        if installed.endswith(_PROSE):
            return self._has_its_kind(installed, posixpath.dirname(installed))
        return not file.old_path or self._has_its_kind(installed, installed.partition("/")[0])

    def _is_compiled_when_run(self, file: ChangedFile) -> bool:
        """As JIT kernels are: the target ships such sources, and no binary seems to be built from this one."""
        installed = self._layout.installed(file.path)
        package = installed.partition("/")[0]
        if not installed or not self._has_its_kind(installed, package):
            return False
        binaries = [path for path in self._layout.files_of(package) if _BINARY.fullmatch(path)]
        if not binaries:
            return True
        if installed.endswith(_CYTHON) or _stem(installed) in map(_stem, binaries) or self._is_in_build_file(file.path):
            return False
        siblings = [path for path in self._layout.files_of(package) if _COMPILED.fullmatch(path)]
        return posixpath.dirname(installed) in map(posixpath.dirname, siblings)

    def _is_in_build_file(self, path: str) -> bool:
        build_files = [posixpath.join(folder, name) for folder in folders_above(f"/{path}") for name in _BUILD_FILES]
        name = re.compile(rf"\b{re.escape(posixpath.basename(path))}\b")
        return any(name.search(tree.text(each)) for tree in self._sides for each in build_files)

    def _has(self, installed: str) -> bool:
        return self._target.is_file(self._layout.in_target(installed))

    def _has_its_kind(self, installed: str, folder: str) -> bool:
        suffix = posixpath.splitext(installed)[1]
        files = self._layout.files_of(installed.partition("/")[0])
        return any(path.startswith(f"{folder}/") and posixpath.splitext(path)[1] == suffix for path in files)


def _refusal(path: str, problem: str) -> UsageError:
    hint = f"use a release that has the change; if the rest works without this file, add --exclude {path}"
    return UsageError(f"the change can't be carried: {path} {problem}", hint)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].lstrip("_")


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(paths[:_MOST_NAMED]) + more
