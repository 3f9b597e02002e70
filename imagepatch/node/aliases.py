"""The links on the loader's path, through which a decision reaches every process of a container."""

import contextlib
import os

from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import is_inside

# How the types of file systems start that several nodes may have mounted at once.
_SHARED_TYPES = ("nfs", "lustre", "gpfs", "ceph", "beegfs", "wekafs", "panfs", "cifs", "smb", "dvs", "fuse.gluster")


def point(tree: Folder, alias: str, destination: str, *, write: bool) -> str | None:
    """Swap the link by a rename, so that no rank ever finds it missing. Returns what stood in the way."""
    if tree.link(alias) == destination:
        return None
    if not write:
        return "is not set yet"
    file_system = _file_system_of(tree, tree.entry(alias))
    if file_system.startswith(_SHARED_TYPES):
        return f"is on {file_system}, where other nodes would see it"
    place = tree.entry_on_disk(alias)
    staged = f"{place}.{os.urandom(8).hex()}"  # ranks in different containers may share a process id
    try:
        os.symlink(destination, staged)
        os.replace(staged, place)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(staged)
        return f"can't be written ({error.strerror})"
    return None


def _file_system_of(tree: Folder, path: str) -> str:
    """The type of the innermost mount that holds the path. Of two at one place, the later is on top."""
    innermost, found = "", ""
    for line in tree.text("/proc/self/mounts").splitlines():
        match line.split():
            case [_, folder, kind, *_] if is_inside(path, folder) and len(folder) >= len(innermost):
                innermost, found = folder, kind
    return found
