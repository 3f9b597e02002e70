"""Where Python packages usually are. Good enough for a diagnosis; patching asks `target/` instead."""

import posixpath
from collections.abc import Mapping

from imagepatch.fs.tree import Tree

USUAL_PREFIXES = ("/opt/venv", "/opt/conda", "/usr/local", "/usr")


def python_on_path(tree: Tree, variables: Mapping[str, str]) -> str | None:
    folders = [*variables.get("PATH", "").split(":"), *(f"{prefix}/bin" for prefix in USUAL_PREFIXES)]
    return next(
        (path for folder in folders if folder.startswith("/") and tree.is_file(path := f"{folder}/python3")), None
    )


def site_folders(tree: Tree, variables: Mapping[str, str]) -> list[str]:
    python = python_on_path(tree, variables)
    prefixes = [posixpath.dirname(posixpath.dirname(python))] if python else []
    found = [
        path for prefix in (*prefixes, *USUAL_PREFIXES) for path in tree.glob(f"{prefix}/lib*/python3*/*-packages")
    ]
    return list(dict.fromkeys(map(tree.real, found)))
