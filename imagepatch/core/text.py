"""Bytes to text, and back. Standard library only: it runs on nodes too.

`json.detect_encoding` tells UTF-8, UTF-16 and UTF-32 apart, by the rule that YAML has too (YAML 1.2, section 5.2).
A byte order mark is no part of the text.
"""

from json import detect_encoding


def decode(data: bytes) -> str:
    """Raises UnicodeDecodeError."""
    return data.decode(detect_encoding(data))


def decode_leniently(data: bytes) -> str:
    """Never fails. Bytes that aren't UTF-8 become surrogates, as they do in a file's name."""
    encoding = detect_encoding(data)
    return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")


def byte_order_mark(data: bytes) -> bytes:
    """The mark that the data starts with, if any."""
    length = len("".encode(detect_encoding(data)))
    return data[:length]


def encode_like(original: bytes, text: str) -> bytes:
    """The text in the encoding of `original`, with its mark and its byte order."""
    encoding, mark = detect_encoding(original), byte_order_mark(original)
    data = text.encode(encoding, "surrogateescape")
    if data.startswith(mark):
        return data
    return mark + text.encode(f"{encoding}-be")  # Python writes the other byte order by itself


def lines_of(data: bytes | None) -> list[bytes]:
    return (data or b"").splitlines(keepends=True)
