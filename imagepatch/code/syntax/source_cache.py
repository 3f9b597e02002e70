"""Keeps the sources that were read last, and those that someone holds, so that none is parsed twice."""

from weakref import WeakValueDictionary

from imagepatch.code.syntax.text import Source, decoded_source

_SOURCES_KEPT = 4
_BYTES_KEPT = 1_000_000  # of more sources than that; their syntax trees take about forty times as much
_MOST_SOURCES = 64
_recent: dict[bytes, Source] = {}  # the least recently used comes first
_held_elsewhere: WeakValueDictionary[bytes, Source] = WeakValueDictionary()


def read_source(data: bytes) -> Source:
    """Decode as Python does. The last few are kept, because planning a step and checking it look at the same bytes."""
    source = _recent.pop(data, None) or _held_elsewhere.get(data) or decoded_source(data)
    _recent[data] = source
    while len(_recent) > _MOST_SOURCES or (len(_recent) > _SOURCES_KEPT and sum(map(len, _recent)) > _BYTES_KEPT):
        del _recent[next(iter(_recent))]
    return source


def held_source(data: bytes) -> Source:
    """For a caller that keeps it. Until that lets go, `read_source` gives it too, and parses nothing."""
    source = _held_elsewhere[data] = decoded_source(data)
    return source


def held_if_read(data: bytes) -> Source | None:
    """Like `held_source`, for one that has just been read."""
    source = _recent.get(data)
    if source:
        _held_elsewhere[data] = source
    return source


def bytes_of(source: Source) -> bytes:
    """For a source that is about to be read back, and so need not be parsed from nothing."""
    read_back = read_source(source.data)
    if (read_back.text, read_back.encoding) == (source.text, source.encoding) and not read_back.is_parsed:
        _recent[source.data] = source
    return source.data
