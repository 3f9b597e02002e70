"""Says so when a server keeps us waiting."""

import contextlib
import threading
import time
from collections.abc import Iterator

from imagepatch.core.progress import Progress

_FIRST_SECONDS = 5
_LATER_SECONDS = 30
_POLL_SECONDS = 0.5


class Wait:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.restart()

    def restart(self) -> None:
        self.since = time.monotonic()
        self.report_at = self.since + _FIRST_SECONDS


class StallWatch:
    """One thread looks at all the waits, since a timer for each chunk would slow a download."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._waits: set[Wait] = set()
        self._lock = threading.Lock()
        self._is_watching = False

    @contextlib.contextmanager
    def waiting_for(self, origin: str) -> Iterator[Wait]:
        wait = Wait(origin)
        with self._lock:
            self._waits.add(wait)
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch, daemon=True).start()
        try:
            yield wait
        finally:
            with self._lock:
                self._waits.remove(wait)

    def _watch(self) -> None:
        while True:
            time.sleep(_POLL_SECONDS)
            with self._lock:
                waits = list(self._waits)
                if not waits:
                    self._is_watching = False
                    return
            now = time.monotonic()
            for wait in waits:
                if now >= wait.report_at:
                    wait.report_at = now + _LATER_SECONDS
                    self._progress.say(f"{wait.origin} is slow or has stalled; waiting for {now - wait.since:.0f} s")
