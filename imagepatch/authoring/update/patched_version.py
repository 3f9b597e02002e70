"""One version of the code, on which a spec's steps are put one by one."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from imagepatch.code.merge.package_versions import Release
from imagepatch.code.merge.three_way import Merge
from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import FileChange, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.alternatives import Chooser
from imagepatch.plan.edit.file_steps import FilePlanner, Placed
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.trial import editor_on
from imagepatch.spec.fingerprint import fingerprint
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.base import PythonStep
from imagepatch.spec.steps.files.file_diff import FileDiff
from imagepatch.targets.view import View


class AppliedSteps(NamedTuple):
    changes: list[FileChange]
    outcome: Outcome


class PatchedVersion:
    """The old or the new version, with the steps that were put on it so far."""

    def __init__(self, view: View, patches: Sequence[Patch]) -> None:
        self.view, self.overlay = view, Overlay(view.tree)
        applicable = editor_on(self.overlay, view, patches).applicable
        self.applicable = {patch.id for patch in applicable if patch.file_steps}
        # A spec is rebased again after each round of faults, and most of the work is the same.
        self.merges: dict[object, Merge] = {}
        self._results: dict[object, AppliedSteps] = {}
        self.proven: set[FileChange] = set()
        self._releases: dict[str, Release] = {}
        self._pristine: dict[str, Release] = {}
        self._edits_seen: dict[str, set[tuple[str, bytes | None]]] = {}  # by each release

    def restart(self) -> None:
        self.overlay.roll_back(0)

    def release(self, root: str) -> Release:
        release = self._releases.setdefault(root, Release(self.overlay, root))
        edits = {(change.path, change.after.data) for change in self.overlay.changes()}
        for path, _ in edits ^ self._edits_seen.get(root, set()):
            release.refresh(posixpath.relpath(path, root))
        self._edits_seen[root] = edits
        return release

    def pristine(self, root: str) -> Release:
        """Without any patch."""
        return self._pristine.setdefault(root, Release(self.view.tree, root))

    def applier(self, patch: Patch, overlay: Overlay | None = None) -> "StepApplier":
        return StepApplier(self.view, overlay or self.overlay, patch, self._results)


class StepApplier:
    """For one patch, in the first environment that has its package. `results` has what steps did in earlier passes."""

    def __init__(self, view: View, overlay: Overlay, patch: Patch, results: dict[object, AppliedSteps]) -> None:
        self.overlay, self._patch, self._results = overlay, patch, results
        planner = editor_on(overlay, view, [patch])
        self._files: FilePlanner = planner.planners_for(patch)[0]
        self.modules = self._files.modules
        self.planner = editor_on(overlay, view.only(self._files.modules.environment), [patch])

    def put(self, steps: Sequence[Placed]) -> AppliedSteps:
        """All or none. Raises Drift."""
        if len(steps) != 1 or not _edits_one_named_file(steps[0]):
            return self._plan(steps)
        key = (self._patch.id, fingerprint([(steps[0].kind, steps[0].step, steps[0].location)]))
        known = self._results.get(key)
        if known and known.changes and all(read_file(self.overlay, each.path) == each.before for each in known.changes):
            for change in known.changes:
                self.overlay.put(change.path, change.after)
            return known
        self._results[key] = self._plan(steps)
        return self._results[key]

    def _plan(self, steps: Sequence[Placed]) -> AppliedSteps:
        mark, outcome = self.overlay.mark(), Outcome(self._patch)
        try:
            for placed in steps:
                self._files.plan(placed, outcome)
        except Drift:
            self.overlay.roll_back(mark)
            raise
        return AppliedSteps(self.overlay.changes(since=mark), outcome)

    def route(self, steps: Sequence[Placed]) -> list[Placed]:
        """Without the alternatives that don't fit. If none of a `one_of` does, with its first."""
        if not any(placed.is_in_alternative for placed in steps):
            return list(steps)
        return Chooser(self.planner.view, self._files, self._patch).route(steps).steps

    def as_named_here(self, placed: Placed) -> Placed:
        """A part of a diff that has two names for its file, under the one that this version has."""
        location = placed.location
        ((candidate,),) = self._files.locator.files_for(location)
        names = [name for name in (*location.file, *location.readings) if candidate.path.endswith(f"/{name}")]
        if not names or names[0] == location.file[0]:
            return placed
        assert isinstance(placed.step, FileDiff)
        step, location = replace(placed.step, path=names[0]), replace(location, file=(names[0],), readings=())
        return replace(placed, step=step, location=location)

    def root_of_part(self, placed: Placed) -> str:
        """Where the paths of a diff start."""
        ((candidate,),) = self._files.locator.files_for(placed.location)
        return candidate.path.removesuffix(placed.location.file[0]).rstrip("/") or "/"

    def split(self, path: str) -> tuple[str, str]:
        """Into the import root and the rest. A file outside every root has only its own folder to move in."""
        root = self._files.modules.root_of(path) or posixpath.dirname(path)
        return root, posixpath.relpath(path, root)

    def root_for(self, relative: str, otherwise: str) -> str:
        return self._files.modules.root_for([relative]) or otherwise


def _edits_one_named_file(placed: Placed) -> bool:
    """Then the same file gives the same result."""
    names = (*placed.location.module, *placed.location.file)
    return len(names) == 1 and not placed.location.has_wildcard and isinstance(placed.step, PythonStep)
