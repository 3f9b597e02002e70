"""Keeps whole packages away from the gate. A new version is upstream's code, and only our edits to it are judged."""

from collections.abc import Sequence

from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import folders_above
from imagepatch.targets.view import View


def on_baseline(
    view: View, baseline: Sequence[FileChange], changes: Sequence[FileChange]
) -> tuple[View, Sequence[FileChange]]:
    """The view with the changes of `baseline` made, and what is then left to do of `changes`."""
    if not baseline:
        return view, changes
    tree = Overlay(view.tree, baseline)
    tree.prune(folder for change in baseline if change.after.content is None for folder in folders_above(change.path))
    undone = [FileChange(path, after, before) for path, before, after in baseline]
    return view.on(tree), Overlay(tree, [*undone, *changes]).changes()
