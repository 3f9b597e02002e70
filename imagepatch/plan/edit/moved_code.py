"""Notices code that has only moved, so that a patch is not skipped for it."""

import posixpath

from imagepatch.core.drift import Drift
from imagepatch.plan.edit.file_steps import FilePlanner
from imagepatch.plan.locate.locator import Candidate, Locator
from imagepatch.plan.outcome import Outcome
from imagepatch.spec.location import Location
from imagepatch.spec.model import Patch


def moved(place: str, path: str, fix: str) -> Drift:
    return Drift("the code where the patch says, or not at all", f"it in {place}", path=path, fix=fix, code="moved")


def check_not_misplaced(locator: Locator, outcome: Outcome) -> None:
    """For a patch whose package seems to be missing. Its path, or the import root, may be some folders off."""
    for location in dict.fromkeys(placed.location for placed in outcome.patch.file_steps):
        if locator.has_package(location):
            continue
        for relative in location.relative_paths:
            if path := locator.with_other_prefix(relative):
                fix = "start the patch's path, or --path, at the folder that holds the package"
                outcome.object_to(moved(locator.modules.tree.shown(path), path, fix))
                return


def check_not_moved(planner: FilePlanner, outcome: Outcome) -> None:
    """For a patch whose package is there, without its module or file."""
    patch = outcome.patch
    for location in dict.fromkeys(placed.location for placed in patch.file_steps):
        for candidate in planner.locator.others_in_package(location):
            if holds_the_code(planner, patch, location, candidate):
                place = candidate.module if location.module else planner.modules.tree.shown(candidate.path)
                key = "module" if location.module else "file"
                outcome.object_to(moved(place, candidate.path, f"add that to `{key}`"))
                return


def holds_the_code(planner: FilePlanner, patch: Patch, location: Location, candidate: Candidate) -> bool:
    """Whether the patch's first step would apply there, or the file has the same name and some of its code."""
    steps = [placed for placed in patch.file_steps if placed.location == location and not placed.step.creates_files]
    anchored = [placed for placed in steps if placed.step.anchored]
    is_namesake = _stem(candidate.path) in map(_stem, location.relative_paths)
    if not anchored:
        return is_namesake and bool(steps)
    data = planner.modules.tree.read(candidate.path)
    firsts = [placed for placed in anchored if placed is anchored[0] or placed.rules_out(anchored[0])]
    telling = anchored if is_namesake else firsts
    for placed in telling:
        found = planner.trial(patch, placed, candidate) if placed.step.may_hold(data) else "absent"
        if found == "writes" or (found == "differs" and is_namesake):
            return True
    return False


def _stem(path: str) -> str:
    return posixpath.basename(path.removesuffix("/__init__.py").removesuffix(".py"))
