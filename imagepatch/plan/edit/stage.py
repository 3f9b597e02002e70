"""The third stage: makes each patch's edits, in memory."""

from collections.abc import Mapping

from imagepatch.code.syntax.source_cache import held_if_read
from imagepatch.code.syntax.text import Source
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.edit.idempotence import first_unsettled
from imagepatch.plan.edit.other_environments import unpatched_environments
from imagepatch.plan.locate.located import Located
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.select.selection import Selection
from imagepatch.targets.record.ledger import Ledger


def edit(located: Located) -> Edited:
    selection = located.selection
    overlay, ledger = selection.start.overlay.copy(), selection.start.ledger.copy()
    installed = _plan_packages(selection, overlay, ledger)
    baseline = _baseline(selection, overlay, ledger)
    editor = PatchPlanner(
        selection.view,
        selection.patches,
        located.locators,
        overlay=overlay,
        ledger=ledger,
        installed=installed,
        foreign=located.foreign,
        after_overlay=selection.policy.after_overlay,
    )
    outcomes, sources = _plan_each(editor, selection)
    return Edited(
        selection=selection,
        outcomes=outcomes,
        overlay=editor.overlay,
        ledger=editor.ledger,
        baseline=baseline,
        locators=tuple(planner.locator for planner in editor.file_planners),
        indexes=tuple(planner.jobs.index for planner in editor.file_planners),
        sources=sources,
        deferred=tuple(editor.deferred),
        unsettled=first_unsettled(editor, outcomes),
        unpatched_environments=_unpatched(editor, located, installed),
    )


def _plan_each(editor: PatchPlanner, selection: Selection) -> tuple[tuple[Outcome, ...], tuple[Source, ...]]:
    """Also the first and the last version of each edited file, if a step has read them."""
    outcomes = []
    first: dict[str, Source | None] = {}
    last: dict[str, Source | None] = {}
    for patch in selection.patches:
        outcomes.append(editor.plan(patch))
        for path, before, after in outcomes[-1].changes.values():
            if isinstance(before.content, bytes) and isinstance(after.content, bytes):
                first.setdefault(path, held_if_read(before.content))
                last[path] = held_if_read(after.content)
    return tuple(outcomes), tuple(filter(None, [*first.values(), *last.values()]))


def _plan_packages(selection: Selection, overlay: Overlay, ledger: Ledger) -> dict[str, Outcome]:
    if selection.view.files_only or not any(patch.package_steps for patch in selection.patches):
        return {}
    from imagepatch.plan.edit.packages.planner import PackagePlanner

    turned_off = {patch for patch, outcome in selection.left_out.items() if outcome.is_turned_off}
    chosen = set(selection.ids) - turned_off
    planner = PackagePlanner(
        selection.view,
        overlay,
        ledger,
        is_own=lambda stage: stage.author.patch in chosen or selection.lineage.was_dropped(stage),
        after_overlay=selection.policy.after_overlay,
    )
    return planner.plan(selection.patches)


def _baseline(selection: Selection, overlay: Overlay, ledger: Ledger) -> tuple[FileChange, ...]:
    histories = [*selection.view.store.record.files.items(), *ledger.histories.items()]
    in_packages = {path for path, history in histories if history.has_package}
    return tuple(change for change in overlay.changes() if change.path in in_packages) if in_packages else ()


def _unpatched(editor: PatchPlanner, located: Located, installed: Mapping[str, Outcome]) -> dict[str, list[str]]:
    lacking = unpatched_environments(editor, located.selection.patches, located.other_locators)
    for patch, outcome in installed.items():
        from imagepatch.plan.edit.packages.planner import left_behind

        if outcome.is_placed and (names := left_behind(outcome, editor.overlay, located.other_locators)):
            lacking[patch] = list(dict.fromkeys([*names, *lacking.get(patch, ())]))
    return lacking
