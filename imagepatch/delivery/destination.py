"""Where a change set goes."""

from typing import Protocol

from imagepatch.core.errors import MachineError
from imagepatch.plan.changeset import ChangeSet


class Outdated(MachineError):
    """The target has changed since it was planned on, so nothing was written."""


class Destination(Protocol):
    def write(self, changes: ChangeSet) -> None:
        """Take all of the changes, or raise and take none. It decides nothing."""


def refuse_newer_record(changes: ChangeSet) -> None:
    if changes.record and changes.record.refusal:
        message = f"nothing was written: {changes.record.refusal}"
        raise MachineError(message, "upgrade imagepatch, or name another --state")
