"""Content that stays where it is, and is read in chunks whenever it is needed."""

import errno
import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from imagepatch.core import limits

_Parsed = TypeVar("_Parsed")


class Digest(NamedTuple):
    sha256: str
    size: int


class Blob:
    """It equals any blob, and any bytes, with the same content.

    Its digest is that of the first whole reading. A later one that differs ends with an error.
    """

    __slots__ = ("_digest", "_source", "name")

    def __init__(self, name: str, source: Callable[[], Iterable[bytes]], digest: Digest | None = None) -> None:
        """`name` is for messages. Each call of `source` reads from the start."""
        self.name, self._source, self._digest = name, source, digest

    @property
    def digest(self) -> Digest:
        if self._digest is None:
            self._digest = digest_of_chunks(self._source())
        return self._digest

    def chunks(self) -> Iterator[bytes]:
        hasher, size = hashlib.sha256(), 0
        for chunk in self._source():
            hasher.update(chunk)
            size += len(chunk)
            yield chunk
        found = Digest(hasher.hexdigest(), size)
        if self._digest not in (None, found):
            raise OSError(errno.ESTALE, "It has changed during the run", self.name)
        self._digest = found

    def start(self, size: int) -> bytes:
        """At most that many bytes."""
        data = bytearray()
        for chunk in self.chunks():
            data += chunk
            if len(data) > size:
                break
        return bytes(data[:size])

    def load(self) -> bytes:
        data = self.start(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise OSError(errno.EFBIG, f"Larger than the limit of {limits.FILE_BYTES // limits.MIB} MiB", self.name)
        return data

    def parse(self, parser: Callable[[Any], _Parsed]) -> _Parsed:
        """A parser jumps about, so it gets a copy on the disk."""
        import mmap
        import tempfile

        with tempfile.TemporaryFile() as copy:
            copy.writelines(self.chunks())
            copy.flush()
            if not copy.tell():
                return parser(b"")
            with mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                return parser(mapped)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, bytes | Blob) and self.digest == digest_of(other)

    def __repr__(self) -> str:
        return f"Blob(sha256={self.digest.sha256})"


Content = bytes | Blob


def digest_of_chunks(chunks: Iterable[bytes]) -> Digest:
    hasher, size = hashlib.sha256(), 0
    for chunk in chunks:
        hasher.update(chunk)
        size += len(chunk)
    return Digest(hasher.hexdigest(), size)


def digest_of(content: Content) -> Digest:
    return content.digest if isinstance(content, Blob) else digest_of_chunks([content])


def chunks_of(content: Content) -> Iterable[bytes]:
    return content.chunks() if isinstance(content, Blob) else [content]
