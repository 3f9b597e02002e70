"""One layer's entries, and the content that was kept, in an SQLite file. It is looked up, never loaded."""

import json
import os
import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from imagepatch.core.trees.tree import Details
from imagepatch.targets.oci.layers.layer import Entry

FORMAT = 2  # raise it when the tables change, or what is kept in them
_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE folders (id INTEGER PRIMARY KEY, path BLOB UNIQUE);
CREATE TABLE entries (
    folder INTEGER, -- without the type, the join with `folders` can't use the key
    name, mode, uid, gid, mtime, xattrs, link, size, content, head, is_implied, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE TABLE contents (id INTEGER PRIMARY KEY, is_whole, data);
"""
_SELECT = "SELECT entries.* FROM entries JOIN folders ON folder = id WHERE path = ?"


class Kept(NamedTuple):
    data: bytes
    is_whole: bool  # or else it is an excerpt


def _stored(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def _name(stored: bytes) -> str:
    return stored.decode(errors="surrogateescape")


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    def open(cls, path: Path) -> "Index":
        """It stays readable if the file is removed."""
        address = f"{Path(os.path.abspath(path)).as_uri()}?mode=ro&immutable=1"
        database = sqlite3.connect(address, uri=True, check_same_thread=False)
        database.execute("PRAGMA cache_size = 64")  # pages; an image can have a hundred layers
        return cls(database)

    def close(self) -> None:
        self._database.close()

    def entries(self, folder: str) -> dict[str, Entry]:
        return dict(map(_named_entry, self._database.execute(_SELECT, [_stored(folder)])))

    def entry(self, folder: str, name: str) -> Entry | None:
        row = self._database.execute(f"{_SELECT} AND name = ?", [_stored(folder), _stored(name)]).fetchone()
        return _named_entry(row)[1] if row else None

    def has_whole(self, content: int) -> bool:
        query = "SELECT 1 FROM contents WHERE id = ? AND is_whole"
        return self._database.execute(query, [content]).fetchone() is not None

    def kept(self, content: int) -> Kept | None:
        row = self._database.execute("SELECT data, is_whole FROM contents WHERE id = ?", [content]).fetchone()
        return Kept(zstandard.decompress(row[0]), bool(row[1])) if row else None


class IndexWriter(Index):
    def __init__(self, path: Path) -> None:
        super().__init__(sqlite3.connect(path))
        self._database.executescript(_TABLES)
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._last_folder = ("", 0)

    def finish(self) -> None:
        self._database.commit()

    def add(self, folder: str, name: str, entry: Entry) -> None:
        """It replaces an earlier entry of that name."""
        uid, gid, mtime, xattrs = entry.details
        written_xattrs = json.dumps({key: value.hex() for key, value in xattrs.items()}) if xattrs else None
        row = [self._folder_id(folder), _stored(name), entry.mode, uid, gid, mtime, written_xattrs, _stored(entry.link)]
        row += [entry.size, entry.content, entry.head, entry.is_implied]
        self._database.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def keep(self, content: int, kept: Kept) -> int:
        """Returns the bytes that it takes."""
        data = self._compressor.compress(kept.data)
        self._database.execute("INSERT INTO contents VALUES (?, ?, ?)", [content, kept.is_whole, data])
        return len(data)

    def _folder_id(self, folder: str) -> int:
        if folder != self._last_folder[0]:
            path = [_stored(folder)]
            self._database.execute("INSERT OR IGNORE INTO folders (path) VALUES (?)", path)
            (number,) = self._database.execute("SELECT id FROM folders WHERE path = ?", path).fetchone()
            self._last_folder = (folder, number)
        return self._last_folder[1]


def _named_entry(row: Any) -> tuple[str, Entry]:
    _, name, mode, uid, gid, mtime, written_xattrs, link, size, content, head, is_implied = row
    xattrs = {key: bytes.fromhex(value) for key, value in json.loads(written_xattrs).items()} if written_xattrs else {}
    details = Details(uid, gid, mtime, xattrs)
    entry = Entry(mode, details, link=_name(link), size=size, content=content, head=head, is_implied=bool(is_implied))
    return _name(name), entry
