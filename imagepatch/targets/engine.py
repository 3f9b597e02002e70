"""Talks to Docker through its command, which knows the user's contexts and ssh hosts, and can build `RUN --mount`."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from imagepatch.core.errors import MachineError, UsageError
from imagepatch.spec.image_config import ImageConfig
from imagepatch.targets.oci.image import parse_config

_CLIENTS_WITH_BUILDKIT = range(19, 23)  # later ones need buildx


class EngineImage(NamedTuple):
    id: str
    config: ImageConfig


def docker_command() -> str:
    if found := shutil.which("docker"):
        return found
    hint = "install Docker; or write docker://HOST/NAME:TAG to use the image in its registry, with no engine"
    raise MachineError("there is no `docker` command on PATH", hint)


def docker(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([docker_command(), *arguments], capture_output=True, text=True, errors="replace")


def inspect(image: str) -> EngineImage:
    """Pulls the image if the engine doesn't have it."""
    if not re.fullmatch(r"\w[\w.:/@-]*", image):
        raise UsageError(f"{image!r} is not an image's name")
    version = docker("version", "--format", "{{.Server.Version}}")
    if version.returncode:
        hint = "start it, or check DOCKER_HOST and your permissions"
        raise MachineError(f"no Docker engine answers: {version.stderr.strip()}", hint)
    details = _details(image) or _pull(image)
    return EngineImage(details["Id"], parse_config(details.get("Config") or {}, image))


def _pull(image: str) -> Any:
    pulled = docker("pull", "--quiet", image)
    if details := _details(image):
        return details
    message = f"there is no image {image} here, and it can't be pulled: {pulled.stderr.strip()}"
    raise MachineError(message, "check its name, and `docker login`")


def _details(image: str) -> Any:
    found = docker("image", "inspect", image)
    return None if found.returncode else json.loads(found.stdout)[0]


def has_buildkit() -> bool:
    major = re.search(r"version (\d+)", docker("--version").stdout)
    if major and int(major[1]) in _CLIENTS_WITH_BUILDKIT:
        return True
    return docker("buildx", "version").returncode == 0


def build(context: str, tag: str, on_line: Callable[[str], None], *, buildkit: bool) -> bool:
    """Passes on each line that the builder prints, and says whether it has succeeded."""
    arguments = ["build", "--network", "none", "--tag", tag]
    if docker("--version").stdout.startswith("podman"):
        # SELinux would keep a step from reading its mounts, and OCI's format would drop the base's HEALTHCHECK.
        arguments += ["--security-opt", "label=disable", "--format", "docker"]
    elif buildkit:
        arguments += ["--progress", "plain"]
    else:
        arguments.append("--force-rm")
    variables = {**os.environ, "DOCKER_BUILDKIT": str(int(buildkit))}
    variables.pop("BUILDX_BUILDER", None)  # another builder neither sees the base nor gives the result to the engine
    with subprocess.Popen(
        [docker_command(), *arguments, context],
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        assert process.stdout
        for line in process.stdout:
            on_line(line.rstrip("\n"))
    return process.returncode == 0


@contextlib.contextmanager
def temporary_tag() -> Iterator[str]:
    """What --iidfile gives depends on the builder and the image store, and is not always a name for the image."""
    name = f"imagepatch-unverified:{os.urandom(8).hex()}"
    try:
        yield name
    finally:
        docker("rmi", "--force", "--no-prune", name)  # a container of it may still be ending


def tag(image: str, name: str) -> None:
    done = docker("tag", image, name)
    if done.returncode:
        raise MachineError(f"can't tag {image} as {name}: {done.stderr.strip()}")


def save(image: str, path: str) -> None:
    """Write the image as a `docker-archive:`."""
    done = docker("save", "--output", path, inspect(image).id)
    if done.returncode:
        raise MachineError(f"can't save {image}: {done.stderr.strip()}", "check the free space under TMPDIR")


def load(path: str, tag: str) -> None:
    """Read a `docker-archive:` that holds an image of this name."""
    done = docker("load", "--input", path)
    if done.returncode:
        raise MachineError(f"can't load {tag} into the engine: {done.stderr.strip()}", "see whether Docker runs")
