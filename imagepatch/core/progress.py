"""How long transfers are announced."""

import contextlib
from collections.abc import Callable, Iterable, Iterator

Advance = Callable[[int], object]  # takes a number of bytes


class Progress:
    """This one shows nothing. Several threads may use one at once."""

    def say(self, news: str) -> None:
        """Such as why a transfer is waiting."""

    @contextlib.contextmanager
    def transfer(self, what: str, size: int) -> Iterator[Advance]:
        yield lambda _count: None

    def following(self, what: str, size: int, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The same chunks, as one transfer."""
        with self.transfer(what, size) as advance:
            for chunk in chunks:
                advance(len(chunk))
                yield chunk


SILENT = Progress()
