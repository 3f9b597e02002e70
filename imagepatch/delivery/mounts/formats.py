"""Mounts and variables, in each launcher's words."""

import csv
import io
import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from imagepatch.core.errors import UsageError

FORMATS = ("json", "pyxis", "apptainer", "docker")
_SELINUX_MODE = Path("/sys/fs/selinux/enforce")


class Launch(NamedTuple):
    sources: Mapping[str, str]  # by target
    variables: Mapping[str, str]


def render(launch: Launch, format_: str) -> str:
    """JSON, or one line of arguments, quoted for a shell where they need it."""
    if format_ == "json":
        mounts = [{"source": source, "target": target} for target, source in launch.sources.items()]
        return json.dumps({"version": 1, "mounts": mounts, "env": dict(launch.variables)}, indent=2)
    arguments = {"pyxis": _pyxis, "apptainer": _apptainer, "docker": _docker}[format_]
    return shlex.join(arguments(launch))


def _binds(launch: Launch, forbidden: str) -> list[str]:
    for source in launch.sources.values():  # it ends with the target
        for character in forbidden:
            if character in source:
                message = f"this launcher can't mount {source}, which has {character!r} in its name"
                raise UsageError(message, "name another --output, or use --format json")
    return [f"{source}:{target}:ro" for target, source in launch.sources.items()]


def _docker(launch: Launch) -> list[str]:
    label = ",z" if _is_selinux_enforcing() else ""  # `Z` would take the files from every other container
    arguments = []
    for bind in _binds(launch, ":"):
        arguments += ["-v", bind + label]
    for name, value in launch.variables.items():
        arguments += ["--env", f"{name}={value}"]
    return arguments


def _is_selinux_enforcing() -> bool:
    """A container may then read only files that are labelled for it."""
    try:
        return _SELINUX_MODE.read_text().strip() == "1"
    except OSError:
        return False


def _apptainer(launch: Launch) -> list[str]:
    arguments = []
    for bind in _binds(launch, ":,"):
        arguments += ["--bind", bind]
    for name, value in launch.variables.items():
        unevaluated = re.sub(r"([\\$`])", r"\\\1", value)  # its shell reads the value
        assignment = f"{name}={unevaluated}"
        arguments += ["--env", _as_csv(assignment) if "=" in value else assignment]
    return arguments


def _as_csv(field: str) -> str:
    """Apptainer reads an argument with several `=` as a list."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow([field])
    return text.getvalue()


def _pyxis(launch: Launch) -> list[str]:
    """One of the mounts sets the variables."""
    if not launch.sources:
        return []
    return [f"--container-mounts={','.join(_binds(launch, ':, '))}"]
