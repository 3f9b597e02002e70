"""Holds folders against other runs. Locking a folder that exists writes nothing."""

import contextlib
import fcntl
import os
from collections.abc import Iterable, Iterator

from imagepatch.delivery.folder.atomic_files import make_folder

_MOST_LOCKS = 256  # each keeps a descriptor open


@contextlib.contextmanager
def _locked(folder: str) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with contextlib.suppress(OSError):  # some network file systems can't lock
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def locked_state(folder: str) -> Iterator[None]:
    """Makes the folder if there is none. A revert may remove it while we wait, and then we make it again."""
    while True:
        make_folder(folder)
        with contextlib.ExitStack() as stack:
            try:
                descriptor = stack.enter_context(_locked(folder))
            except FileNotFoundError:
                if os.path.lexists(folder):
                    raise
                continue
            if os.path.isdir(folder) and os.path.samestat(os.fstat(descriptor), os.stat(folder)):
                yield
                return


@contextlib.contextmanager
def locked_folders(folders: Iterable[str], *, already_held: str) -> Iterator[None]:
    """They are taken in one order, so that two runs never wait for each other."""
    with contextlib.ExitStack() as stack:
        for folder in sorted(folders)[:_MOST_LOCKS]:
            if folder != already_held:
                with contextlib.suppress(OSError):  # whatever is wrong with it shows when it is written
                    stack.enter_context(_locked(folder))
        yield
