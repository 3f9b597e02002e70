"""The goal `not_imported`: follows import-time imports through the patched code."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from imagepatch.code.environments.modules import Module, Modules
from imagepatch.code.index.index import Index
from imagepatch.code.syntax.imports import is_within
from imagepatch.core.codes import accept_line
from imagepatch.core.results import GoalResult
from imagepatch.plan.check.import_search import ImportSearch, Link
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.policy import Policy
from imagepatch.spec.model import NotImported

_MOST_NAMED = 3


def goal_result(
    goal: NotImported, indexes: Sequence[Index], outcomes: Mapping[str, Outcome], policy: Policy
) -> GoalResult:
    """The goal must hold in every environment that has its modules. Each has the index that its steps used."""
    ours = [outcomes[patch.id] for patch in goal.patches]
    may_be_absent = bool(ours) and all(outcome.skipped or outcome.patch.optional for outcome in ours)
    results = []
    concerned = [index for index in indexes if _is_concerned(goal, index.modules, ours)]
    for index in concerned or indexes:
        packages = _patched_packages(index.modules, ours)
        none_applies = may_be_absent and not packages
        here = _as_far_as_here(goal, index, concerned)
        unknown = None if none_applies else _missing_scope(goal, concerned or indexes)
        results.append(unknown or _check_goal(here, index, packages, none_applies=none_applies))
    unmet = [result for result in results if not result.ok and result.code not in goal.accept]
    if not unmet:
        return dataclasses.replace(results[0], ok=True, code="", origin=goal.origin)
    worst = min(unmet, key=lambda result: result.code != "goal-unmet")
    accept = accept_line(worst.code, goal.accept)
    return dataclasses.replace(worst, severity=policy.of_drift(None), origin=goal.origin, accept=accept)


def _missing_scope(goal: NotImported, indexes: Sequence[Index]) -> GoalResult | None:
    """Nothing is found in a package that isn't there, so the goal would seem to be met."""
    if "unknown-scope" in goal.accept:
        return None
    for name in goal.within:
        if not any(index.modules.find(name) for index in indexes):
            message = (
                f"can't tell what {name}, of `within`, imports: it is not in {indexes[0].modules.environment.name}"
            )
            return GoalResult(False, message, code="unknown-scope")
    return None


def _is_concerned(goal: NotImported, modules: Modules, outcomes: Sequence[Outcome]) -> bool:
    if goal.by:
        return any(modules.is_installed(name.removesuffix(".**")) for name in goal.by)
    return bool(_patched_packages(modules, outcomes))


def _as_far_as_here(goal: NotImported, index: Index, concerned: Sequence[Index]) -> NotImported:
    """Without the entries of `by` whose package only other environments have."""

    def is_elsewhere(name: str) -> bool:
        holding = [each for each in concerned if each.modules.is_installed(name.removesuffix(".**"))]
        return bool(holding) and index not in holding

    return dataclasses.replace(goal, by=tuple(name for name in goal.by if not is_elsewhere(name)))


def _patched_packages(modules: Modules, outcomes: Sequence[Outcome]) -> list[str]:
    names: list[str] = []
    for outcome in outcomes:
        if not outcome.skipped or outcome.is_obsolete:
            names += [name for placed in outcome.patch.file_steps for name in placed.location.module]
        names += [modules.name_of(path) for path, root in outcome.files.items() if root and path.endswith(".py")]
    packages = {name.partition(".")[0] for name in names}
    return sorted(package for package in packages if modules.find(package))


def _check_goal(goal: NotImported, index: Index, packages: list[str], none_applies: bool) -> GoalResult:
    """`packages` are those that the goal's spec patches."""
    modules = index.modules
    wanted = goal.by or tuple(f"{package}.**" for package in packages)
    starts: list[Module] = []
    for name in wanted:
        found = modules.named(name)
        if not found and not none_applies:
            return GoalResult(
                False, f"can't tell what {name} imports: it is not in {modules.environment.name}", code="unknown-scope"
            )
        starts += found
    if not starts:
        if none_applies:
            return GoalResult(True, f"{goal.module}: nothing to check, since the spec's patches were skipped")
        return GoalResult(
            False,
            f"can't tell who must not import {goal.module}: no package is patched, so give `by`",
            code="unknown-scope",
        )
    search = ImportSearch(goal, index, wanted)
    chain = search.chain([module for module in starts if not is_within(module.name, goal.module)])
    subject = ", ".join(wanted).replace(".**", " (every module)")
    if chain:
        unmet = _unmet(goal, chain)
        if unmet.code not in goal.accept or not search.given_up_at:
            return unmet
    if search.given_up_at:
        message = (
            f"no plain import leads from {subject} to {goal.module}, but there are more calls than can be followed, "
            f"at {search.given_up_at}; a patch's `test` can import it for real"
        )
        return GoalResult(False, message, code="unchecked")
    message = f"{goal.module} is not imported by {subject}"
    if search.unparsed:
        message += f"; only top-level lines were read in {_some(search.unparsed)}, which can't be parsed"
    if search.compiled:
        message += f"; there is no source to read for {_some(search.compiled)}"
    if search.computed:
        message += f"; can't tell which module is imported at {_some(search.computed)}"
    return GoalResult(True, message)


def _unmet(goal: NotImported, chain: list[Link]) -> GoalResult:
    names = " -> ".join([*(link.importer for link in chain), chain[-1].imported])
    lines = tuple(link.description for link in chain)
    if all(link.is_sure for link in chain):
        return GoalResult(False, f"{goal.module} is imported at import time: {names}", chain=lines, code="goal-unmet")
    message = f"{goal.module} may be imported at import time, depending on what happens at run time: {names}"
    return GoalResult(False, message, chain=lines, code="may-import")


def _some(names: Iterable[str]) -> str:
    ordered = sorted(names)
    text = ", ".join(ordered[:_MOST_NAMED])
    if len(ordered) > _MOST_NAMED:
        text += f" and {len(ordered) - _MOST_NAMED} more"
    return text
