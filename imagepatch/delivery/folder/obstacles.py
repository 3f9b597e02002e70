"""Finds what would stop a change set halfway into a folder, before anything is written."""

import errno
import os
import re
import stat

from imagepatch.core.trees.file import LINK, FileChange, stream_file
from imagepatch.core.trees.folder import Folder
from imagepatch.delivery.destination import Outdated, refuse_newer_record
from imagepatch.plan.changeset import ChangeSet

_MOUNT_POINT = 4  # the column of mountinfo


def refuse_obstacles(tree: Folder, changes: ChangeSet) -> None:
    refuse_newer_record(changes)
    mounts = _mount_points()
    for change in changes.files:
        _refuse_outdated(tree, change)
        place = tree.entry_on_disk(change.path)
        if place in mounts:  # it can't be renamed over, and writing into it would change the host's
            raise OSError(errno.EBUSY, "The file is mounted by itself", place)
        folder = tree.existing_folder(change.path)
        if not tree.is_dir(folder):
            raise NotADirectoryError(errno.ENOTDIR, "Not a folder", tree.shown(folder))
        if folder not in changes.private_folders:
            _refuse_sticky(tree.on_disk(folder), place)
    if changes.actions:
        from imagepatch.delivery.folder.actions import refuse_missing_programs

        refuse_missing_programs(changes.actions, tree)


def _refuse_outdated(tree: Folder, change: FileChange) -> None:
    if LINK in (change.before.mode, change.after.mode):
        return
    if stream_file(tree, change.path).content != change.before.content:
        raise Outdated(f"nothing was written: {tree.shown(change.path)} changed during the run", "run it again")


def _refuse_sticky(folder: str, place: str) -> None:
    """In a folder such as /tmp, anyone can make a file, but not replace another user's."""
    folder_status = os.stat(folder)
    if not folder_status.st_mode & stat.S_ISVTX or not os.path.lexists(place):
        return
    if os.geteuid() not in (0, folder_status.st_uid, os.lstat(place).st_uid):
        raise PermissionError(errno.EPERM, "It is another user's, in a sticky folder", place)


def _mount_points() -> set[str]:
    rows = Folder().text("/proc/self/mountinfo").split("\n")
    escaped = [row.split(" ")[_MOUNT_POINT] for row in rows if row]
    return {re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path) for path in escaped}
