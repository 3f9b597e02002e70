"""The folder that holds the mounts' sources. It is replaced as a whole, and only if it differs."""

import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.fs.file import LINK, File
from imagepatch.fs.temporary import TEMPORARY
from imagepatch.fs.tree import folders_above
from imagepatch.mounts.choose import Mounts
from imagepatch.mounts.content import FOLDER, Content
from imagepatch.mounts.formats import Launch, render
from imagepatch.writing import files
from imagepatch.writing.locks import locked_folders

_LISTING = "mounts.json"
_ROOT = "root"


class Output:
    def __init__(self, folder: str, mounts: Mounts, variables: Mapping[str, str]) -> None:
        self.folder = Path(os.path.realpath(folder))
        sources = {target: f"{self.folder}/{_ROOT}{target}" for target in mounts.targets}
        self.launch = Launch(sources, variables)
        self._wanted = _with_folders({f"/{_ROOT}{path}": _plain(file) for path, file in mounts.content.items()})
        self._wanted[f"/{_LISTING}"] = File(f"{render(self.launch, 'json')}\n".encode())
        self._has_private_files = any(map(_is_private, mounts.content.values()))

    def first_difference(self) -> str | None:
        """A path in the folder that is not as it should be."""
        found = _read(self.folder)
        for path in sorted(found.keys() | self._wanted.keys(), key=lambda path: (path == f"/{_LISTING}", path)):
            if found.get(path) != self._wanted.get(path):
                return f"{self.folder}{path}"
        return None

    def write(self) -> None:
        self._refuse_foreign()
        files.make_folder(str(self.folder))
        with locked_folders([str(self.folder)], already_held=""):  # each node of a job may run this at once
            if self.first_difference():
                self._replace()

    def _refuse_foreign(self) -> None:
        if not self.folder.exists():
            return
        if self.folder.is_dir():
            names = {name for name in os.listdir(self.folder) if not name.endswith(TEMPORARY)}
            if not names or (_LISTING in names and names <= {_LISTING, _ROOT}):
                return
        raise UsageError(f"--output {self.folder} holds other things than mounts", "name a new or an empty folder")

    def _replace(self) -> None:
        files.clear_temporaries(str(self.folder))
        with tempfile.TemporaryDirectory(TEMPORARY, ".", self.folder) as scratch:
            for path, file in self._wanted.items():
                _write(scratch + path, file)
            if self._has_private_files:  # the job never passes through this folder, but other users would
                os.chmod(f"{scratch}/{_ROOT}", 0o700)
            os.replace(f"{scratch}/{_LISTING}", self.folder / _LISTING)
            if os.path.lexists(self.folder / _ROOT):
                os.rename(self.folder / _ROOT, f"{scratch}/old")
            if os.path.exists(f"{scratch}/{_ROOT}"):
                os.rename(f"{scratch}/{_ROOT}", self.folder / _ROOT)


def _plain(file: File) -> File:
    """A copy belongs to whoever runs this, and the job may run as another user."""
    if file.mode in (LINK, FOLDER.mode):
        return file
    return File(file.data, 0o755 if file.is_executable else 0o644)


def _is_private(file: File) -> bool:
    return file.mode not in (LINK, FOLDER.mode) and not file.mode & stat.S_IROTH


def _with_folders(content: Content) -> Content:
    folders = {folder for path in content for folder in folders_above(path)} - {"/"}
    return {**dict.fromkeys(sorted(folders), FOLDER), **content}


def _write(path: str, file: File) -> None:
    if file == FOLDER:
        files.make_folder(path)
    else:
        files.write(path, file)


def _read(folder: Path) -> Content:
    content = {}
    for above, folders, names in os.walk(folder):
        for name in [*folders, *names]:
            path = Path(above, name)
            content[f"/{path.relative_to(folder)}"] = _read_entry(path)
    return content


def _read_entry(path: Path) -> File:
    if path.is_symlink():
        return File.link_to(os.readlink(path))
    if not path.is_file():
        return FOLDER
    return File(path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
