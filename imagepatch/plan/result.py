"""What a planner returns."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from imagepatch.core.record import edited_paths
from imagepatch.core.results import Change, Result
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.changeset import ChangeSet
from imagepatch.plan.outcome import Advice
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View


class Plan(NamedTuple):
    """`result` is for the report, and `changes` for a destination. If the result is not `ok`, they hold no patch."""

    result: Result
    changes: ChangeSet
    advice: Mapping[str, Advice] = {}  # by the id of a patch that has drifted


def shown_changes(view: View, ledger: Ledger, changes: Iterable[FileChange]) -> tuple[Change, ...]:
    """The content of edited files is loaded, since a result outlives its view."""
    edited = edited_paths(view.store.record.files, ledger.histories)
    shown = []
    for path, before, after in changes:
        if path in edited:
            before, after = before.loaded(), after.loaded()
        shown.append(Change(view.tree.shown(path), before.content, after.content, before.mode, after.mode))
    return tuple(shown)
