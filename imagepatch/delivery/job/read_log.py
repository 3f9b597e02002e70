"""Notes all that a plan reads, so that a later run can tell whether it would come out the same."""

import hashlib
import os
from collections.abc import Callable, Iterator
from typing import Any

from imagepatch.code.environments.bytecode import BYTECODE
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import Parsed

Log = dict[str, dict[str, Any]]  # by the kind of question, each path with its answer


class LoggedFolder(Folder):
    def __init__(self) -> None:
        super().__init__()
        self.log: Log = {kind: {} for kind in _ANSWERS}

    def note(self, kind: str, path: str) -> None:
        """Before the real reading, so that a change in between shows next time."""
        if path not in self.log[kind] and BYTECODE not in path:
            self.log[kind][path] = _answer(kind, path)

    def _lstat(self, path: str) -> int:
        self.note("mode", path)
        return super()._lstat(path)

    def _readlink(self, path: str) -> str:
        self.note("link", path)
        return super()._readlink(path)

    def _read(self, path: str, limit: int) -> bytes:
        self.note("file", path)
        return super()._read(path, limit)

    def _chunks(self, path: str) -> Iterator[bytes]:
        self.note("file", path)
        return super()._chunks(path)

    def _parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        self.note("file", path)
        return super()._parse(path, parser)

    def _list(self, path: str) -> list[str]:
        self.note("names", path)
        return super()._list(path)


def is_current(log: Log) -> bool:
    return all(_answer(kind, path) == answer for kind, answers in log.items() for path, answer in answers.items())


def _answer(kind: str, path: str) -> Any:
    try:
        return _ANSWERS[kind](path)
    except (OSError, ValueError):
        return None


def _file(path: str) -> list[int]:
    """No program can set the time of the last change. The hook also compares each patched file's content."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _names(path: str) -> str:
    names = sorted(set(os.listdir(path)) - {BYTECODE})
    return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()[:16]


_ANSWERS: dict[str, Callable[[str], Any]] = {
    "mode": lambda path: os.lstat(path).st_mode,
    "link": os.readlink,
    "file": _file,
    "names": _names,
}
