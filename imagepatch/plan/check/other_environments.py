"""Judges a patch whose code is also in an environment that the run was not asked to patch."""

from imagepatch.core.drift import Drift
from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.outcome import Outcome

_MOST_NAMED = 3


def first_unpatched_elsewhere(edited: Edited) -> Outcome | None:
    """If such an environment may be the one that runs, the first patch that it lacks, as drifted."""
    for outcome in edited.outcomes:
        if names := edited.unpatched_environments.get(outcome.patch.id):
            try:
                _report(edited, outcome, names)
            except Drift as drift:
                return outcome.as_drifted(drift)
    return None


def _report(edited: Edited, outcome: Outcome, names: list[str]) -> None:
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    fix = "name that under `pythons` in the spec or with --python"
    if outcome.drift:
        if not any(locator.has_package_of(outcome.patch) for locator in edited.locators):
            outcome.drift.fix = f"its package is in {listed}; {fix}"
        return
    fix += ", or rule it out under `pythons` with a leading `!`"
    if edited.selection.view.knows_what_runs:
        outcome.warn(f"its code is not patched in {listed}; {fix}")
    else:
        found = f"it unpatched in {listed}, which may be the one that runs"
        outcome.object_to(Drift("its code in the patched environments only", found, fix=fix, code="other-environment"))
