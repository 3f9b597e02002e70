"""All that a plan decided."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from imagepatch.core.record import Record
from imagepatch.core.trees.blob import Content
from imagepatch.core.trees.file import FileChange
from imagepatch.spec.actions import Action
from imagepatch.spec.image_config import ConfigChange


class RecordChange(NamedTuple):
    before: Record
    during: Record  # with the intent, for a destination whose writing can be cut short
    after: Record
    originals: Mapping[str, Content]  # by hash: those that the state folder may not have yet
    replaces_damaged: bool  # the stored record can't be read, and must be kept aside
    refusal: str  # why the stored record must not be written to


@dataclass(frozen=True, kw_only=True)
class ChangeSet:
    """Paths are absolute in the target. The fields are in the order in which they take effect."""

    # Links to shared folders, outermost first, each of which becomes a folder of links.
    private_folders: tuple[str, ...] = ()
    stale_bytecode: tuple[str, ...] = ()
    files: tuple[FileChange, ...] = ()  # with the RECORD of each wheel that owns one of them
    actions: tuple[Action, ...] = ()
    emptied_folders: tuple[str, ...] = ()  # innermost first
    record: RecordChange | None = None  # None if there is nothing to write
    config: ConfigChange = field(default_factory=ConfigChange)
    is_optional: bool = False  # only the record changes, and a read-only target can do without that
