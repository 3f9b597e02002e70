"""Plans a spec on a wheel, which can carry only the steps on its own files."""

from collections.abc import Sequence
from dataclasses import replace

from imagepatch.code.diffs.names import fits_glob
from imagepatch.code.environments.distributions import installed_version
from imagepatch.core.errors import UsageError
from imagepatch.core.results import Change, PatchResult
from imagepatch.plan.locate.locator import Locator
from imagepatch.plan.locate.stage import locators_for
from imagepatch.plan.policy import Policy
from imagepatch.plan.result import Plan
from imagepatch.plan.run import plan_run
from imagepatch.spec.location import Condition
from imagepatch.spec.model import Goal, NotImported, Patch, Spec
from imagepatch.targets.view import View

_INSTALLED_MODES = (0o644, 0o755)
_SPLIT = "give the steps on each package, and those on absolute paths, a patch of their own"


def plan_wheel(spec: Spec, view: View, policy: Policy) -> Plan:
    (locator,) = locators_for(view, view.tree)
    if not any(locator.has_any_place_for(patch) for patch in spec.patches):
        raise UsageError(f"the spec has no patch for {view.name}", "name the wheel of a package that it patches")
    goals = tuple(goal for goal in spec.goals if _can_be_judged(goal, locator))
    plan = plan_run(replace(spec, goals=goals), view, policy)
    notes = [
        f"the goal at {goal.origin} was skipped, since it needs more than {view.name}"
        for goal in spec.goals
        if goal not in goals
    ]
    patches = [
        _as_delivered(patch, result, plan.result.changes, locator, policy)
        for patch, result in zip(spec.all_patches, plan.result.patches, strict=True)
    ]
    return plan._replace(result=replace(plan.result, patches=tuple(patches), notes=(*plan.result.notes, *notes)))


def _can_be_judged(goal: Goal, locator: Locator) -> bool:
    if not isinstance(goal, NotImported):
        return False
    return all(locator.modules.is_installed(name.removesuffix(".**")) for name in (*goal.by, *goal.within))


def _as_delivered(
    patch: Patch, result: PatchResult, changes: Sequence[Change], locator: Locator, policy: Policy
) -> PatchResult:
    if result.state == "drifted" and _lacks_a_package(patch, locator):
        hint = f"a wheel can't carry half of a patch; {_SPLIT}"
        return replace(result, hint=hint, hint_tried=False, accept="")
    if result.state not in ("pending", "present"):
        return result
    _refuse_what_needs_more(patch, result, locator)
    warnings = _left_out(patch, locator)
    for change in changes:
        if change.path in result.files and change.mode_after not in _INSTALLED_MODES:
            warnings.append(f"{change.path} won't get the mode {change.mode_after:04o}, since a wheel can't set that")
    if not warnings:
        return result
    return replace(result, severity=policy.warning, warnings=(*result.warnings, *warnings))


def _lacks_a_package(patch: Patch, locator: Locator) -> bool:
    steps = [placed for placed in patch.file_steps if not (placed.step.creates_files or placed.is_in_alternative)]
    return not all(locator.has_package(placed.location) for placed in steps)


def _refuse_what_needs_more(patch: Patch, result: PatchResult, locator: Locator) -> None:
    """The plan takes the wheel's top for `/`, and a condition that it can't answer for true."""
    for placed in patch.file_steps:
        for file in placed.location.file:
            if file.startswith("/") and any(path == file[1:] or fits_glob(path, file) for path in result.files):
                raise UsageError(f"{placed.origin}: {patch.id} also writes {file}, which a wheel can't carry", _SPLIT)
    if patch.only_if and not _can_be_answered(patch.only_if, locator):
        message = f"{patch.origin}: the `only_if` of {patch.id} looks at code that is not in the wheel"
        raise UsageError(message, "take the condition out, or use `imagepatch apply` where that code is installed")


def _left_out(patch: Patch, locator: Locator) -> list[str]:
    warnings = [
        f"its `{placed.kind}` step was skipped, since it works on an image"
        for placed in (*patch.package_steps, *patch.image_steps)
    ]
    for requirement in patch.requires:
        if not installed_version(locator.modules, requirement.name):
            warnings.append(f"it requires {requirement}, which the wheel can't check")
    if patch.obsolete_if and not _can_be_answered(patch.obsolete_if, locator):
        warnings.append("its `obsolete_if` was not checked, since it looks at code that is not in the wheel")
    return warnings


def _can_be_answered(condition: Condition, locator: Locator) -> bool:
    return any(locator.has_package(location) for location in condition.locations)
