"""The files that a spec is read from, which a build must take along."""

import contextlib
import errno
import glob
import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from imagepatch.code.environments.patterns import fixed_folder, is_glob
from imagepatch.core import limits
from imagepatch.core.fields import Attachment, Invalid, Kind, LargeAttachment
from imagepatch.core.trees.blob import digest_of_chunks
from imagepatch.core.trees.folder import chunks_of_file
from imagepatch.core.trees.tree import is_inside

MOVED_FLAG = "--spec-files-moved"


class Moved(NamedTuple):
    """Inside a build, the files that were in the folder `old` are in `new`."""

    old: str
    new: str


class SpecFiles:
    """`drafts` stand in for files that are not written yet, by their real paths.

    `hashes` likewise stand in for large files, which a job's copy of its spec leaves behind.
    """

    def __init__(
        self,
        moved: Moved | None = None,
        drafts: Mapping[str, bytes] | None = None,
        hashes: Mapping[str, str] | None = None,
    ) -> None:
        self._hashes = hashes or {}
        self.large: dict[str, str] = {}  # the hashes of those that are never held in memory
        self._drafts = drafts or {}
        self.read: list[str] = []
        self.globbed: list[str] = []  # the folders that globs start from
        self.has_absolute = False
        self._moved = moved

    def content(self, path: str, limit: int) -> bytes:
        """Raises OSError, or ValueError if the file has more than `limit` bytes."""
        if self.is_draft(path):
            return _within(self._drafts[os.path.realpath(path)], limit)
        return read_limited(path, limit)

    def sha256(self, path: str) -> str:
        """Raises OSError."""
        known = self._hashes.get(os.path.realpath(path))
        if not known and os.path.exists(path) and not os.path.isfile(path):
            raise OSError(errno.EINVAL, "Not a regular file")
        self.large[os.path.normpath(path)] = known or digest_of_chunks(chunks_of_file(path)).sha256
        return self.large[os.path.normpath(path)]

    def matching(self, pattern: str, folder: str) -> list[str]:
        """The files that a glob matches from the folder, in the order of their names. An empty draft is deleted."""
        names = glob.glob(self.current_name(pattern), root_dir=folder or None, recursive=True)
        paths = {name: os.path.realpath(os.path.join(folder, name)) for name in sorted(names)}
        return [name for name, path in paths.items() if not os.path.isdir(path) and self._drafts.get(path) != b""]

    def is_draft(self, path: str) -> bool:
        return bool(self._drafts) and os.path.realpath(path) in self._drafts

    def current_name(self, written: str) -> str:
        """A relative path moves with its spec. An absolute one has to be led to the copy."""
        if not os.path.isabs(written):
            return written
        self.has_absolute = True
        path = os.path.normpath(written)
        if self._moved and is_inside(path, self._moved.old):
            return os.path.normpath(os.path.join(self._moved.new, os.path.relpath(path, self._moved.old)))
        return written


class Attachments:
    """The files that one spec names, from its `folder`. Each method raises Invalid."""

    def __init__(self, folder: str, files: SpecFiles) -> None:
        self._folder, self._files = folder, files

    def one(self, name: str) -> Attachment:
        with self._reading(name) as path:
            return Attachment(name, self._files.content(path, limits.FILE_BYTES))

    def large(self, name: str) -> LargeAttachment:
        with self._reading(name) as path:
            return LargeAttachment(os.path.abspath(path), self._files.sha256(path))

    def matching(self, name: str) -> list[Attachment]:
        """The file of that name, or else those that it matches as a glob."""
        path = self._path(name)
        if os.path.isdir(path):
            raise Invalid(f"{name} is a folder", f"name its files with a glob, such as {os.path.join(name, '*.patch')}")
        if not is_glob(name) or os.path.lexists(path) or self._files.is_draft(path):
            return [self.one(name)]
        matches = self._files.matching(name, self._folder)
        if not matches:
            raise Invalid(f"no file matches {name}", "give the glob from the spec's folder")
        self._files.globbed.append(os.path.normpath(os.path.join(self._folder, fixed_folder(name))))
        return [self.one(match) for match in matches]

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, self._files.current_name(name))

    @contextlib.contextmanager
    def _reading(self, name: str) -> Iterator[str]:
        path = self._path(name)
        try:
            yield path
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise Invalid(f"can't read {name}: {reason}", "give its path from the spec's folder") from None
        self._files.read.append(path)


ATTACHMENT = Kind(Attachments.one, {"type": "string"}, "attachment")
LARGE_ATTACHMENT = ATTACHMENT._replace(convert=Attachments.large)
ATTACHMENTS = ATTACHMENT._replace(convert=Attachments.matching)


def read_limited(path: str, limit: int) -> bytes:
    """Raises ValueError if the file has more than `limit` bytes."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        # `read` reserves as much memory as it is asked for. A pipe gives its size as 0.
        expected = size if 0 < size <= limit else limit
        return _within(file.read(expected + 1), limit)


def _within(data: bytes, limit: int) -> bytes:
    if len(data) > limit:
        raise ValueError(f"it is larger than the limit of {limit // limits.MIB} MiB")
    return data
