"""Writes one file's change as git would."""

import base64
import os
import re
import string
import zlib

from imagepatch.code.align.sequences import Run, differences
from imagepatch.code.diffs.blob import blob_hash
from imagepatch.code.diffs.hunk import ADDED, KEPT, REMOVED, Hunk
from imagepatch.code.diffs.lines import split_lines
from imagepatch.code.diffs.scope import heading_above
from imagepatch.core.trees.file import LINK, MISSING, File

BINARY_HEADER = b"GIT binary patch\n"
_LENGTH_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_HASH_DIGITS = 10
_ALL_HASH_DIGITS = 40
_CONTEXT = 3  # lines


def git_diff(
    path: str, old: File, new: File, prefixes: tuple[str, str] = ("a/", "b/"), *, as_binary: bool = False
) -> bytes:
    """The format is that of git-diff(1), "Generating patch text with -p"."""
    is_on_both_sides = old.data is not None and new.data is not None
    if is_on_both_sides and (old.mode == LINK) != (new.mode == LINK):  # no entry can change a file's type
        removal = git_diff(path, old, MISSING, prefixes, as_binary=as_binary)
        return removal + git_diff(path, MISSING, new, prefixes, as_binary=as_binary)
    old_name, new_name = (quoted(prefix + path) for prefix in prefixes)
    lines = [b"diff --git %b %b\n" % (old_name, new_name), *_mode_lines(old, new)]
    if old.data == new.data:
        return b"".join(lines)
    # git checks a binary change against whole hashes. Only this line says that a changed file is a link.
    digits = _ALL_HASH_DIGITS if as_binary else _HASH_DIGITS
    kind = b" " + _git_mode(new) if is_on_both_sides and new.mode == LINK else b""
    lines.append(b"index %b..%b%b\n" % (_hash(old, digits), _hash(new, digits), kind))
    if as_binary:
        lines += [BINARY_HEADER, _literal(new.data or b""), _literal(old.data or b"")]  # the second is for -R
    elif hunks := hunks_between(old.data or b"", new.data or b""):
        lines.append(b"--- %b\n" % (b"/dev/null" if old.data is None else old_name))
        lines.append(b"+++ %b\n" % (b"/dev/null" if new.data is None else new_name))
        lines += map(hunk_text, hunks)
    return b"".join(lines)


def git_rename(old_path: str, new_path: str) -> bytes:
    """For a file that has kept its content and its mode."""
    lines = [
        b"diff --git %b %b" % (quoted(f"a/{old_path}"), quoted(f"b/{new_path}")),
        b"similarity index 100%",
        b"rename from " + quoted(old_path),
        b"rename to " + quoted(new_path),
    ]
    return b"\n".join(lines) + b"\n"


def quoted(name: str) -> bytes:
    """As git-config(1) says under core.quotePath. A space is quoted too, since GNU patch would end the name there."""
    if name.isprintable() and not re.search(r'[ "\\]', name):
        return os.fsencode(name)
    return b'"%b"' % re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % ord(byte[0]), os.fsencode(name))


def _literal(data: bytes) -> bytes:
    """A whole file, deflated and in base 85. Each line starts with a letter that counts its bytes."""
    packed = zlib.compress(data)
    lines = [b"literal %d" % len(data)]
    for start in range(0, len(packed), len(_LENGTH_LETTERS)):
        piece = packed[start : start + len(_LENGTH_LETTERS)]
        lines.append(_LENGTH_LETTERS[len(piece) - 1].encode() + base64.b85encode(piece, pad=True))
    return b"\n".join(lines) + b"\n\n"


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


def _hash(file: File, digits: int) -> bytes:
    digest = "0" * digits if file.data is None else blob_hash(file.data)
    return digest[:digits].encode()


def _mode_lines(old: File, new: File) -> list[bytes]:
    if old.data is None:
        return [b"new file mode %b\n" % _git_mode(new)]
    if new.data is None:
        return [b"deleted file mode %b\n" % _git_mode(old)]
    if old.is_executable != new.is_executable:
        return [b"old mode %b\n" % _git_mode(old), b"new mode %b\n" % _git_mode(new)]
    return []


def _git_mode(file: File) -> bytes:
    if file.mode == LINK:
        return b"120000"
    return b"100755" if file.is_executable else b"100644"
