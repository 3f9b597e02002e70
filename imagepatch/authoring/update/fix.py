"""`check --fix`: there is no old version to go by, so it writes only the fixes that rest on no likeness."""

import os
from collections.abc import Sequence

from imagepatch.authoring.draft import Draft, locked_specs
from imagepatch.code.diffs.rewrite import DiffText
from imagepatch.core.record import PACK
from imagepatch.plan.outcome import Advice
from imagepatch.plan.policy import Policy
from imagepatch.plan.result import Plan
from imagepatch.plan.run import plan_run
from imagepatch.spec.editing import NotEditable
from imagepatch.spec.model import Spec
from imagepatch.spec.steps.files.file_diff import FileDiff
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
            with_fix = _with_refreshed_diffs(draft, advice)
            if advice.edits:
                with_fix = with_fix.with_fix(advice)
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


def _with_refreshed_diffs(draft: Draft, advice: Advice) -> Draft:
    patch = draft.patch(advice.patch.id)
    as_written = {placed.number: placed.step for placed in patch.file_steps}
    texts: dict[str, DiffText] = {}
    for placed in advice.patch.file_steps:
        part = placed.step
        if isinstance(part, FileDiff) and part != as_written[placed.number]:
            path = os.path.join(os.path.dirname(patch.origin.file), part.source.name)
            text = texts.setdefault(path, DiffText(part.source.data, is_reversed=part.is_reversed))
            text.set_hunks(text.entries[part.line], part.hunks, part.hashes)
    if texts and patch.spec.startswith(PACK):
        raise NotEditable("it belongs to a built-in pack; upgrade imagepatch, or use a copy of the pack")
    try:
        return draft.with_files({path: text.data() for path, text in texts.items()})
    except UnicodeEncodeError:
        raise NotEditable("the diff's encoding can't hold the file's lines; save it as UTF-8") from None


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
