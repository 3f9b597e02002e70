"""Writes one file's change as git would."""

import os

from imagepatch.core.align import Run, differences
from imagepatch.diffs.blob import blob_hash
from imagepatch.diffs.hunk import ADDED, KEPT, REMOVED, Hunk
from imagepatch.diffs.lines import split_lines
from imagepatch.diffs.scope import heading_above
from imagepatch.fs.file import File

_HASH_DIGITS = 10
_CONTEXT = 3  # lines


def git_diff(path: str, old: File, new: File, prefixes: tuple[str, str] = ("a/", "b/")) -> bytes:
    old_name, new_name = (os.fsencode(prefix + path) for prefix in prefixes)
    lines = [b"diff --git %b %b\n" % (old_name, new_name), *_mode_lines(old, new)]
    if old.data != new.data:
        lines.append(b"index %b..%b\n" % (_short_hash(old), _short_hash(new)))
    if hunks := hunks_between(old.data or b"", new.data or b""):
        lines.append(b"--- %b\n" % (b"/dev/null" if old.data is None else old_name))
        lines.append(b"+++ %b\n" % (b"/dev/null" if new.data is None else new_name))
        lines += map(hunk_text, hunks)
    return b"".join(lines)


def hunks_between(old: bytes, new: bytes) -> list[Hunk]:
    old_lines, new_lines = split_lines(old), split_lines(new)
    groups: list[list[Run]] = []
    for run in differences(old_lines, new_lines):
        if not groups or run.old.start - groups[-1][-1].old.stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(run)
    return [_hunk(runs, old_lines, new_lines) for runs in groups]


def _hunk(runs: list[Run], old_lines: list[bytes], new_lines: list[bytes]) -> Hunk:
    start = done = max(runs[0].old.start - _CONTEXT, 0)
    lines = []
    for old, new in runs:
        lines += [(KEPT, line) for line in old_lines[done : old.start]]
        lines += [(REMOVED, line) for line in old_lines[old.start : old.stop]]
        lines += [(ADDED, line) for line in new_lines[new.start : new.stop]]
        done = old.stop
    lines += [(KEPT, line) for line in old_lines[done : done + _CONTEXT]]
    return Hunk(start, start + runs[0].new.start - runs[0].old.start, tuple(lines), heading_above(old_lines, start))


def hunk_text(hunk: Hunk) -> bytes:
    header = b"@@ -%b +%b @@ %b" % (_span(hunk.old_start, hunk.old), _span(hunk.new_start, hunk.new), hunk.heading)
    lines = [header.rstrip() + b"\n"]
    for mark, line in hunk.lines:
        lines.append(mark + line if line.endswith(b"\n") else mark + line + b"\n\\ No newline at end of file\n")
    return b"".join(lines)


def _span(start: int, lines: list[bytes]) -> bytes:
    if len(lines) == 1:
        return b"%d" % (start + 1)
    return b"%d,%d" % (start + 1 if lines else start, len(lines))


def _short_hash(file: File) -> bytes:
    digest = "0" * _HASH_DIGITS if file.data is None else blob_hash(file.data)
    return digest[:_HASH_DIGITS].encode()


def _mode_lines(old: File, new: File) -> list[bytes]:
    if old.data is None:
        return [b"new file mode %b\n" % _git_mode(new)]
    if new.data is None:
        return [b"deleted file mode %b\n" % _git_mode(old)]
    if old.is_executable != new.is_executable:
        return [b"old mode %b\n" % _git_mode(old), b"new mode %b\n" % _git_mode(new)]
    return []


def _git_mode(file: File) -> bytes:
    return b"100755" if file.is_executable else b"100644"
