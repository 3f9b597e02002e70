"""Notices code that has only moved, so that a patch is neither skipped for it nor left in a file that nothing runs."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from imagepatch.code.environments.modules import Modules
from imagepatch.code.syntax.imports import is_within
from imagepatch.code.syntax.walk import first_part, last_part
from imagepatch.core.drift import Drift
from imagepatch.plan.edit.conditions import has_package
from imagepatch.plan.locate.locator import Candidate, alternatives
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.location import Location
from imagepatch.spec.model import Patch

if TYPE_CHECKING:
    from imagepatch.plan.edit.file_steps import FilePlanner, Placed

_PROJECT_FOLDERS = ("src", "python", "lib")  # where a repository keeps its package
_TOP_LEVEL_NAME = re.compile(rb"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]+)?=)", re.MULTILINE)


def relative_paths(location: Location) -> list[str]:
    """The files that it may mean, as they would be written under `file`."""
    stems = [name.removesuffix(".**").replace(".", "/") for name in location.module]
    return [*location.file, *(stem + suffix for stem in stems for suffix in (".py", "/__init__.py"))]


def moved(place: str, path: str, fix: str) -> Drift:
    return Drift("the code where the patch says, or not at all", f"it in {place}", path=path, fix=fix, code="moved")


def check_not_misplaced(modules: Modules, outcome: Outcome) -> None:
    """For a patch whose package seems to be missing. Its path, or the import root, may be some folders off."""
    for location in dict.fromkeys(placed.location for placed in outcome.patch.file_steps):
        for relative in relative_paths(location) if not has_package(modules, location) else ():
            if path := _with_other_prefix(modules, relative):
                fix = "start the patch's path, or --path, at the folder that holds the package"
                outcome.object_to(moved(modules.tree.shown(path), path, fix))
                return


def _with_other_prefix(modules: Modules, relative: str) -> str | None:
    parts = relative.strip("/").split("/")
    shortest = 3 if parts[-1] == "__init__.py" else 2  # a bare name is too likely by chance
    tails = ["/".join(parts[start:]) for start in range(1, len(parts) - shortest + 1)]
    longer = [f"{folder}/{relative}" for folder in _PROJECT_FOLDERS]
    for root in modules.roots:
        if root in modules.environment.standard_library:
            continue
        for path in [posixpath.join(root, other) for other in (*tails, *longer)]:
            if modules.tree.is_file(path):
                return path
    return None


def check_not_moved(planner: "FilePlanner", outcome: Outcome) -> None:
    """For a patch whose package is there, without its module or file."""
    patch = outcome.patch
    for location in dict.fromkeys(placed.location for placed in patch.file_steps):
        for candidate in others_in_package(planner.modules, location):
            if holds_the_code(planner, patch, location, candidate):
                place = candidate.module if location.module else planner.modules.tree.shown(candidate.path)
                key = "module" if location.module else "file"
                outcome.object_to(moved(place, candidate.path, f"add that to `{key}`"))
                return


def others_in_package(modules: Modules, location: Location) -> Iterator[Candidate]:
    """The modules of a location's package that it doesn't name. For another kind of file, those of the same name."""
    named = {candidate.path for group in alternatives(modules, location) for candidate in group}
    names = {posixpath.basename(file) for file in location.file if not file.endswith(".py")}
    package = location.package
    for module in modules.walk(package) if package.isidentifier() else ():
        paths = [posixpath.join(folder, name) for folder in module.folders for name in names]
        if not names and module.source:
            paths = [module.source]
        for path in map(modules.canonical, paths):
            if path not in named and modules.tree.is_file(path):
                yield Candidate(path, module.name)


def holds_the_code(planner: "FilePlanner", patch: Patch, location: Location, candidate: Candidate) -> bool:
    """Whether the patch's first step would apply there, or the file has the same name and some of its code."""
    steps = [placed for placed in patch.file_steps if placed.location == location and not placed.step.creates_files]
    anchored = [placed for placed in steps if placed.step.anchored]
    is_namesake = _stem(candidate.path) in map(_stem, relative_paths(location))
    if not anchored:
        return is_namesake and bool(steps)
    data = planner.modules.tree.read(candidate.path)
    firsts = [placed for placed in anchored if placed is anchored[0] or placed.rules_out(anchored[0])]
    for placed in anchored if is_namesake else firsts:
        found = planner.trial(patch, placed, candidate) if placed.step.may_hold(data) else "absent"
        if found == "writes" or (found == "differs" and is_namesake):
            return True
    return False


def _stem(path: str) -> str:
    return posixpath.basename(path.removesuffix("/__init__.py").removesuffix(".py"))


def new_name_of(planner: "FilePlanner", patch: Patch, placed: "Placed", old: Candidate) -> Candidate | None:
    """If nothing imports a module, another that is imported, and has most of its definitions and the step's code."""
    modules = planner.modules
    if not old.path.endswith(".py") or "." not in old.module or not modules.tree.is_file(old.path):
        return None
    files = {
        module.name: (module.path or "", data) for module, data in planner.jobs.index.contents(first_part(old.module))
    }
    if _is_imported(old.module, files):
        return None
    names = _top_level_names(modules.tree.read(old.path))
    for name, (path, data) in files.items():
        if (
            name == old.module
            or not placed.step.may_hold(data)
            or 2 * len(names & _top_level_names(data)) <= len(names)
        ):
            continue
        candidate = Candidate(modules.canonical(path), name)
        if _is_imported(name, files) and planner.trial(patch, placed, candidate) != "absent":
            return candidate
    return None


def _is_imported(module: str, files: dict[str, tuple[str, bytes]]) -> bool:
    """Whether it, and each package that holds it, is named from outside. It goes by words, and errs toward yes."""
    while "." in module:
        word = re.escape(last_part(module).encode())
        naming = re.compile(rb"\.%b\b|import[\w\s,(]*\b%b\b" % (word, word))
        outside = [data for name, (_, data) in files.items() if not is_within(name, module)]
        if not any(last_part(module).encode() in data and naming.search(data) for data in outside):
            return False
        module = module.rpartition(".")[0]
    return True


def _top_level_names(data: bytes) -> set[bytes]:
    return {b"".join(groups) for groups in _TOP_LEVEL_NAME.findall(data)} - {b"logger", b"__all__"}
