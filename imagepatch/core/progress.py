"""How long transfers are announced."""

import contextlib
from collections.abc import Callable, Iterator

Advance = Callable[[int], object]  # takes a number of bytes


class Progress:
    """This one shows nothing. Several threads may use one at once."""

    @contextlib.contextmanager
    def transfer(self, what: str, size: int) -> Iterator[Advance]:
        yield lambda _count: None


SILENT = Progress()
