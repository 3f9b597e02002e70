"""The errors that stop a run. Drift is not among them: it is a result."""

import contextlib
import errno
import os
from collections.abc import Iterable, Iterator
from typing import TypeGuard

_RUN_AS_OWNER = "run as the owner of the files, or as root (`USER root` in a Dockerfile)"
_CURES: dict[int | None, str] = {
    errno.EACCES: _RUN_AS_OWNER,
    errno.EPERM: _RUN_AS_OWNER,
    errno.EROFS: "apply the patches while the image is built, or on a writable copy",
    errno.ENOSPC: "free some space, then run it again",
    errno.EDQUOT: "free some space, then run it again",
    errno.EBUSY: "mount the folder that holds it instead, or patch the file before it is mounted",
    errno.EMFILE: "raise the limit on open files with `ulimit -n`",
    errno.ENFILE: "end some other programs, or raise the machine's fs.file-max",
    errno.ELOOP: "remove or repoint one of the links",
}


class ImagepatchError(Exception):
    """Something that the user can put right: `message` gives the cause and `hint` the cure."""

    exit_code = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n  fix: {self.hint}" if self.hint else self.message


class UsageError(ImagepatchError):
    """A bad spec or bad arguments."""


class MachineError(ImagepatchError):
    """The machine got in the way: permissions, the disk, the network or Docker."""

    exit_code = 3


@contextlib.contextmanager
def machine_errors() -> Iterator[None]:
    """Turn an error of the operating system into one that says what to do."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise machine_error(error) from error


def machine_error(error: OSError) -> MachineError:
    path = os.fsdecode(error.filename2 or error.filename or "")
    cause = error.strerror or str(error)
    return MachineError(f"{path}: {cause}" if path else cause, _CURES.get(error.errno, ""))


def is_out_of_files(error: BaseException) -> TypeGuard[OSError]:
    """Such an error says nothing about the file or the host that it names."""
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is most likely a slip for."""
    import difflib

    by_folded = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower()[:200], by_folded, n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def choose_from(word: str, choices: Iterable[str]) -> str:
    """A hint for a word that is not among the choices."""
    listed = list(choices)
    if close := nearest(word, listed):
        return f"did you mean `{close}`?"
    return f"use one of: {', '.join(listed)}" if listed else "remove it"
