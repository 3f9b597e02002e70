"""The `primaryLocationLineHash` by which code scanning follows an alert from commit to commit.

It must be the value that github/codeql-action computes (src/fingerprints.ts), or the upload warns of each result.
"""

import re
import struct
from collections import Counter

_WINDOW = 100  # UTF-16 units from the start of the line, which may reach into the next lines
_BASE = 37
_END_OF_FILE = 0xFFFF


def lines_of(text: str) -> list[str]:
    return re.split("\r\n|\r|\n", text)


def line_hashes(text: str) -> list[str]:
    """One for each line. Spaces and tabs don't count, and lines that look alike are numbered."""
    units: list[int] = []
    starts = []
    for line in lines_of(text):
        starts.append(len(units))
        data = (re.sub("[ \t]", "", line) + "\n").encode("utf-16-le")
        units += struct.unpack(f"<{len(data) // 2}H", data)
    units[-1:] = [_END_OF_FILE, *[0] * _WINDOW]  # the last line has no ending
    seen: Counter[int] = Counter()
    hashes = []
    for start in starts:
        value = 0
        for unit in units[start : start + _WINDOW]:
            value = (value * _BASE + unit) % 2**64
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
