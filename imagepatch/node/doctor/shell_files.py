"""The folders that only a shell's start-up files put on the loader path. A job's process doesn't read those files."""

import re
from collections.abc import Mapping

from imagepatch.core.trees.tree import Tree
from imagepatch.node.loader.path import VARIABLE

_IN_A_HOME = (".bashrc", ".bash_profile", ".profile", ".zshrc")
_FOR_ALL = ("/etc/bash.bashrc", "/etc/bashrc", "/etc/profile", "/etc/profile.d/*.sh")
_ASSIGNMENT = re.compile(r"^[^#\n]*?\b(?P<name>[A-Za-z_]\w*)=(?P<value>[^\s;]*)", re.MULTILINE)
_USE = re.compile(r"\$(?:\{(?P<braced>\w+)(?P<rest>(?:[^{}]|\{[^{}]*\})*)\}|(?P<bare>\w+))")


def shell_only_folders(tree: Tree, variables: Mapping[str, str]) -> dict[str, str]:
    """Each with the first file that names it."""
    homes = dict.fromkeys([variables.get("HOME") or "/root", "/root", *tree.glob("/home/*")])
    files = [(f"{home}/{name}", home) for home in homes for name in _IN_A_HOME]
    files += [(path, "/root") for pattern in _FOR_ALL for path in tree.glob(pattern)]
    on_path = variables.get(VARIABLE, "").split(":")
    folders: dict[str, str] = {}
    for path, home in files:
        for folder in _loader_path_after(tree.text(path), {**variables, "HOME": home}):
            if folder.startswith("/") and folder not in on_path:
                folders.setdefault(folder.rstrip("/"), path)
    return folders


def _loader_path_after(script: str, variables: dict[str, str]) -> list[str]:
    """As if every assignment ran."""

    def value_of(use: re.Match[str]) -> str:
        name = use["braced"] or use["bare"]
        return ":" if name == VARIABLE else variables.get(name, "")

    folders = []
    for assignment in _ASSIGNMENT.finditer(script):
        value = _USE.sub(value_of, re.sub("[\"']", "", assignment["value"])).replace("~/", f"{variables['HOME']}/")
        if assignment["name"] == VARIABLE:
            folders += value.split(":")
        else:
            variables[assignment["name"]] = value
    return folders
