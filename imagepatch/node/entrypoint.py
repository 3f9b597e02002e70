"""A base's entrypoint script runs after the runtime, and may put cuda-compat first whatever the node has decided."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node import layout

_COMPAT_ON_PATH = r"\bLD_LIBRARY_PATH=\S*(?i:compat)"
_SHELLS = ("sh", "bash", "dash")
_FUNCTION = r"(?ms)^(?:function +)?[\w-]+ *(?:\(\))? *\{ *$.*?^\}|^(?:function +)?[\w-]+ *\(\) *\{[^\n]*\} *$"
_USE_OF_ARGUMENTS = r"\$\{?[1-9@*#]|\bshift\b|\bgetopts\b"
_HANDOVER = r"""\s*(?:(exec|eval) +)?"\$\{?@\}?"\s*"""
_MOST_SCRIPT_BYTES = 1 << 18


class Overruling(NamedTuple):
    place: str  # the file and line that put compat on the path
    script: int  # the index, in the command, of the script that leads there
    handover: Sequence[str]  # words that, ahead of the script's arguments, decide again; none if that isn't safe

    @property
    def warning(self) -> str:
        return f"{self.place} may put cuda-compat on the loader's path after the node has decided against it"


def find_overruling(tree: Tree, variables: Mapping[str, str], command: Sequence[str]) -> Overruling | None:
    index = _script_index(command)
    script = _shell_script(tree, variables, command[index], is_named_to_shell=index > 0)
    if not script:
        return None
    for file in (script, *_sourced_by(tree, variables, script)):
        for number, line in enumerate(_code(tree, file).splitlines(), 1):
            if re.search(_COMPAT_ON_PATH, line) and not line.lstrip().startswith("echo"):
                return Overruling(f"{file}:{number}", index, _handover(_code(tree, script)))
    return None


def _script_index(command: Sequence[str]) -> int:
    """In `bash -m start.sh`, it is 2."""
    if posixpath.basename(command[0]) in _SHELLS:
        for index, word in enumerate(command[1:], 1):
            if not word.startswith("-"):
                return index
    return 0


def _shell_script(tree: Tree, variables: Mapping[str, str], name: str, *, is_named_to_shell: bool) -> str | None:
    path = _find(tree, name, variables.get("PATH", "").split(":"))
    if not path:
        return None
    try:
        start = tree.read(path, 64).partition(b"\n")[0]
    except OSError:  # one may be allowed to run a program, and not to read it
        return None
    if is_named_to_shell or (start.startswith(b"#!") and b"sh" in start):
        return path
    return None


def _find(tree: Tree, name: str, folders: Sequence[str]) -> str | None:
    for folder in (*folders, "/"):
        path = posixpath.join(folder, name)
        if path.startswith("/") and tree.is_file(path):
            return path
    return None


def _code(tree: Tree, path: str) -> str:
    """With its comments blank."""
    return re.sub(r"(?m)(^|\s)#.*$", r"\1", tree.text(path)[:_MOST_SCRIPT_BYTES])


def _sourced_by(tree: Tree, variables: Mapping[str, str], script: str) -> list[str]:
    """A path that starts with a variable or a command is taken to lead to the script's own folder."""
    folders = [posixpath.dirname(script), *variables.get("PATH", "").split(":")]
    files = []
    for written in re.findall(r"(?m)(?:^|[\s;&|])(?:source|\.) +([^\n;&|]+)", _code(tree, script)):
        name = written.rpartition("/")[2] if "$" in written else written
        words = name.replace('"', "").replace("'", "").split()
        if words and (path := _find(tree, words[0], folders)):
            files.append(path)
    return files


def _handover(code: str) -> list[str]:
    """Empty if the script looks at its arguments, since more words would change what it does."""
    verbs = set()
    for line in re.sub(_FUNCTION, "", code).splitlines():
        if handover := re.fullmatch(_HANDOVER, line):
            verbs.add(handover[1] or "exec")
        elif re.search(_USE_OF_ARGUMENTS, re.sub("'[^']*'", "", line)):
            return []
    if verbs == {"exec"}:
        return [layout.RUNTIME, "exec", "--"]
    if verbs == {"eval"}:
        return [f". {layout.HOOK};"]
    return []
