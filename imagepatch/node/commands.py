"""The commands of `imagepatch-node` other than `exec`. They have so few flags that they need no parser."""

import json
import sys
from collections.abc import Callable, Mapping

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
_ERROR_FOUND = 1
_BAD_USAGE = 2
_ALIAS_NOT_WRITTEN = 3


def run_command(verb: str, arguments: list[str], variables: Mapping[str, str], log: Callable[[str], None]) -> int:
    """Returns the exit code."""
    if verb in ("-h", "--help"):
        print(USAGE, end="")
        return 0
    if verb == "prepare" and not arguments:
        _, settled = prepare(Folder(), variables, log, write=True)
        return 0 if settled else _ALIAS_NOT_WRITTEN
    as_json = arguments in (["--format", "json"], ["--format=json"])
    if as_json or not arguments:
        if verb == "env":
            return _env(variables, log, as_json)
        if verb == "doctor":
            return _doctor(variables, as_json)
    print(USAGE, end="", file=sys.stderr)
    return _BAD_USAGE


def _env(variables: Mapping[str, str], log: Callable[[str], None], as_json: bool) -> int:
    import shlex

    wanted, _ = prepare(Folder(), variables, log, write=False)
    changed = {name: value for name, value in wanted.items() if variables.get(name) != value}
    if as_json:
        print(json.dumps(changed))
    else:
        exports = [f"export {name}={shlex.quote(value)}" for name, value in changed.items()]
        unsets = [f"unset {name}" for name in variables if name not in wanted]
        print("\n".join(exports + unsets))
    return 0


def _doctor(variables: Mapping[str, str], as_json: bool) -> int:
    from imagepatch.node.doctor.examine import examine

    diagnosis = examine(Folder(), variables)
    print(diagnosis.as_json() if as_json else diagnosis.as_text())
    return 0 if diagnosis.ok else _ERROR_FOUND
