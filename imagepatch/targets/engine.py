"""Talks to Docker. Builds and containers go through its command: the SDK can't build `RUN --mount`."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from imagepatch.core.errors import MachineError, UsageError


class Base(NamedTuple):
    """What a build must keep of the image that it starts from. None means that we don't know."""

    user: str = ""
    entrypoint: Sequence[str] | None = None
    command: Sequence[str] = ()
    variables: dict[str, str] | None = None
    id: str = ""
    owner: str = ""  # the user as numbers, with its group


def docker_command() -> str:
    if found := shutil.which("docker"):
        return found
    raise MachineError(
        "there is no `docker` command on PATH", "install Docker, or use `imagepatch dockerfile` with another builder"
    )


def docker(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([docker_command(), *arguments], capture_output=True, text=True, errors="replace")


def inspect(image: str) -> Base:
    """Pulls the image if the engine doesn't have it."""
    if not re.fullmatch(r"\w[\w.:/@-]*", image):
        raise UsageError(f"{image!r} is not an image's name")
    if (version := docker("version", "--format", "{{.Server.Version}}")).returncode:
        raise MachineError(
            f"no Docker engine answers: {version.stderr.strip()}", "start it, or check DOCKER_HOST and your permissions"
        )
    details = _details(image)
    if not details:
        pulled = docker("pull", "--quiet", image)
        if not (details := _details(image)):
            raise MachineError(
                f"there is no image {image} here, and it can't be pulled: {pulled.stderr.strip()}",
                "check its name, and `docker login`",
            )
    config = details.get("Config") or {}
    variables = dict(line.partition("=")[::2] for line in config.get("Env") or ())
    return Base(
        config.get("User") or "",
        config.get("Entrypoint") or (),
        config.get("Cmd") or (),
        variables,
        details["Id"],
    )


def _details(image: str) -> Any:
    try:
        import docker as sdk

        client = sdk.from_env()
        try:
            return client.images.get(image).attrs
        finally:
            client.close()
    except Exception:  # not installed, or it can't reach this engine: a context or ssh, which the command knows
        found = docker("image", "inspect", image)
        return None if found.returncode else json.loads(found.stdout)[0]


def has_buildkit() -> bool:
    """Clients before 23 have it built in; later ones need buildx."""
    major = re.search(r"version (\d+)", docker("--version").stdout)
    return bool(major and 19 <= int(major[1]) < 23) or docker("buildx", "version").returncode == 0


def stream(arguments: Sequence[str], variables: dict[str, str], on_line: Callable[[str], None]) -> int:
    command = [docker_command(), *arguments]
    with subprocess.Popen(
        command,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            on_line(line.rstrip("\n"))
    return process.returncode
