"""`check --fix`: there is no old version to go by, so it writes only the fixes that rest on no likeness."""

from collections.abc import Sequence

from imagepatch.authoring.draft import Draft, locked_specs
from imagepatch.plan.outcome import Advice
from imagepatch.plan.policy import Policy
from imagepatch.plan.result import Plan
from imagepatch.plan.run import plan_run
from imagepatch.spec.editing import NotEditable
from imagepatch.spec.model import Spec
from imagepatch.targets.open import each_view
from imagepatch.targets.reference import Reference


def fix_spec(spec: Spec, references: Sequence[Reference]) -> tuple[Spec, list[str]]:
    """Returns the spec as it is written now, and a note on each fix."""
    draft, notes = Draft.of(spec), []
    plans = _plans(draft.spec, references)
    tried: set[tuple[str, str]] = set()
    while advice := _next_advice(plans, tried):
        tried.add((advice.patch.id, advice.words))
        try:
            if not advice.is_certain:
                raise NotEditable(
                    f"only the old version can show that this is right: {advice.words}; use `imagepatch update`"
                )
            if advice.rival:
                raise NotEditable(f"another fix applies too: {advice.rival}")
            with_fix = draft.with_fix(advice)
            new_plans = _plans(with_fix.spec, references)
            _refuse_new_drift(plans, new_plans)
        except NotEditable as reason:
            notes.append(f"{advice.patch.id} is not fixed, since {reason}")
            continue
        draft, plans = with_fix, new_plans
        notes.append(f"fixed {advice.patch.id} in {advice.patch.origin.file}: {advice.words}")
    with locked_specs(spec.files):
        draft.write()
    return draft.spec, notes


def _plans(spec: Spec, references: Sequence[Reference]) -> list[Plan]:
    return [plan_run(spec, view, Policy()) for reference in references for view in each_view(reference)]


def _next_advice(plans: Sequence[Plan], tried: set[tuple[str, str]]) -> Advice | None:
    untried = (
        advice for plan in plans for advice in plan.advice.values() if (advice.patch.id, advice.words) not in tried
    )
    return next(untried, None)


def _refuse_new_drift(before: Sequence[Plan], after: Sequence[Plan]) -> None:
    for old, new in zip(before, after, strict=True):
        for was, now in zip(old.result.patches, new.result.patches, strict=True):
            if now.state == "drifted" and was.state != "drifted":
                raise NotEditable(f"{now.id} would then drift on {new.result.target or 'this target'}")
