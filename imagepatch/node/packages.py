"""Where Python packages usually are. Good enough for a diagnosis; patching asks `pyenv/` instead."""

import posixpath
from collections.abc import Mapping

from imagepatch.core.trees.tree import Tree

USUAL_PREFIXES = ("/opt/venv", "/opt/conda", "/usr/local", "/usr")


def python_on_path(tree: Tree, variables: Mapping[str, str]) -> str | None:
    usual_folders = [f"{prefix}/bin" for prefix in USUAL_PREFIXES]
    for folder in variables.get("PATH", "").split(":") + usual_folders:
        python = f"{folder}/python3"
        if folder.startswith("/") and tree.is_file(python):
            return python
    return None


def site_folders(tree: Tree, variables: Mapping[str, str]) -> list[str]:
    """Each once, with its links followed. Those of the Python on PATH come first."""
    prefixes = list(USUAL_PREFIXES)
    if python := python_on_path(tree, variables):
        prefixes.insert(0, posixpath.dirname(posixpath.dirname(python)))
    sites = []
    for prefix in prefixes:
        sites += [tree.real(path) for path in tree.glob(f"{prefix}/lib*/python3*/*-packages")]
    return list(dict.fromkeys(sites))
