"""Reads single files of an image through a container, so that no image is ever exported."""

import contextlib
import dataclasses
import functools
import itertools
import json
import os
import posixpath
import subprocess
from collections.abc import Callable, Iterator, Sequence
from subprocess import PIPE
from typing import Any

from imagepatch.core.errors import MachineError
from imagepatch.core.trees.tree import CHUNK_BYTES, Details, Parsed, Tree
from imagepatch.targets.engine import EngineImage, docker_command, inspect
from imagepatch.targets.image_view import image_view
from imagepatch.targets.reference import Reference
from imagepatch.targets.view import View

_PIECE_BYTES = 1 << 16
_PIECES_KEPT = 16
_RUN = "run --rm -i --network none --read-only --no-healthcheck --user 0 --workdir /".split()
# Runs on the image's interpreter with -I -S, so nothing that is installed there is loaded.
_FILE_SERVER = """
import json, os, platform, sys
def read(path, limit, start=0):
    with open(path, "rb") as file:
        if start:
            file.seek(start)
        return file.read(min(limit, os.path.getsize(path) + 4096) if limit >= 0 else -1)
def lstat(path):
    return os.lstat(path).st_mode if os.path.lexists(path) else 0
def python():
    free_threaded = "t" if "t" in getattr(sys, "abiflags", "") else ""
    return [sys.executable, "%d.%d" % sys.version_info[:2] + free_threaded, platform.machine()]
calls = {"read": read, "lstat": lstat, "readlink": os.readlink, "list": os.listdir, "python": python}
calls["size"] = os.path.getsize
calls["mtime"] = lambda path: int(os.lstat(path).st_mtime)
for line in iter(sys.stdin.readline, ""):
    name, arguments = json.loads(line)
    data = b""
    try:
        value = calls[name](*arguments)
        if name == "read":
            data, value = value, None
        reply = {"value": value, "size": len(data)}
    except OSError as error:
        reply = {"errno": error.errno}
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\\n" + data)
    sys.stdout.buffer.flush()
"""


def python_in(
    image: EngineImage, code: str, *arguments: str, python: str = "python3", options: Sequence[str] = ()
) -> list[str]:
    """The command that runs `code` in a container with no network, and without the image's entrypoint."""
    container = [docker_command(), *_RUN, *options, "--entrypoint", python, image.id]
    return [*container, "-I", "-S", "-c", code, *arguments]


def no_python(image: str, stderr: bytes) -> MachineError:
    """The error for a container that gave no answer, and said this instead."""
    said = stderr.decode(errors="replace").strip()
    if "not found" in said or "no such file" in said.lower():
        hint = "install Python in it, or name its interpreter with --python"
        return MachineError(f"the image {image} has no python3 on its PATH", hint)
    hint = "see whether `docker run` works with this image"
    return MachineError(f"a container of {image} stopped: {said[-500:]}", hint)


class _Pieces:
    """Slices like bytes. Of a library of a gigabyte, only the pieces that a parser asks for leave the container."""

    def __init__(self, size: int, fetch: Callable[[int, int], bytes]) -> None:
        self._size = size
        self._piece = functools.lru_cache(_PIECES_KEPT)(lambda number: fetch(number * _PIECE_BYTES, _PIECE_BYTES))

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, end, _ = span.indices(self._size)
        first, offset = divmod(start, _PIECE_BYTES)
        data = b"".join(map(self._piece, range(first, (end - 1) // _PIECE_BYTES + 1)))
        return data[offset : offset + max(end - start, 0)]

    def find(self, wanted: bytes, start: int, end: int) -> int:
        found = self[start:end].find(wanted)
        return start + found if found >= 0 else -1


class ContainerTree(Tree):
    """It also knows the interpreter that serves the files."""

    def __init__(self, image: str, process: "subprocess.Popen[bytes]") -> None:
        super().__init__()
        self._image, self._process = image, process
        self.python, self.python_version, self.machine = self._ask("python")

    def _ask(self, name: str, *arguments: Any) -> Any:
        process = self._process
        assert process.stdin and process.stdout and process.stderr
        with contextlib.suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), json.dumps([name, arguments]).encode() + b"\n")
        line = process.stdout.readline()
        if not line.startswith(b"{"):
            process.stdin.close()
            raise no_python(self._image, line + process.stderr.read())
        reply = json.loads(line)
        if "errno" in reply:
            raise OSError(reply["errno"], os.strerror(reply["errno"]), arguments[0])
        return process.stdout.read(reply["size"]) if name == "read" else reply["value"]

    def _lstat(self, path: str) -> int:
        return int(self._ask("lstat", path))

    def _readlink(self, path: str) -> str:
        return str(self._ask("readlink", path))

    def _details(self, path: str) -> Details:
        return Details(mtime=int(self._ask("mtime", path)))

    def _read(self, path: str, limit: int) -> bytes:
        return bytes(self._ask("read", path, limit))

    def _chunks(self, path: str) -> Iterator[bytes]:
        for start in itertools.count(0, CHUNK_BYTES):
            chunk = bytes(self._ask("read", path, CHUNK_BYTES, start))
            yield chunk
            if len(chunk) < CHUNK_BYTES:
                return

    def _parse(self, path: str, parser: Callable[[Any], Parsed]) -> Parsed:
        def piece(start: int, length: int) -> bytes:
            return bytes(self._ask("read", path, length, start))

        return parser(_Pieces(int(self._ask("size", path)), piece))

    def _list(self, path: str) -> list[str]:
        return list(self._ask("list", path))


@contextlib.contextmanager
def open_in_engine(reference: Reference) -> Iterator[View]:
    image = inspect(reference.name)
    with _served(image, reference) as tree:
        yield dataclasses.replace(image_view(tree, image.config, reference), default_python=tree.python)


@contextlib.contextmanager
def _served(image: EngineImage, reference: Reference) -> Iterator[ContainerTree]:
    """By the first Python of the image that starts."""
    pythons = ["python3", "python"]
    if reference.pythons:
        named = reference.pythons[0]
        pythons.append(named if "python" in posixpath.basename(named) else f"{named}/bin/python")
    failures = []
    for python in pythons:
        command = python_in(image, _FILE_SERVER, python=python)
        with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
            try:
                tree = ContainerTree(reference.name, process)
            except MachineError as error:
                failures.append(error)
                continue
            yield tree
            return
    raise failures[0]
