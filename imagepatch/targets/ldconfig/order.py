"""The order of library names and of the cache. The loader bisects the cache, so it must be glibc's to the letter.

It follows `_dl_cache_libcmp` in glibc's elf/dl-cache.c, and `compare` in elf/cache.c.
"""

import os
import re
from collections.abc import Iterable
from ctypes import c_byte, c_int32
from functools import cmp_to_key, lru_cache

from imagepatch.targets.ldconfig.format import Row
from imagepatch.targets.ldconfig.machines import Machine


def compare_names(first: str, second: str, machine: Machine) -> int:
    """Positive if the first is newer. A run of digits counts as a number, and beats any other character."""
    pairs = zip(_parts(first, machine.signed_chars), _parts(second, machine.signed_chars), strict=False)
    for (first_is_number, first_value), (second_is_number, second_value) in pairs:
        if first_is_number != second_is_number:
            return 1 if first_is_number else -1
        # glibc counts in an `int`, which the hash in a name can overflow.
        difference = c_int32(first_value - second_value).value if first_value != second_value else 0
        if difference:
            return difference
    return 0


@lru_cache(maxsize=8192)
def _parts(name: str, signed_chars: bool) -> list[tuple[bool, int]]:
    """Each number or other byte, up to C's closing zero."""
    parts = []
    for part in re.findall(rb"[0-9]+|[^0-9]", os.fsencode(name) + b"\0"):
        if part.isdigit():
            parts.append((True, int(part[-32:])))  # earlier digits don't reach the low 32 bits
        else:
            parts.append((False, c_byte(part[0]).value if signed_chars else part[0]))
    return parts


def in_cache_order(rows: Iterable[Row], machine: Machine) -> list[Row]:
    """Rows that tie stay in the order of their folders, and the loader takes the first."""

    def newest_first(first: Row, second: Row) -> int:
        return compare_names(second.name, first.name, machine)

    return sorted(sorted(rows, key=_most_specific_first), key=cmp_to_key(newest_first))


def _most_specific_first(row: Row) -> tuple[int, bool, bytes, int, int, int]:
    return -row.flags, not row.level, os.fsencode(row.level), -row.hwcap.bit_count(), -row.hwcap, -row.oldest_kernel
