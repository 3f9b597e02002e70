"""The command line of `imagepatch-node`. It runs before every container's command, so it parses its own few flags."""

import contextlib
import os
import signal
import sys
from collections.abc import Mapping

from imagepatch.fs.folder import Folder
from imagepatch.node.prepare import prepare

USAGE = """\
usage: imagepatch-node COMMAND

  exec -- CMD...   Settle this node, then become CMD, with the node's variables.
  prepare          Only switch the aliases. Exits with 3 if one can't be written.
  env              Print this node's variables for `eval`. Writes nothing.
  doctor           Diagnose this node. Exits with 1 on an error finding.

`env` and `doctor` take --format json. IMAGEPATCH_QUIET=1 hides the decisions.
Example: srun imagepatch-node exec -- python train.py
"""


def _log(line: str) -> None:
    if not os.environ.get("IMAGEPATCH_QUIET"):
        _complain(line)


def _complain(line: str) -> None:
    with contextlib.suppress(OSError):  # one write, so that the lines of several ranks don't mix
        os.write(2, f"imagepatch-node: {line}\n".encode(errors="replace"))


def _given_environment() -> dict[str, str]:
    """Python adds LC_CTYPE to its own environment in the C locale; the command must not inherit that."""
    variables = dict(os.environ)
    with contextlib.suppress(OSError), open("/proc/self/environ", "rb") as original:
        if b"\0LC_CTYPE=" not in b"\0" + original.read():
            variables.pop("LC_CTYPE", None)
    return variables


def _become(command: list[str], variables: Mapping[str, str]) -> int:
    try:
        variables, _ = prepare(Folder(), variables, _log, write=True)
    except Exception as error:  # nothing of ours may keep the container from starting
        _complain(f"nothing was decided: {type(error).__name__}: {error}")
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, variables)
    except (OSError, ValueError) as error:
        _complain(f"can't run {command[0]}: {getattr(error, 'strerror', error)}")
        return 127 if isinstance(error, FileNotFoundError) else 126


def _print_environment(variables: Mapping[str, str], as_json: bool) -> None:
    import json
    import shlex

    wanted, _ = prepare(Folder(), variables, _log, write=False)
    changed = {name: value for name, value in wanted.items() if variables.get(name) != value}
    lines = [f"export {name}={shlex.quote(value)}" for name, value in changed.items()]
    lines += [f"unset {name}" for name in variables if name not in wanted]
    print(json.dumps(changed) if as_json else "\n".join(lines))


def main() -> int:
    verb, *rest = sys.argv[1:] or [""]
    variables = _given_environment()
    if verb == "exec" and (command := rest[1:] if rest[:1] == ["--"] else rest):
        return _become(command, variables)
    as_json = rest in (["--format", "json"], ["--format=json"])
    if verb == "prepare" and not rest:
        return 0 if prepare(Folder(), variables, _log, write=True)[1] else 3
    if verb == "env" and (as_json or not rest):
        _print_environment(variables, as_json)
        return 0
    if verb == "doctor" and (as_json or not rest):
        from imagepatch.node.doctor.examine import examine

        diagnosis = examine(Folder(), variables)
        print(diagnosis.as_json() if as_json else diagnosis.as_text())
        return int(not diagnosis.ok)
    wants_help = verb in ("-h", "--help")
    print(USAGE, end="", file=sys.stdout if wants_help else sys.stderr)
    return 0 if wants_help else 2
