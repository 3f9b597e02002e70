"""Planned changes as a coloured unified diff."""

import difflib
from collections.abc import Iterable, Iterator

import click

from imagepatch.core.results import Change
from imagepatch.report.text import printable, short_path

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def diff_lines(changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        path = printable(short_path(change.path))
        yield click.style(f"--- {'/dev/null' if change.before is None else path}", bold=True)
        yield click.style(f"+++ {'/dev/null' if change.after is None else path}", bold=True)
        if None not in (change.before, change.after) and change.mode_before != change.mode_after:
            yield f"mode {change.mode_before:o} -> {change.mode_after:o}"
        sides = [change.before or b"", change.after or b""]
        if any(b"\0" in side for side in sides):
            yield "binary content differs"
            continue
        old, new = ([line.decode(errors="replace") for line in side.splitlines(keepends=True)] for side in sides)
        for line in list(difflib.unified_diff(old, new))[2:]:
            yield click.style(printable(line.rstrip("\r\n")), fg=_COLOURS.get(line[0]))
            if not line.endswith(("\n", "\r")):
                yield "\\ No newline at end of file"
