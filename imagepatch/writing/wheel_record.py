"""Keeps the RECORD of an installed wheel true, so that pip and scanners still agree with the files."""

import csv
import io
import posixpath
from collections.abc import Mapping

from imagepatch.fs.file import File, read_file
from imagepatch.fs.tree import Tree
from imagepatch.pyenv.distributions import record_hash


def updated_records(tree: Tree, root: str, contents: Mapping[str, bytes | None]) -> dict[str, File]:
    """The RECORD files in `root` that must change if these files get this content."""
    relative = {posixpath.relpath(path, root): data for path, data in contents.items()}
    records = {path: read_file(tree, path) for path in tree.glob(f"{root}/*.dist-info/RECORD") if tree.is_file(path)}
    listed = {name: [path for path, file in records.items() if _lists(file, _row_start(name))] for name in relative}
    updated = dict(records)
    for name, data in relative.items():
        for path in listed[name] or _owner_of_folder(records, name):
            updated[path] = updated[path].holding(_with_row(updated[path].data or b"", name, data))
    return {path: file for path, file in updated.items() if file != records[path]}


def _lists(record: File, start: bytes) -> bool:
    return b"\n" + start in b"\n" + (record.data or b"")


def _owner_of_folder(records: Mapping[str, File], name: str) -> list[str]:
    """A new file belongs to the one distribution that has the others in its folder."""
    while name := posixpath.dirname(name):
        if owners := [path for path, file in records.items() if _lists(file, f"{name}/".encode())]:
            return owners if len(owners) == 1 else []
    return []


def _row(name: str, data: bytes) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow([name, record_hash(data), len(data)])
    return text.getvalue().encode(errors="surrogateescape")


def _row_start(name: str) -> bytes:
    return _row(name, b"").rpartition(b",sha256=")[0] + b","


def _with_row(record: bytes, name: str, data: bytes | None) -> bytes:
    lines = record.splitlines(keepends=True)
    ending = b"\r\n" if b"\r\n" in record else b"\n"
    start = _row_start(name)
    new = [] if data is None else [_row(name, data) + ending]
    for index, line in enumerate(lines):
        if line.startswith(start):
            return b"".join([*lines[:index], *new, *lines[index + 1 :]])
    index = next((index for index, line in enumerate(lines) if line > start), len(lines) - (not record.endswith(b"\n")))
    return b"".join([*lines[:index], *new, *lines[index:]])
