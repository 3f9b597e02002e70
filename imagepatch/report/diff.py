"""Planned changes as a coloured unified diff."""

import difflib
from collections.abc import Iterable, Iterator

import click

from imagepatch.core.results import Change
from imagepatch.report.text import printable, short_path

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_HEADER_LINES = 2  # difflib's own `---` and `+++`


def diff_lines(changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        path = printable(short_path(change.path))
        yield click.style(f"--- {'/dev/null' if change.before is None else path}", bold=True)
        yield click.style(f"+++ {'/dev/null' if change.after is None else path}", bold=True)
        is_on_both_sides = change.before is not None and change.after is not None
        if is_on_both_sides and change.mode_before != change.mode_after:
            yield f"mode {change.mode_before:o} -> {change.mode_after:o}"
        yield from _hunks(change.before or b"", change.after or b"")


def _hunks(before: bytes, after: bytes) -> Iterator[str]:
    if b"\0" in before or b"\0" in after:
        yield "binary content differs"
        return
    diff = list(difflib.unified_diff(_lines(before), _lines(after)))
    for line in diff[_HEADER_LINES:]:
        yield click.style(printable(line.rstrip("\r\n")), fg=_COLOURS.get(line[0]))
        if not line.endswith(("\n", "\r")):
            yield "\\ No newline at end of file"


def _lines(data: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in data.splitlines(keepends=True)]
