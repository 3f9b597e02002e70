"""Where hooks and plans are kept. Hundreds of ranks may use it at once, on a shared file system.

A hook's folder is named by its content, appears by one rename, and never changes.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from imagepatch.core.cache import cache_folder
from imagepatch.core.errors import MachineError, UsageError

PACKAGE = "sitecustomize"


@contextlib.contextmanager
def _writing() -> Iterator[Path]:
    folder = Path(os.path.abspath(cache_folder("run")))
    if os.pathsep in str(folder):
        raise UsageError(f"PYTHONPATH can't hold {folder}", "set XDG_CACHE_HOME to a folder without a colon")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
    except OSError as error:
        hint = "free some space, or set XDG_CACHE_HOME to a folder that you can write"
        raise MachineError(f"can't write the cache in {folder}: {error.strerror}", hint) from None


def store_hook(files: Mapping[str, bytes]) -> str:
    """Returns the entry for PYTHONPATH. A folder that has been damaged may be in use, so it gets a neighbour."""
    with _writing() as cache:
        name = _name_of(files)
        for attempt in range(100):
            folder = cache / (f"{name}-{attempt}" if attempt else name)
            if not folder.exists():
                _publish(files, folder)
            if is_whole(str(folder), list(files)):
                return str(folder)
    raise MachineError(f"the cache in {cache} is damaged", "delete it")


def write_hook(files: Mapping[str, bytes], folder: Path) -> None:
    """With bytecode, which saves each process that can't write it a few milliseconds."""
    import py_compile

    for name, data in files.items():
        path = folder / PACKAGE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if name in ("__init__.py", "patches.py"):
            py_compile.compile(str(path), dfile=f"{PACKAGE}/{name}")


def _publish(files: Mapping[str, bytes], folder: Path) -> None:
    staged = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
    try:
        write_hook(files, staged)
        shutil.copymode(staged / PACKAGE, staged)
        try:
            staged.rename(folder)
        except OSError:
            if not folder.is_dir():  # or else another rank was first
                raise
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def is_whole(folder: str, names: list[str]) -> bool:
    """A cleaner of old files may have been there. Python would pass over a missing hook without a word."""
    try:
        files = {name: Path(folder, PACKAGE, name).read_bytes() for name in names}
    except OSError:
        return False
    return os.path.basename(folder).startswith(_name_of(files))


def _name_of(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()[:24]


def read_entry(key: str) -> Any:
    """None if there is none, or it is damaged."""
    try:
        return json.loads(Path(cache_folder("run", f"{key}.json")).read_bytes())
    except (OSError, ValueError):
        return None


def write_entry(key: str, entry: Any) -> None:
    with _writing() as cache:
        staged = cache / f".{os.urandom(8).hex()}"
        try:
            staged.write_text(json.dumps(entry))
            staged.replace(cache / f"{key}.json")
        finally:
            staged.unlink(missing_ok=True)


@contextlib.contextmanager
def one_at_a_time(key: str) -> Iterator[None]:
    """It only saves work, so a file system without locks does no harm."""
    with _writing() as cache:
        lock = open(cache / f"{key}.lock", "ab")  # noqa: SIM115 (errors in the caller's block are not the cache's)
    with lock:
        with contextlib.suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
