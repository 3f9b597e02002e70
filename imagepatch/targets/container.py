"""Reads single files of an image through a container, so that no image is ever exported."""

import contextlib
import json
import os
import posixpath
import subprocess
from collections.abc import Iterator, Sequence
from subprocess import PIPE
from typing import Any

from imagepatch.core.errors import MachineError
from imagepatch.fs.tree import Tree
from imagepatch.planning.view import View
from imagepatch.targets.engine import EngineImage, docker_command, inspect
from imagepatch.targets.image_view import image_view
from imagepatch.targets.reference import Reference

_RUN = "run --rm -i --network none --read-only --no-healthcheck --user 0 --workdir /".split()
# Runs on the image's interpreter with -I -S, so nothing that is installed there is loaded.
_FILE_SERVER = """
import json, os, platform, sys
def read(path, limit):
    with open(path, "rb") as file:
        return file.read(min(limit, os.path.getsize(path) + 4096) if limit >= 0 else -1)
def lstat(path):
    return os.lstat(path).st_mode if os.path.lexists(path) else 0
def python():
    return [sys.executable, "%d.%d" % sys.version_info[:2], platform.machine()]
calls = {"read": read, "lstat": lstat, "readlink": os.readlink, "list": os.listdir, "python": python}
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

    def _read(self, path: str, limit: int) -> bytes:
        return bytes(self._ask("read", path, limit))

    def _list(self, path: str) -> list[str]:
        return list(self._ask("list", path))


@contextlib.contextmanager
def open_in_engine(reference: Reference) -> Iterator[View]:
    image = inspect(reference.name)
    with _served(image, reference) as tree:
        yield image_view(tree, image.config, reference._replace(pythons=reference.pythons or (tree.python,)))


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
