"""Changes as a coloured unified diff, for a terminal."""

from collections.abc import Iterable, Iterator

import click

from imagepatch.code.diffs.write import BINARY_HEADER, hunk_text, hunks_between
from imagepatch.core.results import Change
from imagepatch.core.trees.blob import Blob, Content, digest_of
from imagepatch.report.text import printable, short_path

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_BINARY = "binary content differs"


def diff_lines(changes: Iterable[Change]) -> Iterator[str]:
    for change in changes:
        path = printable(short_path(change.path))
        yield click.style(f"--- {'/dev/null' if change.before is None else path}", bold=True)
        yield click.style(f"+++ {'/dev/null' if change.after is None else path}", bold=True)
        is_on_both_sides = change.before is not None and change.after is not None
        if is_on_both_sides and change.mode_before != change.mode_after:
            yield f"mode {change.mode_before:o} -> {change.mode_after:o}"
        yield from _hunks(change.before or b"", change.after or b"")


def coloured(diff: bytes) -> Iterator[str]:
    """The lines of a diff in git's format, without its binary data, and with nothing that could steer a terminal."""
    part = "header"
    for data in diff.split(b"\n")[:-1]:
        line = printable(data.decode(errors="backslashreplace"))
        if line.startswith(("diff --git ", "# ")):  # no line of a hunk or of binary data starts so
            part = "header"
        elif part == "header" and line.startswith("@@"):
            part = "hunks"
        elif data + b"\n" == BINARY_HEADER:
            part = "binary"
            yield _BINARY
        if part == "header":
            yield click.style(line, bold=True)
        elif part == "hunks":
            yield click.style(line, fg=_COLOURS.get(line[:1]))


def _hunks(before: Content, after: Content) -> Iterator[str]:
    if isinstance(before, Blob) or isinstance(after, Blob):
        yield f"{digest_of(before).size:,} bytes -> {digest_of(after).size:,} bytes"
        return
    if b"\0" in before or b"\0" in after:
        yield _BINARY
        return
    for hunk in hunks_between(before, after):
        for data in hunk_text(hunk).split(b"\n")[:-1]:
            line = data.removesuffix(b"\r").decode(errors="replace")
            yield click.style(printable(line), fg=_COLOURS.get(line[:1]))
