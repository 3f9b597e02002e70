"""Lays out the files that a build needs."""

import os
import shutil
from collections.abc import Iterator

from imagepatch.building.dockerignore import DockerIgnore
from imagepatch.record.store import CHECKOUT_STATE
from imagepatch.spec.model import Spec
from imagepatch.writing.files import make_folder

_NEVER_COPIED = (".git", CHECKOUT_STATE)


def spec_root(spec: Spec) -> str:
    """The innermost folder that holds all of the spec's files."""
    folders = [os.path.dirname(os.path.abspath(path)) for path in spec.files]
    return os.path.commonpath(folders) if folders else "."


def copy_spec(spec: Spec, folder: str) -> None:
    """The spec's files keep their places relative to each other."""
    for path in spec.files:
        copy = os.path.join(folder, os.path.relpath(path, spec_root(spec)))
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copyfile(path, copy)


def copy_overlay(source: str, copy: str) -> None:
    """A file, or a folder without what its .dockerignore leaves out."""
    if os.path.isfile(source):
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copy2(source, copy)
        return
    make_folder(copy)
    for relative in kept_entries(source):
        old, new = os.path.join(source, relative), os.path.join(copy, relative)
        make_folder(os.path.dirname(new))
        if os.path.islink(old) or os.path.isfile(old):
            shutil.copy2(old, new, follow_symlinks=False)
        elif os.path.isdir(old):
            make_folder(new)


def kept_entries(source: str) -> Iterator[str]:
    """The relative paths of what an overlay brings. A folder may be left out while something in it is not."""
    rules = DockerIgnore(source)
    for folder, folders, files in os.walk(source, onerror=_stop):
        for name in sorted([*folders, *files]):
            relative = os.path.relpath(os.path.join(folder, name), source)
            if name not in _NEVER_COPIED and not rules.ignores(relative):
                yield relative
                continue
            may_hold_exceptions = rules.has_exceptions and name not in _NEVER_COPIED
            if name in folders and not may_hold_exceptions:
                folders.remove(name)


def _stop(error: OSError) -> None:
    """os.walk would take a folder that it can't read for an empty one."""
    raise error
