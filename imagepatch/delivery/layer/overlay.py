"""Copies an overlay into a new layer, as a Dockerfile's COPY would."""

import os
import posixpath
import stat
from pathlib import Path

from imagepatch.code.environments.accounts import GROUPS, USERS, group_number, running_numbers
from imagepatch.code.environments.bytecode import compiled_copies, is_unchecked
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.tree import Details, Tree
from imagepatch.delivery.native_sources import NATIVE_SOURCES
from imagepatch.delivery.overlay import Overlay, split_at_links
from imagepatch.targets.oci.layers.draft import Draft


def copy_into(draft: Draft, overlay: Overlay, user: str) -> None:
    """The copies belong to the image's `user`."""
    owner = _owner(draft.tree(), user)
    for part in split_at_links(overlay, draft.tree()):
        before = draft.tree()
        places = _places(before, part)
        _drop_unchecked_bytecode(draft, before, list(places))
        top = before.real(part.destination) if os.path.isdir(part.source) else posixpath.dirname(next(iter(places)))
        draft.make_folders(top, owner)
        for place, source in places.items():
            _put(draft, source, place, owner)


def _places(tree: Tree, overlay: Overlay) -> dict[str, Path]:
    """Each path in the image, with what goes there. A folder comes before what it holds."""
    top = tree.real(overlay.destination)
    source = Path(overlay.source)
    if not source.is_dir():
        is_into_folder = overlay.destination.endswith("/") or tree.is_dir(top)
        return {posixpath.join(top, source.name) if is_into_folder else top: source.resolve()}
    return {posixpath.join(top, relative): source / relative for relative in overlay.entries}


def _drop_unchecked_bytecode(draft: Draft, tree: Tree, paths: list[str]) -> None:
    """Python would go on running the base's code. Other bytecode it compares with the source."""
    stale = [compiled for path in paths for compiled in compiled_copies(tree, path) if is_unchecked(tree, compiled)]
    for entry in [tree.entry(compiled) for compiled in stale]:
        draft.remove(entry)


def _put(draft: Draft, source: Path, place: str, owner: Details) -> None:
    mode = source.lstat().st_mode
    current = draft.current(place)
    is_folder_there = current is not None and stat.S_ISDIR(current.mode)
    if stat.S_ISDIR(mode):
        if not is_folder_there:
            draft.remove(place)
        draft.put_folder(place, owner)
    elif is_folder_there:
        raise UsageError(f"--overlay: {source} can't replace the image's folder {place}", "add it to .dockerignore")
    elif stat.S_ISLNK(mode):
        draft.put_link(place, os.readlink(source), owner)
    elif stat.S_ISREG(mode):
        draft.put_file(place, source, stat.S_IMODE(mode), owner, is_source=place.endswith(NATIVE_SOURCES))


def _owner(tree: Tree, user: str) -> Details:
    """The user and the group that the image's processes run as."""
    if user in ("", "root"):
        return Details()
    name, _, group = user.partition(":")
    numbers = running_numbers(tree, name)
    if numbers is None:
        raise _unknown_account(name, USERS)
    if not group:
        return Details(*numbers)
    gid = int(group) if group.isdecimal() else group_number(tree, group)
    if gid is None:
        raise _unknown_account(group, GROUPS)
    return Details(numbers[0], gid)


def _unknown_account(name: str, table: str) -> UsageError:
    return UsageError(f"--overlay: the image runs as {name}, which its {table} lacks", "mend the base's USER")
