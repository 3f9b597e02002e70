"""Keeps the RECORD of an installed wheel true, so that pip and scanners still agree with the files."""

import csv
import io
import posixpath
import re
from collections.abc import Mapping

from imagepatch.code.environments.distributions import digest_as_record_hash
from imagepatch.core.trees.blob import digest_of
from imagepatch.core.trees.file import File, read_file
from imagepatch.core.trees.overlay import Overlay

_ROW = re.compile(rb"[^\r\n]*\r?\n?")


def update_wheel_records(overlay: Overlay, roots: Mapping[str, str]) -> None:
    """`roots` has each file that was written, with its import root if it is in one."""
    for root in sorted(set(roots.values()) - {""}):
        found = overlay.glob(posixpath.join(root, "*.dist-info/RECORD"))
        records = {path: read_file(overlay, path) for path in found if overlay.is_file(path) and path not in roots}
        texts = {path: file.data or b"" for path, file in records.items()}
        written = sorted(path for path in roots if roots[path] == root)
        for path in written:
            name = posixpath.relpath(path, root)
            for owner in _owners(texts, name):
                texts[owner] = _with_row(texts[owner], name, read_file(overlay, path))
        for path, file in records.items():
            if texts[path] != file.data:
                overlay.put(path, file.holding(texts[path]))


def _owners(records: Mapping[str, bytes], name: str) -> list[str]:
    """The RECORDs that list the file. A new file belongs to the one that has the others in its folder."""
    if listing := _with_row_that_starts(records, _row_start(name)):
        return listing
    while name := posixpath.dirname(name):
        if owners := _with_row_that_starts(records, _encoded(f"{name}/")):
            return owners if len(owners) == 1 else []
    return []


def _with_row_that_starts(records: Mapping[str, bytes], start: bytes) -> list[str]:
    return [path for path, record in records.items() if record.startswith(start) or b"\n" + start in record]


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _row(*fields: object) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(fields)
    return _encoded(text.getvalue())


def record_row(name: str, file: File | None) -> bytes:
    """Without a file, it has no hash and no size."""
    if file is None:
        return _row(name, "", "")
    sha256, size = digest_of(file.content or b"")
    return _row(name, digest_as_record_hash(bytes.fromhex(sha256)), size)


def _row_start(name: str) -> bytes:
    return _row(name) + b","


def _with_row(record: bytes, name: str, file: File) -> bytes:
    """The record with the file's row replaced, added in order, or removed. No other byte changes."""
    ending = b"\r\n" if b"\r\n" in record else b"\n"
    new_row = b"" if file.content is None else record_row(name, file) + ending
    start = _row_start(name)
    offset = (b"\n" + record.replace(b"\r", b"\n")).find(b"\n" + start)
    if offset >= 0:
        return record[:offset] + new_row + _ROW.sub(b"", record[offset:], count=1)
    rows = record.splitlines(keepends=True)
    last_place = len(rows) if record.endswith(b"\n") else len(rows) - 1
    index = next((index for index, row in enumerate(rows) if row > start), last_place)
    return b"".join([*rows[:index], new_row, *rows[index:]])
