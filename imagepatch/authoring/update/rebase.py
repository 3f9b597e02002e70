"""Rebases a whole spec from one version to the next, and proves the result. It writes nothing."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.authoring.draft import Draft
from imagepatch.authoring.update.baseline import Baseline
from imagepatch.authoring.update.patch_conflict import PatchConflict, keys_of_all
from imagepatch.authoring.update.patched_version import PatchedVersion
from imagepatch.authoring.update.proof import (
    Faults,
    broken_code,
    failed_plans,
    ineffective_edits,
    lost_attributes,
    misfitting_calls,
)
from imagepatch.authoring.update.rebase_patch import RebasedPatch, rebase_patch
from imagepatch.authoring.update.rebase_state import RebaseInputs, RebaseState
from imagepatch.core.results import Result
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.plan.trial import editor_on
from imagepatch.spec.model import Patch
from imagepatch.targets.view import View

_MOST_ROUNDS = 5


class RebasedSpec(NamedTuple):
    draft: Draft
    patches: dict[str, RebasedPatch]  # by id; those that are not for the new version are missing
    proof: Result  # of planning the draft on the new version

    @property
    def conflicts(self) -> list[PatchConflict]:
        return [conflict for rebased_patch in self.patches.values() for conflict in rebased_patch.state.conflicts]

    @property
    def resolved(self) -> list[PatchConflict]:
        return [conflict for rebased_patch in self.patches.values() for conflict in rebased_patch.state.resolved]


def rebase_spec(
    start: Draft, old: View, new: View, earlier: Sequence[PatchConflict] = (), *, only: str = ""
) -> RebasedSpec:
    """What fails its proof becomes a conflict, and all is rebased again without it.

    `only` is the id of a backport. The other patches stay as they are, and those ahead of it count as the new version.
    """
    chosen, onto = start.spec.patches, new
    if only:
        onto = with_patches(new, list(itertools.takewhile(lambda patch: patch.id != only, chosen)))
        chosen = tuple(patch for patch in chosen if patch.id == only)
    baseline = Baseline(onto if old is new else old, chosen, keys_of_all(earlier))
    new_version = PatchedVersion(onto, chosen)
    faults: Faults = {}
    for _ in range(_MOST_ROUNDS):
        new_version.restart()
        draft, patches = _rebase_patches(RebaseInputs(baseline, new_version, earlier, dict(faults)), start)
        states = [rebased_patch.state for rebased_patch in patches.values()]
        found, proof = _faults(states, draft, new)
        if only and not found:
            found = lost_attributes(states)
        if found.keys() <= faults.keys():
            break
        faults = {**found, **faults}
    return RebasedSpec(draft, patches, proof or _plan(draft, new, states))


def with_patches(view: View, patches: Sequence[Patch]) -> View:
    """The same version, with those of the patches that apply to it."""
    overlay = Overlay(view.tree)
    on_files = [dataclasses.replace(patch, image_steps=()) for patch in patches if patch.file_steps]
    planner = editor_on(overlay, view, on_files, is_trial=True)
    for patch in planner.applicable:
        planner.plan(patch)
    return view.on(overlay)


def _rebase_patches(inputs: RebaseInputs, start: Draft) -> tuple[Draft, dict[str, RebasedPatch]]:
    draft, patches = start, {}
    for patch in start.spec.patches:
        if patch.id in inputs.new.applicable:
            patches[patch.id] = rebase_patch(inputs, draft, patch)
            draft = patches[patch.id].draft
    return draft, patches


def _faults(states: Sequence[RebaseState], draft: Draft, new: View) -> tuple[Faults, Result | None]:
    """Also the plan, if one was needed."""
    if faults := {**ineffective_edits(states), **misfitting_calls(states)}:
        return faults, None
    if any(state.conflicts for state in states):
        return broken_code(states), None
    proof = _plan(draft, new, states)
    if all(patch.state != "drifted" for patch in proof.patches):
        return {}, proof
    return broken_code(states) or failed_plans(states, proof), proof


def _plan(draft: Draft, new: View, states: Sequence[RebaseState]) -> Result:
    in_conflict = {state.patch.id for state in states if state.conflicts}
    return plan_run(draft.spec, new, Policy(), unadvised=in_conflict).result
