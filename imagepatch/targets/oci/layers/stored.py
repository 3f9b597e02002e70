"""Layers that lie in a source, read through their indexes."""

import collections
import contextlib
import errno
import mmap
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from pathlib import Path
from typing import IO, Any

from imagepatch.core.errors import UsageError, machine_errors
from imagepatch.core.progress import Progress
from imagepatch.core.trees.tree import Parsed
from imagepatch.targets.oci import media
from imagepatch.targets.oci.descriptor import CHUNK_BYTES, Descriptor
from imagepatch.targets.oci.layers.cache import LayerCache
from imagepatch.targets.oci.layers.excerpt import Excerpt, Gap
from imagepatch.targets.oci.layers.index import FORMAT, Index, IndexWriter
from imagepatch.targets.oci.layers.layer import Entry, Layer
from imagepatch.targets.oci.layers.scan import scan
from imagepatch.targets.oci.layers.unpack import Walk, refuse_large, walking
from imagepatch.targets.oci.storage import Blobs

_AT_ONCE = min(max(os.cpu_count() or 2, 2), 4)  # more layers than cores only get in each other's way
_FETCHES = 3


@contextlib.contextmanager
def open_layers(source: Blobs, descriptors: Sequence[Descriptor], progress: Progress) -> Iterator[list[Layer]]:
    """Any layer may hide a file, so each one that the cache doesn't know is read now."""
    cache = LayerCache()
    by_digest = {descriptor.digest: _StoredLayer(source, descriptor, cache, progress) for descriptor in descriptors}
    try:
        _open_all(list(by_digest.values()))
        yield [by_digest[descriptor.digest] for descriptor in descriptors]
    finally:
        for layer in by_digest.values():
            layer.close()
        with contextlib.suppress(OSError):
            cache.trim(cache.limit)


def _open_all(layers: list["_StoredLayer"]) -> None:
    """One failure stops the others.

    Large layers are mostly libraries, whose inflating needs no interpreter lock. Small ones are mostly small files,
    whose listing does. So one thread starts with the smallest, and the others with the largest.
    """
    waiting = collections.deque(sorted(layers, key=lambda layer: layer.descriptor.size))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        try:
            jobs = [pool.submit(_open_each, waiting.pop) for _ in range(_AT_ONCE - 1)]
            jobs.append(pool.submit(_open_each, waiting.popleft))
            finished, _ = wait(jobs, return_when=FIRST_EXCEPTION)
            for job in finished:
                job.result()
        except BaseException:
            for layer in layers:
                layer.is_cancelled.set()
            raise


def _open_each(take: Callable[[], "_StoredLayer"]) -> None:
    while True:
        try:
            layer = take()
        except IndexError:
            return
        layer.open()


class _StoredLayer(Layer):
    _index: Index

    def __init__(self, source: Blobs, descriptor: Descriptor, cache: LayerCache, progress: Progress) -> None:
        self.descriptor, self.is_cancelled = descriptor, threading.Event()
        self._source, self._cache, self._progress = source, cache, progress
        self._name = f"layer {descriptor.short} of {source.name}"
        self._key = descriptor.digest.replace(":", "-")
        self._to_close = contextlib.ExitStack()
        if descriptor.media_type not in media.OCI_LAYER_OF:
            message = f"{self._name} is {descriptor.media_type}, which can't be read"
            raise UsageError(message, "give an image with plain, gzip or zstd layers")
        refuse_large(descriptor.size, self._name)

    def open(self) -> None:
        name = f"{self._key}.index-{FORMAT}"
        self._index = self._cached_index(name) or self._new_index(name)
        self._to_close.callback(self._index.close)

    def close(self) -> None:
        self._to_close.close()

    def _cached_index(self, name: str) -> Index | None:
        path = self._cache.find(name)
        try:
            return Index.open(path) if path else None
        except sqlite3.OperationalError:  # another run has just removed it
            return None

    def _new_index(self, name: str) -> Index:
        with self._cache.new_file() as path:
            try:
                with contextlib.closing(IndexWriter(path)) as writer, self._walking("reading") as walk:
                    scan(walk, writer, self.descriptor.size)
                index = Index.open(path)
            except sqlite3.OperationalError as error:
                if "unable to open" in str(error):  # SQLite gives no cause, but we have only just made the file
                    raise OSError(errno.EMFILE, os.strerror(errno.EMFILE)) from None
                raise self._cache.unwritable(error) from None
            self._cache.add(path, name)
        return index

    def _walking(self, doing: str) -> contextlib.AbstractContextManager[Walk]:
        if self.is_cancelled.is_set():
            raise CancelledError
        what = f"{doing} layer {self.descriptor.short}"
        chunks = self._progress.following(what, self.descriptor.size, self._source.chunks(self.descriptor))
        return walking(chunks, self._name, self.is_cancelled)

    def entries(self, folder: str) -> Mapping[str, Entry]:
        return self._index.entries(folder)

    def read(self, entry: Entry, limit: int) -> bytes:
        kept = self._index.kept(entry.content)
        if kept and kept.is_whole:
            return kept.data[:limit]
        with self._whole(entry) as data:
            return bytes(data[:limit])

    def chunks(self, entry: Entry) -> Iterator[bytes]:
        kept = self._index.kept(entry.content)
        if kept and kept.is_whole:
            yield kept.data
            return
        with self._opened(entry) as file:
            while chunk := file.read(min(CHUNK_BYTES, entry.size - file.tell())):
                yield chunk

    def parse(self, entry: Entry, parser: Callable[[Any], Parsed]) -> Parsed:
        kept = self._index.kept(entry.content)
        if kept and kept.is_whole:
            return parser(kept.data)
        with contextlib.suppress(Gap):
            return parser(Excerpt(entry.size, entry.head, kept.data if kept else b""))
        with self._whole(entry) as data:
            return parser(data)

    def _whole(self, entry: Entry) -> mmap.mmap:
        with self._opened(entry) as file, machine_errors():
            return mmap.mmap(file.fileno(), entry.size, access=mmap.ACCESS_READ)

    def _opened(self, entry: Entry) -> IO[bytes]:
        """Another run may remove the file at any moment. The error must not look as if the image lacked it."""
        for _ in range(_FETCHES):
            self.prepare([entry])
            path = self._cache.folder / self._file_name(entry.content)
            with machine_errors(), contextlib.suppress(FileNotFoundError):
                return open(path, "rb")
        raise self._cache.unwritable("other runs keep removing its files")

    def _file_name(self, content: int) -> str:
        return f"{self._key}.file-{content}"

    def prepare(self, entries: Collection[Entry]) -> None:
        missing = {entry.content for entry in entries if not self._has_whole(entry)}
        if missing:
            with machine_errors():  # a tree takes an OSError for a missing file
                self._fetch(missing)

    def _fetch(self, missing: set[int]) -> None:
        with contextlib.ExitStack() as unfinished:
            paths: dict[int, Path] = {}
            with self._walking("rereading") as walk:
                for number, info in enumerate(walk):
                    if number in missing:
                        paths[number] = unfinished.enter_context(self._cache.new_file())
                        with open(paths[number], "wb") as file:
                            shutil.copyfileobj(walk.content(info), file, CHUNK_BYTES)
                    if len(paths) == len(missing):
                        break
            for number, path in paths.items():
                self._cache.add(path, self._file_name(number))

    def _has_whole(self, entry: Entry) -> bool:
        if entry.size <= len(entry.head) or self._index.has_whole(entry.content):
            return True
        return self._cache.find(self._file_name(entry.content)) is not None
