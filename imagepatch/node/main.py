"""The entry point of `imagepatch-node`. `exec` runs before every container's command, so it loads nothing else."""

import contextlib
import os
import sys
from collections.abc import Mapping

from imagepatch.core.trees.folder import Folder
from imagepatch.node import layout
from imagepatch.node.prepare import settle
from imagepatch.node.process import become, given_environment


def main() -> int:
    verb, *arguments = sys.argv[1:] or [""]
    variables = given_environment()
    if verb == "exec":
        command = arguments[1:] if arguments[:1] == ["--"] else arguments
        if command:
            return _become(command, variables)

    from imagepatch.node.commands import run_command

    return run_command(verb, arguments, variables, _log)


def _become(command: list[str], variables: Mapping[str, str]) -> int:
    """Returns only if the command can't be run."""
    try:
        tree = Folder()
        variables = settle(tree, variables, _log)
        if tree.link(layout.COMPAT_ALIAS):
            command = _with_last_word(tree, variables, command)
    except Exception as error:  # nothing of ours may keep the container from starting
        _complain(f"nothing was decided: {type(error).__name__}: {error}")
    return become(command, variables, _complain)


def _with_last_word(tree: Folder, variables: Mapping[str, str], command: list[str]) -> list[str]:
    """The command, such that a script at its start can't undo the decisions, or else with a warning."""
    from imagepatch.node.entrypoint import find_overruling

    overruling = find_overruling(tree, variables, command)
    if not overruling:
        return command
    script, arguments = command[: overruling.script + 1], command[overruling.script + 1 :]
    if overruling.handover and arguments:
        _log(f"cuda-compat: it is decided again after {overruling.place}, which may put it first")
        return [*script, *overruling.handover, *arguments]
    _log(f"warning: {overruling.warning}")
    return command


def _log(line: str) -> None:
    if not os.environ.get("IMAGEPATCH_QUIET"):
        _complain(line)


def _complain(line: str) -> None:
    with contextlib.suppress(OSError):  # one write, so that the lines of several ranks don't mix
        os.write(2, f"imagepatch-node: {line}\n".encode(errors="replace"))
