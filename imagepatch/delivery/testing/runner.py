"""Runs commands in the target's own Pythons."""

import contextlib
import glob
import os
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import NamedTuple

from imagepatch.code.environments.accounts import home_of, running_numbers
from imagepatch.code.environments.environment import Environment
from imagepatch.code.environments.interpreter import default_environment, environment_of
from imagepatch.code.environments.modules import Modules
from imagepatch.delivery.job.command import with_python_path
from imagepatch.delivery.testing.process import Run, run_test
from imagepatch.delivery.testing.setups import Setup
from imagepatch.spec.patch_test import PatchTest
from imagepatch.targets.view import View

_GPU_DEVICES = ("/dev/nvidia[0-9]*", "/dev/kfd", "/dev/dxg")

_IMPORT_ALL = """import importlib
for name in {modules!r}:
    try:
        importlib.import_module(name)
    except SystemExit as error:  # with 0, it would pass for an import that has worked
        raise ImportError(name + " exits when it is imported") from error
"""


def has_gpu() -> bool:
    return os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1") and any(map(glob.glob, _GPU_DEVICES))


class Python(NamedTuple):
    """One that has a patch's code."""

    executable: str
    roots: tuple[str, ...]  # that it doesn't find by itself
    modules: list[str]  # of the patch


class Runner:
    """`python` runs what the view has as plain import roots. Several threads may call `run` at once."""

    def __init__(self, view: View, python: str) -> None:
        self._view, self._python = view, python
        self.is_cancelled = threading.Event()
        self._gpu = threading.Lock()
        # In a build, we run as root, and the image's jobs may not.
        user = view.config.user.partition(":")[0]
        self._user = running_numbers(view.tree, user) if user and os.geteuid() == 0 else None
        self._home = home_of(view.tree, view.config.user)

    def pythons_for(self, files: Sequence[str]) -> list[Python]:
        """Those that have a patch's files, or else the first."""
        environments = self._view.environments
        holding = [each for each in environments if any(map(Modules(self._view.tree, each).root_of, files))]
        return [self._python_of(environment, files) for environment in holding or environments[:1]]

    def _python_of(self, environment: Environment, files: Sequence[str]) -> Python:
        tree = self._view.tree
        modules = Modules(tree, environment)
        names = [modules.name_of(path) for path in files if path.endswith(".py") and modules.root_of(path)]
        importable = [name for name in names if name.rpartition(".")[2] != "__main__" and name != "setup"]
        if self._view.paths:
            own = environment_of(tree, self._python, {}) if self._python else default_environment(tree, os.environ)
            return Python(own.name, self._view.paths, importable)
        # A test starts in a folder of its own, and not where the image's command would.
        return Python(environment.name, environment.roots[:1] if environment.is_started else (), importable)

    def run(self, test: PatchTest, python: Python, setup: Setup) -> Run:
        if self.is_cancelled.is_set():
            raise CancelledError
        variables = {"HOME": self._home, **with_python_path([setup.hook, *python.roots], setup.variables)}
        variables["PATH"] = os.pathsep.join([os.path.dirname(python.executable), variables.get("PATH", os.defpath)])
        variables.update(PYTHONDONTWRITEBYTECODE="1", PYTHONUNBUFFERED="1")
        variables.pop("PYTHONOPTIMIZE", None)  # it would switch off every assert
        with self._gpu if test.gpu else contextlib.nullcontext():
            return run_test(
                test.command or (python.executable, "-c", test.python or ""), variables, test.timeout, self._user
            )

    def imports(self, modules: list[str], python: Python, setup: Setup) -> Run:
        code = _IMPORT_ALL.format(modules=modules)
        return self.run(PatchTest(python=code), python, setup)
