"""The folders that hold the mounts' sources.

Each is named by its content, and is never changed or deleted, since a running job may have it mounted.
"""

import errno
import hashlib
import itertools
import os
import stat
import tempfile
from pathlib import Path

from imagepatch.core.errors import UsageError
from imagepatch.core.trees.file import LINK, File
from imagepatch.core.trees.temporary import TEMPORARY
from imagepatch.core.trees.tree import folders_above
from imagepatch.delivery.folder import atomic_files
from imagepatch.delivery.mounts.content import FOLDER, Content

ROOT = "root"  # in each result's folder; it stands for the image's `/`
_NAME_LENGTH = 16
_NAME_IS_TAKEN = (errno.EEXIST, errno.ENOTEMPTY, errno.ENOTDIR)


class Output:
    def __init__(self, folder: str, content: Content) -> None:
        self._folder = Path(os.path.realpath(folder))
        if self._folder.exists() and not self._folder.is_dir():
            raise UsageError(f"--output {folder} is not a folder", "name a folder, which may be new")
        self._wanted = _with_folders({path: _plain(file) for path, file in content.items()})
        self._has_private_files = any(map(_is_private, content.values()))
        self.usual_place = self._folder / _name_for(content)

    def find(self) -> Path | None:
        """A folder that holds this result, undamaged."""
        return next(filter(self._is_intact, sorted(self._folder.glob(f"{self.usual_place.name}*"))), None)

    def write(self) -> Path:
        """Each node of a job may run this at once. The first to finish gives the folder its name."""
        if found := self.find():
            return found
        atomic_files.make_folder(str(self._folder))
        with tempfile.TemporaryDirectory(TEMPORARY, ".", self._folder) as scratch:
            staged = f"{scratch}/result"
            atomic_files.make_folder(f"{staged}/{ROOT}")
            for path, file in self._wanted.items():
                _write(f"{staged}/{ROOT}{path}", file)
            if self._has_private_files:  # the job never passes through this folder, but other users would
                os.chmod(f"{staged}/{ROOT}", 0o700)
            return self._publish(staged)

    def _publish(self, staged: str) -> Path:
        """A damaged folder stays, and the new one gets a number after its name."""
        place = self.usual_place
        numbers = itertools.count(2)
        while not (_rename_if_free(staged, place) or self._is_intact(place)):
            place = Path(f"{self.usual_place}-{next(numbers)}")
        return place

    def _is_intact(self, place: Path) -> bool:
        try:
            return (place / ROOT).is_dir() and _read(place / ROOT) == self._wanted
        except PermissionError:  # it is another user's
            return False


def _name_for(content: Content) -> str:
    digest = hashlib.sha256()
    for path, file in sorted(content.items()):
        data = file.data or b""
        digest.update(os.fsencode(f"{path}\0{file.mode} {len(data)}\0") + data)
    return digest.hexdigest()[:_NAME_LENGTH]


def _rename_if_free(folder: str, place: Path) -> bool:
    try:
        os.rename(folder, place)
    except OSError as error:
        if error.errno in _NAME_IS_TAKEN:
            return False
        raise
    return True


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
        atomic_files.make_folder(path)
    else:
        atomic_files.write(path, file)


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
