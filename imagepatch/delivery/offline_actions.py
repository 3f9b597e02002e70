"""Carries out a change set's actions on a tree, without any program."""

from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import File
from imagepatch.core.trees.overlay import Overlay
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.changeset import ChangeSet
from imagepatch.spec.actions import HoldPackages
from imagepatch.targets.ldconfig.rebuild import run_ldconfig


def files_of_actions(tree: Tree, changes: ChangeSet) -> dict[str, File]:
    """What the actions change once the files are written. `tree` is the image before."""
    for action in changes.actions:
        if isinstance(action, HoldPackages):
            packages = ", ".join(action.packages)
            message = f"`hold` of {packages} has to run the image's {action.manager}, and here nothing of it is run"
            raise UsageError(message, "build in an engine, with plain image names; or leave that step out")
    if not changes.actions:
        return {}
    return run_ldconfig(Overlay(tree, changes.files))
