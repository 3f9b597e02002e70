"""Hands this process over to a command, as if no Python had stood in between."""

import contextlib
import os
import signal
from collections.abc import Callable, Mapping

# As a shell exits.
_NOT_RUNNABLE = 126
_NOT_FOUND = 127


def given_environment() -> dict[str, str]:
    """Python adds LC_CTYPE to its own environment in the C locale; the command must not inherit that."""
    variables = dict(os.environ)
    with contextlib.suppress(OSError), open("/proc/self/environ", "rb") as original:
        was_given = b"\0LC_CTYPE=" in b"\0" + original.read()
        if not was_given:
            variables.pop("LC_CTYPE", None)
    return variables


def become(command: list[str], variables: Mapping[str, str], complain: Callable[[str], None]) -> int:
    """Returns only if the command can't be run."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, variables)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        complain(f"can't run {command[0]}: {reason}")
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
