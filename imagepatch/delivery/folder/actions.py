"""Carries out a change set's actions in a folder, with the system's own tools.

Under another root, this machine's tool works on it; the image's own programs never run.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from imagepatch.core.errors import MachineError
from imagepatch.core.trees.folder import Folder
from imagepatch.spec.actions import Action, RebuildLoaderCache


class _Command(NamedTuple):
    program: str
    arguments: list[str]
    input: str = ""
    hint: str = "run it again as root"


def _command(action: Action, tree: Folder) -> _Command:
    if isinstance(action, RebuildLoaderCache):
        return _Command("ldconfig", [] if tree.live else ["-r", tree.root])
    if action.manager == "dnf":
        root = [] if tree.live else [f"--installroot={tree.root}"]
        arguments = [*root, "--disablerepo=*", "versionlock", "add", *action.packages]
        return _Command("dnf", arguments, hint="install dnf's versionlock plugin")
    if tree.live:
        return _Command("apt-mark", ["hold", *action.packages])
    selections = "".join(f"{package} hold\n" for package in action.packages)
    return _Command("dpkg", [f"--root={tree.root}", "--set-selections"], input=selections)


def _located(program: str) -> str:
    found = shutil.which(program, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin:/usr/bin")
    if not found:
        message = f"nothing was written: there is no {program} to finish with"
        raise MachineError(message, f"install {program}, and run it again")
    return found


def refuse_missing_programs(actions: Iterable[Action], tree: Folder) -> None:
    for action in actions:
        _located(_command(action, tree).program)


def carry_out(actions: Iterable[Action], tree: Folder) -> None:
    for action in actions:
        command = _command(action, tree)
        words = [_located(command.program), *command.arguments]
        done = subprocess.run(words, input=command.input, capture_output=True, text=True, errors="replace")
        if done.returncode:
            shown = " ".join([command.program, *command.arguments])
            message = f"the files are written, but `{shown}` failed: {done.stderr.strip()[-500:]}"
            raise MachineError(message, command.hint)
