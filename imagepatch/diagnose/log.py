"""Reads a job's log, plain or gzipped, a line at a time."""

import gzip
import io
from collections.abc import Iterator
from typing import Any

from imagepatch.core.text import encoding_of

_GZIP_MAGIC = b"\x1f\x8b"
_START_BYTES = 4  # enough to tell gzip, and any byte order mark
_LONGEST_LINE = 1 << 20  # a progress bar can make one endless line


def log_lines(log: Any) -> Iterator[str]:
    """`log` is a file that is open for reading bytes."""
    stream: io.BufferedReader | gzip.GzipFile = io.BufferedReader(log)
    if stream.peek(_START_BYTES).startswith(_GZIP_MAGIC):
        stream = gzip.GzipFile(fileobj=stream)
    encoding = encoding_of(stream.peek(_START_BYTES))
    text = io.TextIOWrapper(stream, encoding, errors="replace", newline="\n")
    while line := text.readline(_LONGEST_LINE):
        yield line
