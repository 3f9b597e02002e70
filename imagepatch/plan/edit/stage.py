"""The third stage: makes each patch's edits, in memory."""

from imagepatch.plan.edit.edited import Edited
from imagepatch.plan.edit.editor import PatchPlanner
from imagepatch.plan.edit.idempotence import first_unsettled
from imagepatch.plan.edit.other_environments import unpatched_environments
from imagepatch.plan.locate.located import Located


def edit(located: Located) -> Edited:
    selection = located.selection
    editor = PatchPlanner(
        selection.view,
        selection.patches,
        located.locators,
        overlay=selection.start.overlay.copy(),
        ledger=selection.start.ledger.copy(),
        foreign=located.foreign,
        after_overlay=selection.policy.after_overlay,
    )
    outcomes = tuple(editor.plan(patch) for patch in selection.patches)
    return Edited(
        selection=selection,
        outcomes=outcomes,
        overlay=editor.overlay,
        ledger=editor.ledger,
        locators=tuple(planner.locator for planner in editor.file_planners),
        indexes=tuple(planner.jobs.index for planner in editor.file_planners),
        deferred=tuple(editor.deferred),
        unsettled=first_unsettled(editor, outcomes),
        unpatched_environments=unpatched_environments(editor, selection.patches, located.other_locators),
    )
