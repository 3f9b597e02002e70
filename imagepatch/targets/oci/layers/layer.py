"""What the tree needs of a layer."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from imagepatch.core.trees.tree import Details, Parsed

WHITEOUT = ".wh."  # ahead of a name, it deletes that name from the lower layers
OPAQUE = ".wh..wh..opq"  # hides all that the lower layers have in its folder
IN_LOWER_LAYER = -1  # as `content`: a hard link to the path in `link`
HEAD_BYTES = 16


class Entry(NamedTuple):
    mode: int
    details: Details = Details()
    link: str = ""
    size: int = 0
    content: int = 0  # the number by which its layer knows a file's content
    head: bytes = b""  # the content's first bytes
    is_implied: bool = False  # a folder that the layer has only as part of other names


class Layer:
    def entries(self, folder: str) -> Mapping[str, Entry]:
        """By name, with the whiteouts."""
        raise NotImplementedError

    def read(self, entry: Entry, limit: int) -> bytes:
        raise NotImplementedError

    def chunks(self, entry: Entry) -> Iterable[bytes]:
        raise NotImplementedError

    def parse(self, entry: Entry, parser: Callable[[Any], Parsed]) -> Parsed:
        raise NotImplementedError

    def prepare(self, entries: Collection[Entry]) -> None:
        """Say that these files will be read, so that they can be fetched together."""
