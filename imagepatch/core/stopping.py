"""Ends the command line soon after Ctrl-C or SIGTERM, and lets it clean up first."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SECONDS_TO_CLEAN_UP = 1.5


class Stopped(BaseException):
    """Not a KeyboardInterrupt, which click would turn into the exit code for drift."""


@contextlib.contextmanager
def stoppable() -> Iterator[None]:
    """The process dies of the signal itself, so that a shell's loop stops too."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        if received:  # a second Ctrl-C must not cut the cleaning short
            return
        received.append(number)
        signal.signal(signal.SIGALRM, lambda _number, _frame: _die_of(number))
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_TO_CLEAN_UP)
        _terminate_children()
        raise Stopped

    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    try:
        yield
    finally:
        if received:
            with contextlib.suppress(OSError, ValueError):
                sys.stdout.flush()
            _die_of(received[0])


def _terminate_children() -> None:
    """Our threads may be waiting for them, and a signal that was sent to us alone has not reached them."""
    import glob

    for listing in glob.glob("/proc/self/task/*/children"):
        with contextlib.suppress(OSError), open(listing) as children:
            for child in children.read().split():
                os.kill(int(child), signal.SIGTERM)


def _die_of(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container is not ended by its own signal
