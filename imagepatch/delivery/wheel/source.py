"""Finds the wheel that `--from` names."""

import contextlib
import os
import platform
import sysconfig

from imagepatch.code.environments.interpreter import default_environment, with_absolute_path
from imagepatch.core.errors import UsageError
from imagepatch.core.trees.folder import Folder
from imagepatch.targets.wheel import wheel_of_release


def find_wheel(source: str, python: str | None, machine: str | None) -> str:
    """A release's wheel is to be installed, so by default it is the one for this machine."""
    if os.path.isfile(source):
        if python or machine:
            message = f"--python-version and --arch choose among a release's wheels, and {source} is a file"
            raise UsageError(message, "leave them out")
        return source
    if "==" not in source:
        raise UsageError(f"--from {source} is not a file", "name a wheel, or a release such as sglang==0.5.9")
    return wheel_of_release(source, [python or _default_python()], machine or platform.machine())


def _default_python() -> str:
    """The version of the python3 on PATH, or else our own."""
    with contextlib.suppress(UsageError):
        default = default_environment(Folder("/"), with_absolute_path(dict(os.environ), os.getcwd()))
        if default.version:
            major, minor = default.version
            return f"{major}.{minor}t" if default.is_free_threaded else f"{major}.{minor}"
    return sysconfig.get_python_version()
