"""One hunk of a diff."""

from typing import NamedTuple


class Hunk(NamedTuple):
    old_start: int  # from 0
    new_start: int
    lines: tuple[tuple[bytes, bytes], ...]  # b" ", b"-" or b"+", and the line with its ending
