"""What a spec that is there already means for a capture: what it has applied, and whether it still applies."""

import dataclasses
from collections.abc import Set

from imagepatch.authoring.capture.edits import Edits, edits_of
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import FileChange, read_file
from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.policy import Policy
from imagepatch.plan.run import plan_run
from imagepatch.plan.trial import editor_on
from imagepatch.spec.model import Patch, Spec
from imagepatch.targets.record.edit_fate import fate
from imagepatch.targets.view import View


def without_other_patches(spec: Spec, edits: Edits, replaced: str | None) -> Edits:
    """The edits without what the spec's other patches have written. The files tell which of those were applied."""
    view = edits.original
    edited = {edit.whole_path: edit.new for edit in edits.files}
    patches = [_on_files(patch) for patch in spec.patches if patch.id != replaced and patch.file_steps]
    base = Overlay(view.tree)
    planner = editor_on(base, view, patches, is_trial=True)
    for patch in patches:
        for path, before, after in planner.plan(patch).changes.values():
            if path not in edited or not _has_left_a_trace(before.data, after.data, edited[path].data):
                base.put(path, before)
    changes = [FileChange(path, read_file(base, path), new) for path, new in edited.items()]
    roots = [edit.root for edit in edits.files]
    return edits_of(
        dataclasses.replace(view, tree=base), [each for each in changes if each.before != each.after], roots
    )


def _has_left_a_trace(before: bytes | None, after: bytes | None, now: bytes | None) -> bool:
    """A patch's own code may have been edited since. The original code is then gone all the same."""
    return fate(before, after, now) != "undone" or fate(after, before, now) == "undone"


def refuse_new_drift(before: Spec, after: Spec, original: View, captured: str, elsewhere: Set[int]) -> None:
    """The patch was proven on top of those that are applied. In the spec, all come together, and in its order.

    `elsewhere` are the indexes of its steps for other files, which the original may lack.
    """
    patches = [_without(patch, elsewhere) if patch.id == captured else patch for patch in after.patches]
    drifted = _drifted(dataclasses.replace(after, patches=tuple(patches)), original)
    drifted_before = _drifted(before, original).keys() - {captured} if drifted else set()
    for patch, message in drifted.items():
        if patch not in drifted_before:
            hint = "apply the spec first and edit its result, or capture into a spec of its own"
            raise UsageError(f"with the captured patch in the spec, {patch} would drift: {message}", hint)


def _without(patch: Patch, indexes: Set[int]) -> Patch:
    return dataclasses.replace(
        patch, file_steps=tuple(each for each in patch.file_steps if each.address[0] not in indexes)
    )


def _on_files(patch: Patch) -> Patch:
    return dataclasses.replace(patch, image_steps=())


def _drifted(spec: Spec, view: View) -> dict[str, str]:
    patches = tuple(_on_files(patch) for patch in spec.patches if patch.file_steps)
    result = plan_run(dataclasses.replace(spec, patches=patches, goals=(), pythons=()), view, Policy()).result
    return {patch.id: patch.message for patch in result.patches if patch.state == "drifted"}
