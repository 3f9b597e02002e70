"""Carries out a change set's actions on a tree, without any program."""

from imagepatch.changes.actions import HoldPackages
from imagepatch.changes.changeset import ChangeSet
from imagepatch.core.errors import UsageError
from imagepatch.fs.file import File
from imagepatch.fs.overlay import Overlay
from imagepatch.fs.tree import Tree
from imagepatch.ldconfig.rebuild import run_ldconfig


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
