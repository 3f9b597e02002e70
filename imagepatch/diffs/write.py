"""Writes one file's change as git would."""

import difflib
import os

from imagepatch.diffs.blob import blob_hash
from imagepatch.diffs.lines import split_lines
from imagepatch.diffs.reader import HUNK_HEADER
from imagepatch.diffs.scope import heading_above
from imagepatch.fs.file import File

_HASH_DIGITS = 10


def git_diff(path: str, old: File, new: File) -> bytes:
    name = os.fsencode(path)
    old_name = b"/dev/null" if old.data is None else b"a/" + name
    new_name = b"/dev/null" if new.data is None else b"b/" + name
    old_lines, new_lines = split_lines(old.data or b""), split_lines(new.data or b"")
    lines = [b"diff --git a/%b b/%b\n" % (name, name), *_mode_lines(old, new)]
    if old.data != new.data:
        lines.append(b"index %b..%b\n" % (_short_hash(old), _short_hash(new)))
    for line in difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, old_name, new_name):
        if header := HUNK_HEADER.match(line):
            heading = heading_above(old_lines, int(header[1]) - 1)
            lines.append(b"%b %b\n" % (line.rstrip(), heading) if heading else line)
        elif line.endswith(b"\n"):
            lines.append(line)
        else:
            lines.append(line + b"\n\\ No newline at end of file\n")
    return b"".join(lines)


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
