"""Which of a spec's patches the user has turned on, and the rules that say which go together."""

import dataclasses
import fnmatch
from collections.abc import Collection, Sequence

from imagepatch.core.errors import UsageError, choose_from
from imagepatch.spec.model import Patch, Spec
from imagepatch.spec.yaml_nodes import spec_error


def refuse_unknown_ids(patches: Sequence[Patch]) -> None:
    ids = [patch.id for patch in patches]
    known = set(ids)
    for patch in patches:
        for key, named in (("needs", patch.needs), ("conflicts", patch.conflicts)):
            for other in named:
                if other == patch.id:
                    raise spec_error(patch.origin, f"`{key}` names the patch itself", "remove that entry")
                if other not in known:
                    raise spec_error(
                        patch.origin, f"`{key}` names `{other}`, which no spec has", choose_from(other, ids)
                    )


def choose(spec: Spec, only: Sequence[str], skip: Sequence[str]) -> Spec:
    """Each entry is an id or a glob, or several with commas between them."""
    ids = [patch.id for patch in spec.patches]
    wanted = _matching("--only", only, ids) if only else set(ids)
    unwanted = _matching("--skip", skip, ids)
    if ids and not wanted - unwanted and only:
        raise UsageError("--skip leaves out all that --only names", "drop one of the two")
    chosen = without(spec, {each for each in ids if each not in wanted or each in unwanted})
    _refuse_broken_rules(chosen)
    return chosen


def without(spec: Spec, ids: Collection[str]) -> Spec:
    """A goal goes too if all the patches of its spec do."""
    if not ids:
        return spec
    goals = [goal for goal in spec.goals if not goal.patches or any(patch.id not in ids for patch in goal.patches)]
    return dataclasses.replace(
        spec,
        patches=tuple(patch for patch in spec.patches if patch.id not in ids),
        skipped=(*spec.skipped, *(patch for patch in spec.patches if patch.id in ids)),
        goals=tuple(goals),
    )


def _matching(flag: str, given: Sequence[str], ids: Sequence[str]) -> set[str]:
    found = set()
    patterns = [each.strip() for entry in given for each in entry.split(",")]
    for pattern in patterns:
        matches = [each for each in ids if fnmatch.fnmatchcase(each, pattern)]
        if not matches:
            raise UsageError(f"{flag} {pattern}: no patch has such an id", choose_from(pattern, ids))
        found.update(matches)
    return found


def _refuse_broken_rules(spec: Spec) -> None:
    skipped = set(spec.skipped_ids)
    for patch in spec.patches:
        for other in patch.needs:
            if other in skipped:
                raise spec_error(
                    patch.origin, f"`{patch.id}` needs `{other}`, which is left out", "choose both, or neither"
                )
        for other in patch.conflicts:
            if other not in skipped:
                raise spec_error(patch.origin, f"`{patch.id}` conflicts with `{other}`", "leave one out with --skip")
