"""Bytes to text, and back. Standard library only: it runs on nodes too.

Text is UTF-8, unless a byte order mark says that it is UTF-16 or UTF-32. The mark is no part of the text.
"""

import json

_LONGEST_MARK = 4


def encoding_of(data: bytes) -> str:
    """The codec for a file that starts with these bytes."""
    encoding = json.detect_encoding(data[:_LONGEST_MARK])
    # These are guesses from zero bytes, without a mark. A binary file or a truncated log has such bytes too.
    is_guess = encoding.endswith(("-le", "-be"))
    return "utf-8" if is_guess else encoding


def byte_order_mark(data: bytes) -> bytes:
    """The mark that the data starts with, if any."""
    length = len("".encode(encoding_of(data)))
    return data[:length]


def decode(data: bytes) -> str:
    """Raises UnicodeDecodeError."""
    return data.decode(encoding_of(data))


def decode_leniently(data: bytes) -> str:
    """Never fails. Bytes that aren't UTF-8 become surrogates, as they do in a file's name."""
    encoding = encoding_of(data)
    return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")


def encode_like(original: bytes, text: str) -> bytes:
    """The text in the encoding of `original`, with its mark and its byte order."""
    encoding, mark = encoding_of(original), byte_order_mark(original)
    data = text.encode(encoding, "surrogateescape")
    if data.startswith(mark):
        return data
    return mark + text.encode(f"{encoding}-be")  # Python writes the other byte order by itself


def lines_of(data: bytes | None) -> list[bytes]:
    return (data or b"").splitlines(keepends=True)
