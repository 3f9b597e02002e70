"""Reads a job's log, plain or gzipped, a block at a time."""

import gzip
import io
import json
from collections.abc import Iterator
from typing import Any

_GZIP_MAGIC = b"\x1f\x8b"
_START_BYTES = 4  # enough to tell gzip, and any byte order mark
_BLOCK = 1 << 19
_LONGEST_LINE = 1 << 19  # a progress bar can make one endless line
_OVERLAP = 2000  # longer than any message


def log_blocks(log: Any) -> Iterator[str]:
    """Runs of whole lines. `log` is a file that is open for reading bytes."""
    stream: io.BufferedReader | gzip.GzipFile = io.BufferedReader(log)
    if stream.peek(_START_BYTES).startswith(_GZIP_MAGIC):
        stream = gzip.GzipFile(fileobj=stream)
    # A log that was truncated while its job still wrote to it starts with zero bytes.
    encoding = json.detect_encoding(stream.peek(_START_BYTES).lstrip(b"\0"))
    text = io.TextIOWrapper(stream, encoding, errors="replace", newline="\n")
    unfinished = ""
    while start := text.read(_BLOCK):
        block = unfinished + start + text.readline(_LONGEST_LINE)
        yield block
        # Where a line had to be cut, its end is read again, so that a message across the cut is found.
        unfinished = block[-_OVERLAP:].rpartition("\n")[2]
