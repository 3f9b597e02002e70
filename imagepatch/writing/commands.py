"""Runs the system's own tools after a commit: ldconfig, and the package manager."""

import os
import shutil
import subprocess

from imagepatch.core.errors import MachineError


def run_command(root: str, command: tuple[str, ...]) -> None:
    """Under another root, this machine's tool works on it; the image's own programs never run."""
    name, *arguments = command
    selections = None
    if root and name == "ldconfig":
        arguments = ["-r", root]
    elif root and name == "apt-mark":
        selections = "".join(f"{package} hold\n" for package in arguments[1:])
        name, arguments = "dpkg", [f"--root={root}", "--set-selections"]
    elif root:
        arguments = [f"--installroot={root}", *arguments]
    program = shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin:/usr/bin")
    if not program:
        raise MachineError(
            f"the files are written, but there is no {name} to finish with", f"install {name}, and run it again"
        )
    done = subprocess.run(
        [program, *arguments], input=selections or "", capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        hint = "install dnf's versionlock plugin" if name == "dnf" else "run it again as root"
        raise MachineError(
            f"the files are written, but `{' '.join(command)}` failed: {done.stderr.strip()[-500:]}", hint
        )
