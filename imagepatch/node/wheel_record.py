"""Reads RECORD, the list of files that an installed wheel leaves in its .dist-info folder.

See "The RECORD file" in the PyPA's "Recording installed projects".
"""

from collections.abc import Iterator
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree

_LONGEST_LINE = 8192  # more than a path and its hash can take


class RecordRow(NamedTuple):
    path: str  # from the folder that holds the .dist-info
    hash: str  # such as `sha256=...`; empty for bytecode, and for RECORD itself


def record_rows(tree: Tree, dist_info: str) -> Iterator[RecordRow]:
    """Nothing if there is no RECORD. Each line is parsed alone, so that a damaged one can't swallow the others."""
    import csv

    for line in tree.text(f"{dist_info}/RECORD").splitlines():
        if not line or "\0" in line or len(line) >= _LONGEST_LINE:
            continue
        path, *others = next(csv.reader([line]))
        yield RecordRow(path, others[0] if others else "")
