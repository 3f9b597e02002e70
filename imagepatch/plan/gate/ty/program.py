"""Finds and runs ty. Nothing of the user's or the target's settings reaches it."""

import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from imagepatch.core.errors import MachineError
from imagepatch.core.resources import PACKAGE

OLDEST_PYTHON, NEWEST_PYTHON = (3, 7), (3, 15)  # that ty knows
_SECONDS = 900


class Diagnostic(NamedTuple):
    path: str
    line: int
    column: int  # in characters, from 0
    end: tuple[int, int]  # its line and column
    rule: str
    message: str


class CheckerFailed(Exception):
    """ty crashed on this code."""


def bundled_name(machine: str) -> str:
    """Of the program in a bundle, where it lies beside the package."""
    return f"ty-{machine}"


def find_ty() -> str:
    bundled = os.path.join(os.path.dirname(PACKAGE), bundled_name(os.uname().machine))
    if os.path.isfile(bundled):
        return bundled
    try:
        from ty import find_ty_bin

        return find_ty_bin()
    except (ImportError, FileNotFoundError):
        raise MachineError(
            "the type checker ty is missing", "install imagepatch again, with its dependencies"
        ) from None


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    try:
        return tempfile.TemporaryDirectory(prefix="imagepatch-")
    except FileNotFoundError:  # in a read-only container, only this is writable
        return tempfile.TemporaryDirectory(prefix="imagepatch-", dir="/dev/shm")


def run_ty(
    folder: Path,
    files: Sequence[str],
    roots: Sequence[str],
    version: tuple[int, int],
    rules: Iterable[str],
    meanwhile: Callable[[], object] = list,
) -> list[Diagnostic]:
    """`files` and `roots` start at the folder, and so do the paths of the result."""
    if not files:
        return []
    major, minor = min(max(version, OLDEST_PYTHON), NEWEST_PYTHON)
    settings = [
        "[environment]",
        f"extra-paths = {json.dumps(list(roots), ensure_ascii=False)}",
        "root = []",
        f'python-version = "{major}.{minor}"',
        'python-platform = "all"',
        'python = "no-packages"',
        "[analysis]",
        "respect-type-ignore-comments = false",
        'return-type-inference = "always"',
        "[rules]",
        'all = "ignore"',
        *(f'{rule} = "error"' for rule in rules),
    ]
    # Without an environment, ty would take the one that it is installed in.
    (folder / f"no-packages/lib/python{major}.{minor}/site-packages").mkdir(parents=True, exist_ok=True)
    (folder / "ty.toml").write_text("\n".join(settings), encoding="utf-8")
    (folder / "files").write_text("\n".join(files), encoding="utf-8", errors="surrogateescape")
    options = ["--config-file", "ty.toml", "--output-format", "gitlab", "--no-progress", "--no-respect-ignore-files"]
    command = [find_ty(), "check", *options, "@files"]
    with subprocess.Popen(
        command, cwd=folder, env=_environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            meanwhile()
            output, errors = process.communicate(timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise CheckerFailed(f"it took more than {_SECONDS} s") from None
        finally:
            process.kill()
    if process.returncode not in (0, 1):
        said = errors.decode(errors="replace").strip().splitlines()
        raise CheckerFailed(said[0] if said else f"it ended with status {process.returncode}")
    return [_diagnostic(entry) for entry in json.loads(output or "[]") if "positions" in entry["location"]]


def _environment() -> dict[str, str]:
    """ty's threads often wait for one another, so on two cores eight are a quarter faster than two."""
    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        return {"TY_MAX_PARALLELISM": "8"}
    return {"TY_MAX_PARALLELISM": "1", "MALLOC_ARENA_MAX": "1"}  # each reserves memory, which `ulimit -v` counts


def _diagnostic(entry: Any) -> Diagnostic:
    rule, place = entry["check_name"], entry["location"]
    begin, end = place["positions"]["begin"], place["positions"]["end"]
    return Diagnostic(
        path=place["path"],
        line=begin["line"],
        column=begin["column"] - 1,
        end=(end["line"], end["column"] - 1),
        rule=rule,
        message=entry["description"].removeprefix(f"{rule}: "),
    )
