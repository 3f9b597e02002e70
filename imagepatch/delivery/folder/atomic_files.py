"""Replaces files so that each is wholly old or wholly new, whenever the process dies."""

import contextlib
import os
import stat

from imagepatch.core.trees.blob import Content, chunks_of
from imagepatch.core.trees.file import LINK, File
from imagepatch.core.trees.folder import errors_name
from imagepatch.core.trees.temporary import TEMPORARY, temporary_beside


class Batch:
    """Writes new files beside the old ones, and renames them only when all are there."""

    def __init__(self) -> None:
        self._begun: list[str] = []
        self._staged: dict[str, str] = {}
        self._doomed: list[str] = []

    def stage(self, path: str, file: File, model: str | None = None) -> None:
        """The new file gets the owner and attributes of `model`."""
        if file.content is None:
            self._doomed.append(path)
            return
        make_folder(os.path.dirname(path))
        staged = self._staged[path] = temporary_beside(path)
        if file.mode == LINK:
            with errors_name(path):
                os.symlink(file.destination, staged)
            return
        _write_new(staged, file.content, shown_as=path)
        with errors_name(path):
            _copy_details(staged, model)
            os.chmod(staged, stat.S_IMODE(file.mode))

    def keep(self, path: str, file: File) -> None:
        """Stage the file that is at the path now. A second name for it takes no room."""
        staged = self._staged[path] = temporary_beside(path)
        try:
            os.link(path, staged, follow_symlinks=False)
        except OSError:  # not every file system has hard links
            self.stage(path, file, model=path)

    def drop(self, path: str) -> None:
        """Take back what was staged for the path."""
        if path in self._staged:
            remove(self._staged.pop(path))

    def publish(self) -> None:
        """A rename swaps only the name, so a hard link's other names and a symlink's destination stay as they are."""
        for path, staged in self._staged.items():
            self._begun.append(path)
            with errors_name(path):
                os.replace(staged, path)
        for path in self._doomed:  # last, so that a renamed file is never in neither place
            if os.path.lexists(path):
                self._begun.append(path)
                os.unlink(path)

    def published(self) -> set[str]:
        """The disk is asked, since a signal may come between a rename and any note of it."""
        return {path for path in self._begun if not os.path.lexists(self._staged.get(path, path))}

    def discard(self) -> None:
        """Remove what was staged and not published."""
        for staged in self._staged.values():
            with contextlib.suppress(OSError):
                remove(staged)


def write(path: str, file: File, model: str | None = None) -> None:
    batch = Batch()
    try:
        batch.stage(path, file, model)
        batch.publish()
    finally:
        batch.discard()


def replace_file(path: str, data: bytes) -> None:
    """For one of the user's own files, such as a Dockerfile."""
    real = os.path.realpath(path)
    write(real, File(data, os.stat(real).st_mode), model=real)


def clear_temporaries(folder: str) -> None:
    """Remove what a run that was cut short left in a folder."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        for name in os.listdir(folder):
            if name.endswith(TEMPORARY):
                remove(os.path.join(folder, name))


def _write_new(path: str, content: Content, shown_as: str) -> None:
    """An error in reading the content keeps the name of its source."""
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
            for chunk in chunks_of(content):
                stream.write(chunk)
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        if error.filename not in (None, path):
            raise
        raise OSError(error.errno, error.strerror, shown_as) from error


def _copy_details(staged: str, model: str | None) -> None:
    if not model or not os.path.isfile(model):
        _own_like(staged, os.stat(os.path.dirname(staged)))
        return
    old, new = os.stat(model), os.stat(staged)
    _own_like(staged, old)
    with contextlib.suppress(OSError, AttributeError):  # not every system has extended attributes
        for name in os.listxattr(model):
            os.setxattr(staged, name, os.getxattr(model, name))
    # Bytecode that we can't see, under PYTHONPYCACHEPREFIX, is trusted if size and whole seconds agree.
    if old.st_size == new.st_size and int(new.st_mtime) <= int(old.st_mtime):
        os.utime(staged, (old.st_mtime + 1, old.st_mtime + 1))


def _own_like(path: str, model: os.stat_result) -> None:
    # Only root may give a file away. A user who may replace the file becomes its owner, as with any editor.
    with contextlib.suppress(OSError):
        os.chown(path, model.st_uid, model.st_gid, follow_symlinks=False)


def remove(path: str) -> None:
    """Remove a file, a link or a whole folder, if it is there."""
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil  # rarely needed, and it loads three compression libraries

        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def make_folder(path: str) -> None:
    """Readable by all whatever the umask, since the image may run as another user."""
    if os.path.isdir(path):
        return
    make_folder(os.path.dirname(path))
    with contextlib.suppress(FileExistsError):
        os.mkdir(path)
        os.chmod(path, 0o755)
        _own_like(path, os.stat(os.path.dirname(path)))


def make_private(link: str, real_folder: str, seen_as: str) -> None:
    """Turn a link to a shared folder into a folder of links, so that one of them can be replaced."""
    staged = temporary_beside(link)
    with errors_name(link):
        try:
            make_folder(staged)
            for name in set(os.listdir(real_folder)) - {"__pycache__"}:
                os.symlink(os.path.join(seen_as, name), os.path.join(staged, name))
            if not _exchange(staged, link):
                os.unlink(link)
                os.rename(staged, link)
        finally:
            remove(staged)


def _exchange(one: str, other: str) -> bool:
    """rename() can't put a folder over a link; Linux's renameat2() can swap them."""
    import ctypes

    at_cwd, exchange = -100, 2
    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    return bool(swap and swap(at_cwd, os.fsencode(one), at_cwd, os.fsencode(other), exchange) == 0)
