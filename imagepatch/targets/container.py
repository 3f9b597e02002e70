"""Reads single files of an image through a container, so that no image is ever exported."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

from imagepatch.core.errors import MachineError
from imagepatch.fs.tree import Tree
from imagepatch.planning.view import DEFAULT_STATE, View
from imagepatch.record.store import Store
from imagepatch.targets.engine import Base, docker_command, inspect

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
    base: Base, code: str, *arguments: str, python: str = "python3", options: Sequence[str] = ()
) -> list[str]:
    """The command that runs `code` in a container with no network, and without the image's entrypoint."""
    container = [
        "run",
        "--rm",
        "-i",
        "--network",
        "none",
        "--read-only",
        "--no-healthcheck",
        "--user",
        "0",
        "--workdir",
        "/",
    ]
    return [docker_command(), *container, *options, "--entrypoint", python, base.id, "-I", "-S", "-c", code, *arguments]


def no_python(image: str, stderr: bytes) -> MachineError:
    said = stderr.decode(errors="replace").strip()
    if "not found" in said or "no such file" in said.lower():
        return MachineError(
            f"the image {image} has no python3 on its PATH",
            "install Python in it, or name its interpreter with --python",
        )
    return MachineError(
        f"a container of {image} stopped: {said[-500:]}", "see whether `docker run` works with this image"
    )


class ContainerTree(Tree):
    def __init__(self, image: str, process: "subprocess.Popen[bytes]") -> None:
        super().__init__()
        self._image, self._process = image, process
        self._modes: dict[str, int] = {}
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
        if path not in self._modes:
            self._modes[path] = self._ask("lstat", path)
        return self._modes[path]

    def _readlink(self, path: str) -> str:
        return str(self._ask("readlink", path))

    def _read(self, path: str, limit: int) -> bytes:
        return bytes(self._ask("read", path, limit))

    def _list(self, path: str) -> list[str]:
        return list(self._ask("list", path))


@contextlib.contextmanager
def open_image(image: str, pythons: Sequence[str] = (), paths: Sequence[str] = ()) -> Iterator[tuple[View, Store]]:
    base = inspect(image)
    named = [python if "python" in os.path.basename(python) else f"{python}/bin/python" for python in pythons]
    failure = None
    for python in ["python3", "python", *named[:1]]:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            python_in(base, _FILE_SERVER, python=python), stdin=pipe, stdout=pipe, stderr=pipe
        ) as process:
            try:
                tree = ContainerTree(image, process)
            except MachineError as error:
                failure = failure or error
                continue
            view = View(
                tree, name=image, pythons=pythons or [tree.python] * (not paths), paths=paths, variables=base.variables
            )
            yield view, Store(tree, DEFAULT_STATE, tree)
            return
    assert failure
    raise failure
