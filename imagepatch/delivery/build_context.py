"""Lays out the files that a build needs."""

import os
import shutil

from imagepatch.delivery.folder.atomic_files import make_folder
from imagepatch.delivery.native_sources import NATIVE_SOURCES
from imagepatch.delivery.overlay import Overlay
from imagepatch.spec.model import Spec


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


def copy_overlay(overlay: Overlay, copy: str) -> None:
    if os.path.isfile(overlay.source):
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        _copy_file(os.path.realpath(overlay.source), copy)
        return
    make_folder(copy)
    for relative in overlay.entries:
        old, new = os.path.join(overlay.source, relative), os.path.join(copy, relative)
        if os.path.islink(old) or os.path.isfile(old):
            _copy_file(old, new)
        elif os.path.isdir(old):
            make_folder(new)


def _copy_file(old: str, new: str) -> None:
    """COPY keeps a file's date, and a JIT cache would keep its old kernel for a source that looks older."""
    copy = shutil.copy if new.endswith(NATIVE_SOURCES) else shutil.copy2
    copy(old, new, follow_symlinks=False)
