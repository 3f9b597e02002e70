"""The first stage: which patches go in, which come out, and what the files are before that."""

from collections.abc import Sequence

from imagepatch.plan.outcome import Outcome
from imagepatch.plan.request import Leftover, Request, Setbacks
from imagepatch.plan.select.earlier_versions import CannotPrune, without_earlier_versions
from imagepatch.plan.select.leftovers import find_leftovers, stages_by_path
from imagepatch.plan.select.lineage import Lineage
from imagepatch.plan.select.selection import Selection
from imagepatch.spec.model import Patch
from imagepatch.spec.yaml_nodes import spec_error
from imagepatch.targets.view import View


def select(request: Request) -> Selection:
    spec, view, policy, setbacks = request.spec, request.view, request.policy, request.setbacks
    if policy.prune or any(patch.package_steps for patch in spec.all_patches):
        view.store.record.prepare_packages(view.tree)
    found = find_leftovers(spec, view, Lineage(spec.all_patches), prune=policy.prune)
    still_in = [patch for patch in spec.skipped if _is_in(patch, view)]
    _refuse_conflicts(spec.patches, still_in)
    turned_off = {patch.id: _turned_off(patch, is_in=patch in still_in) for patch in spec.skipped}
    while True:  # whatever can't be taken out stays, and then the rest is taken out afresh
        leftovers = [_with_obstacle(leftover, setbacks) for leftover in found]
        pruned = _to_prune(leftovers if policy.prune else [], setbacks)
        lineage = Lineage(spec.all_patches, setbacks.adopted)
        left_out = {**turned_off, **setbacks.left_out}
        try:
            start = without_earlier_versions(view, lineage, left_out, stages_by_path(pruned))
        except CannotPrune as error:
            stuck = [leftover.id for leftover in pruned if error.drift.path in leftover.paths]
            setbacks = setbacks.with_obstacles(dict.fromkeys(stuck, error.drift))
            continue
        if isinstance(start, Outcome):
            setbacks = setbacks.with_left_out(start)
            continue
        return Selection(
            view=view,
            policy=policy,
            ids=tuple(patch.id for patch in spec.all_patches),
            patches=tuple(patch for patch in spec.patches if patch.id not in left_out),
            left_out=left_out,
            goals=spec.goals,
            leftovers=tuple(leftovers),
            pruned=tuple(pruned),
            start=start,
            lineage=lineage,
            setbacks=setbacks,
        )


def _is_in(patch: Patch, view: View) -> bool:
    """The record alone won't do, since it outlives a reinstall."""
    return any(
        history.latest.is_at(view.tree, path) and view.covers(history.root, path)
        for path, history in view.store.record.files.items()
        if any(author.patch == patch.id for author in history.authors)
    )


def _refuse_conflicts(chosen: Sequence[Patch], still_in: Sequence[Patch]) -> None:
    """Leaving a patch out doesn't take it out."""
    for other in still_in:
        for patch in chosen:
            if other.id in patch.conflicts or patch.id in other.conflicts:
                message = f"`{patch.id}` conflicts with `{other.id}`, which is left out but was applied before"
                raise spec_error(patch.origin, message, f"run `imagepatch revert {other.id}` first")


def _turned_off(patch: Patch, *, is_in: bool) -> Outcome:
    reason = "it is turned off, but was applied before, and stays in" if is_in else "it is turned off"
    return Outcome(patch, skipped=reason, is_turned_off=True)


def _with_obstacle(leftover: Leftover, setbacks: Setbacks) -> Leftover:
    return leftover._replace(obstacle=setbacks.obstacles.get(leftover.id, leftover.obstacle))


def _to_prune(leftovers: list[Leftover], setbacks: Setbacks) -> list[Leftover]:
    half_lost = [_with_obstacle(leftover, setbacks) for leftover in setbacks.half_lost.values()]
    return [leftover for leftover in (*leftovers, *half_lost) if not leftover.obstacle]
