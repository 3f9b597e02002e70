"""The commands of `imagepatch-node` other than `exec`. They have so few flags that they need no parser."""

import json
import os
import sys
from collections.abc import Mapping

from imagepatch.core.trees.folder import Folder
from imagepatch.node.prepare import Log, prepare, settle
from imagepatch.node.stamp import assignments

USAGE = """\
usage: imagepatch-node COMMAND

  exec -- CMD...   Settle this node, then become CMD, with the node's variables.
  prepare          Only switch the aliases. Exits with 3 if one can't be written.
  env              Print this node's variables for `eval`. Writes nothing.
  hook             Settle this node, and print its variables. The image's shell hooks call it.
  doctor           Diagnose this node. Exits with 1 on an error finding.

`env` and `doctor` take --format json. IMAGEPATCH_QUIET=1 hides the decisions.
Example: srun imagepatch-node exec -- python train.py
"""
_ERROR_FOUND = 1
_BAD_USAGE = 2
_ALIAS_NOT_WRITTEN = 3


def run_command(verb: str, arguments: list[str], variables: Mapping[str, str], log: Log) -> int:
    """Returns the exit code."""
    if verb in ("-h", "--help"):
        print(USAGE, end="")
        return 0
    if verb == "prepare" and not arguments:
        _, settled = prepare(Folder(), variables, log, write=True)
        return 0 if settled else _ALIAS_NOT_WRITTEN
    if verb == "hook" and not arguments:
        return _hook(variables, log)
    as_json = arguments in (["--format", "json"], ["--format=json"])
    if as_json or not arguments:
        if verb == "env":
            return _env(variables, log, as_json)
        if verb == "doctor":
            return _doctor(variables, as_json)
    print(USAGE, end="", file=sys.stderr)
    return _BAD_USAGE


def _env(variables: Mapping[str, str], log: Log, as_json: bool) -> int:
    wanted, _ = prepare(Folder(), variables, log, write=False)
    changed = _changed_names(variables, wanted)
    if as_json:
        print(json.dumps({name: wanted[name] for name in changed if name in wanted}))
    else:
        _print_lines(assignments(changed, wanted))
    return 0


def _hook(variables: Mapping[str, str], log: Log) -> int:
    wanted = settle(Folder(), variables, log, only_news=True)
    changed = _changed_names(variables, wanted)
    lines = assignments(changed, wanted)
    if "IMAGEPATCH_IN_APPTAINER" in variables:
        # After its scripts, Apptainer brings back each of the host's variables that is unset, and drops empty ones.
        lines += [f"{name}=" for name in changed if name not in wanted]
    _print_lines(lines)
    return 0


def _changed_names(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return [name for name in {**after, **before} if before.get(name) != after.get(name)]


def _print_lines(lines: list[str]) -> None:
    """A variable's value need not be text."""
    sys.stdout.buffer.writelines(os.fsencode(line) + b"\n" for line in lines)


def _doctor(variables: Mapping[str, str], as_json: bool) -> int:
    from imagepatch.node.doctor.examine import examine

    diagnosis = examine(Folder(), variables)
    print(diagnosis.as_json() if as_json else diagnosis.as_text())
    return 0 if diagnosis.ok else _ERROR_FOUND
