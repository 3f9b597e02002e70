"""Changes a file that other runs may be reading or changing too."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from imagepatch.core.trees.folder import errors_name


@contextlib.contextmanager
def replacing(path: Path, staged: Path) -> Iterator[IO[bytes]]:
    """A file that takes the path's place if the block ends well. The caller's lock keeps `staged` for it alone."""
    try:
        staged.unlink(missing_ok=True)  # a run that was killed has left it
        with errors_name(str(path)):
            file = open(staged, "xb")  # noqa: SIM115 (errors in the caller's block are not this file's)
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(staged, path)
    finally:
        staged.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """The file is made if it is missing. NFS locks only a file that is open for writing."""
    while True:
        with open(path, "ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            is_replaced = not path.exists() or not os.path.samestat(os.fstat(file.fileno()), path.stat())
            if not is_replaced:
                yield
                return
