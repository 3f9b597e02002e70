"""Carries a whole spec from one version to the next, and proves the result. It writes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from imagepatch.authoring.draft import Draft
from imagepatch.authoring.update.baseline import Baseline
from imagepatch.authoring.update.held_back import Hold, keys_of_all
from imagepatch.authoring.update.patch_state import Setting, Work
from imagepatch.authoring.update.patched_version import Side
from imagepatch.authoring.update.proof import Faults, broken_code, failed_plans, idle_edits, misfitting_calls
from imagepatch.authoring.update.rebase_patch import Carriage, carry_patch
from imagepatch.core.results import Result
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.targets.view import View

_MOST_ROUNDS = 5


class Carried(NamedTuple):
    draft: Draft
    patches: dict[str, Carriage]  # by id; those that are not for the new version are missing
    proof: Result  # of planning the draft on the new version

    @property
    def holds(self) -> list[Hold]:
        return [hold for carriage in self.patches.values() for hold in carriage.work.holds]

    @property
    def resolved(self) -> list[Hold]:
        return [hold for carriage in self.patches.values() for hold in carriage.work.resolved]


def carry_spec(start: Draft, old: View, new: View, earlier: Sequence[Hold] = ()) -> Carried:
    """What fails its proof is held back, and all is carried again without it."""
    spec = start.spec
    baseline, side = Baseline(old, spec.patches, keys_of_all(earlier)), Side(new, spec.patches)
    faults: Faults = {}
    for _ in range(_MOST_ROUNDS):
        side.restart()
        draft, patches = _carry_patches(Setting(baseline, side, earlier, dict(faults)), start)
        found, proof = _faults([carriage.work for carriage in patches.values()], draft, new)
        if found.keys() <= faults.keys():
            break
        faults = {**found, **faults}
    return Carried(draft, patches, proof or _plan(draft, new))


def _carry_patches(setting: Setting, start: Draft) -> tuple[Draft, dict[str, Carriage]]:
    draft, patches = start, {}
    for patch in start.spec.patches:
        if patch.id in setting.new.applicable:
            patches[patch.id] = carry_patch(setting, draft, patch)
            draft = patches[patch.id].draft
    return draft, patches


def _faults(works: Sequence[Work], draft: Draft, new: View) -> tuple[Faults, Result | None]:
    """Also the plan, if one was needed."""
    if faults := {**idle_edits(works), **misfitting_calls(works)}:
        return faults, None
    if any(work.holds for work in works):
        return broken_code(works), None
    proof = _plan(draft, new)
    if all(patch.state != "drifted" for patch in proof.patches):
        return {}, proof
    return broken_code(works) or failed_plans(works, proof), proof


def _plan(draft: Draft, new: View) -> Result:
    return plan_run(draft.spec, new, Policy()).result
