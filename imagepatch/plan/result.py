"""What a planner returns."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from imagepatch.core.results import Change, Result
from imagepatch.core.trees.file import FileChange
from imagepatch.core.trees.tree import Tree
from imagepatch.plan.changeset import ChangeSet
from imagepatch.plan.outcome import Advice


class Plan(NamedTuple):
    """`result` is for the report, and `changes` for a destination. If the result is not `ok`, they hold no patch."""

    result: Result
    changes: ChangeSet
    advice: Mapping[str, Advice] = {}  # by the id of a patch that has drifted


def shown_changes(tree: Tree, changes: Iterable[FileChange]) -> tuple[Change, ...]:
    return tuple(
        Change(tree.shown(path), before.data, after.data, before.mode, after.mode) for path, before, after in changes
    )
