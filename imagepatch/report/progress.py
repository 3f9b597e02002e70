"""Shows transfers on standard error: as bars on a terminal, and as plain lines in a log."""

import contextlib
import sys
from collections.abc import Iterator

from imagepatch.core.progress import Advance, Progress

_MB = 1_000_000
_BYTES_PER_LINE = 1000 * _MB


class ShownProgress(Progress):
    def say(self, news: str) -> None:
        if not sys.stderr.isatty():
            sys.stderr.write(f"{news}\n")
            return
        from tqdm import tqdm

        tqdm.write(news, file=sys.stderr)

    @contextlib.contextmanager
    def transfer(self, what: str, size: int) -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield _Lines(what, size).advance
            return
        from tqdm import tqdm

        with tqdm(desc=what, total=size, unit="B", unit_scale=True, leave=False) as bar:
            yield bar.update


class _Lines:
    def __init__(self, what: str, size: int) -> None:
        self._what, self._size, self._done = what, size, 0
        sys.stderr.write(f"{what} ({shown_size(size)})\n")

    def advance(self, count: int) -> None:
        before = self._done
        self._done += count
        if self._done // _BYTES_PER_LINE > before // _BYTES_PER_LINE:
            sys.stderr.write(f"{self._what} ({shown_size(self._done)} of {shown_size(self._size)})\n")


def shown_size(size: int) -> str:
    if size < _MB:
        return f"{size / 1000:.1f} kB"
    return f"{size / _MB:,.0f} MB"
