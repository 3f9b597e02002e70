"""Replaces files so that each is wholly old or wholly new, whenever the process dies."""

import contextlib
import errno
import os
import re
import stat

from imagepatch.fs.file import LINK, File

TEMPORARY = ".imagepatch-tmp"


def temporary(path: str) -> str:
    """Always the same name, so that the next run can clear it away."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[-100:]}{TEMPORARY}")


def remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil  # rarely needed, and it loads three compression libraries

        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def make_folder(path: str) -> None:
    """Readable by all whatever the umask, since the image may run as another user."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        with contextlib.suppress(FileExistsError):
            os.mkdir(path)
            os.chmod(path, 0o755)
            _own_like(path, os.stat(os.path.dirname(path)))


def _own_like(path: str, model: os.stat_result) -> None:
    # Only root may give a file away. A user who may replace the file becomes its owner, as with any editor.
    with contextlib.suppress(OSError):
        os.chown(path, model.st_uid, model.st_gid, follow_symlinks=False)


def stage(path: str, file: File, model: str | None = None) -> None:
    """Write the new content beside `path`, with the owner and attributes of `model`."""
    staged = temporary(path)
    remove(staged)
    assert file.data is not None
    if file.mode == LINK:
        os.symlink(file.data, staged)
        return
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
        stream.write(file.data)
        stream.flush()
        os.fsync(stream.fileno())
    old = os.stat(model) if model and os.path.isfile(model) else None
    _own_like(staged, old or os.stat(os.path.dirname(path)))
    if model and old:
        _copy_attributes(model, staged)
        # Bytecode that we can't see, under PYTHONPYCACHEPREFIX, is trusted if size and whole seconds agree.
        if old.st_size == len(file.data) and int(os.stat(staged).st_mtime) <= int(old.st_mtime):
            os.utime(staged, (old.st_mtime + 1, old.st_mtime + 1))
    os.chmod(staged, stat.S_IMODE(file.mode))


def _copy_attributes(old: str, new: str) -> None:
    with contextlib.suppress(OSError, AttributeError):  # not every system has them
        for name in os.listxattr(old):
            os.setxattr(new, name, os.getxattr(old, name))


def publish(path: str) -> None:
    """A rename swaps the name only, so a hard link's other names and a symlink's destination keep the old content."""
    os.replace(temporary(path), path)


def write(path: str, file: File, model: str | None = None) -> None:
    try:
        stage(path, file, model)
        publish(path)
    except OSError:
        with contextlib.suppress(OSError):
            remove(temporary(path))
        raise


def drop_bytecode(source: str) -> None:
    """Unchecked bytecode would be used for ever, whatever the source says."""
    folder, name = os.path.split(source)
    cache = os.path.join(folder, "__pycache__")
    if name.endswith(".py") and os.path.isdir(cache):
        if os.path.islink(cache):
            os.unlink(cache)  # it belongs to a shared cache
            return
        for entry in os.listdir(cache):
            if re.fullmatch(rf"{re.escape(name[:-3])}\.[^.]+(\.opt-\d)?\.pyc", entry):
                os.unlink(os.path.join(cache, entry))


def make_private(link: str, real_folder: str, seen_as: str) -> None:
    """Turn a link to a shared folder into a folder of links, so that one of them can be replaced."""
    staged = temporary(link)
    remove(staged)
    make_folder(staged)
    for name in set(os.listdir(real_folder)) - {"__pycache__"}:
        os.symlink(os.path.join(seen_as, name), os.path.join(staged, name))
    if not _exchange(staged, link):
        os.unlink(link)
        os.rename(staged, link)
    remove(staged)


def _exchange(one: str, other: str) -> bool:
    """rename() can't put a folder over a link; Linux's renameat2() can swap them."""
    import ctypes

    at_cwd, exchange = -100, 2
    swap = getattr(ctypes.CDLL(None), "renameat2", None)
    return bool(swap and swap(at_cwd, os.fsencode(one), at_cwd, os.fsencode(other), exchange) == 0)


def refuse_mounts(paths: list[str]) -> None:
    """A file that is mounted by itself can't be renamed over, and writing into it would change the host's."""
    try:
        with open("/proc/self/mountinfo", errors="surrogateescape") as table:
            mounts = {re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), line.split()[4]) for line in table}
    except OSError:
        return
    for path in mounts.intersection(paths):
        raise OSError(errno.EBUSY, "The file is mounted by itself", path)
