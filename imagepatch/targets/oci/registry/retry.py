"""Tries again after a failure that may pass, and says so."""

import time
from collections.abc import Callable
from typing import TypeVar

from imagepatch.core.errors import MachineError
from imagepatch.core.progress import Progress

_Outcome = TypeVar("_Outcome")

_ATTEMPTS = 5
_FIRST_PAUSE = 0.25  # seconds; it doubles each time
_LONGEST_PAUSE = 300
_CHECK_THE_NETWORK = "check the registry's name and the network, then try again"


class TransientFailure(Exception):
    """Another try may work. `pause` is how long the server asked us to wait."""

    def __init__(self, cause: str, *, pause: float = 0, hint: str = _CHECK_THE_NETWORK) -> None:
        super().__init__(cause)
        self.pause, self.hint = pause, hint


class Busy(TransientFailure):
    """The server itself said so."""


class RetryPolicy:
    """Counts the failures of one piece of work."""

    def __init__(self, work: str, progress: Progress) -> None:
        self._work, self._progress, self._failures = work, progress, 0

    def run(self, attempt: Callable[[], _Outcome]) -> _Outcome:
        while True:
            try:
                return attempt()
            except TransientFailure as failure:
                self.wait_after(failure)

    def reset(self) -> None:
        self._failures = 0

    def wait_after(self, failure: TransientFailure) -> None:
        """Raises when it is time to give up."""
        self._failures += 1
        problem = f"can't {self._work}: {failure}"
        if failure.pause > _LONGEST_PAUSE:
            raise MachineError(f"{problem}, and asks us to wait {failure.pause:.0f} seconds", failure.hint) from None
        if self._failures >= _ATTEMPTS:
            raise MachineError(f"{problem} ({_ATTEMPTS} tries)", failure.hint) from None
        pause = max(failure.pause, _FIRST_PAUSE * 2 ** (self._failures - 1))
        self._progress.say(f"{problem}; trying again in {pause:.3g} s")
        time.sleep(pause)
