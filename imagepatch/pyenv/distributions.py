"""Reads which version of a distribution is installed."""

import hashlib
import posixpath
import re

from imagepatch.pyenv.modules import Modules


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def installed_version(modules: Modules, name: str) -> str | None:
    """From its metadata or, in a checkout, from a version that the project states outright."""
    tree, wanted = modules.tree, _canonical(name)
    for root in modules.roots:
        for entry in sorted(entry for entry in tree.names(root) if entry.endswith((".dist-info", ".egg-info"))):
            if _canonical(entry.rpartition(".")[0].partition("-")[0]) == wanted:
                folder = posixpath.join(root, entry)
                text = tree.text(f"{folder}/METADATA") or tree.text(f"{folder}/PKG-INFO") or tree.text(folder)
                stated = re.search(r"^Version:\s*(\S+)", text, re.MULTILINE)
                if version := stated[1] if stated else entry.rpartition(".")[0].partition("-")[2]:
                    return version
    for folder in dict.fromkeys(f for root in modules.roots for f in (root, posixpath.dirname(root))):
        project = re.search(
            r"^\[project\]\s*$(.*?)(?:^\[|\Z)", tree.text(posixpath.join(folder, "pyproject.toml")), re.M | re.S
        )
        fields = (
            dict(re.findall(r"""^(name|version)\s*=\s*["']([^"']+)""", project[1], re.MULTILINE)) if project else {}
        )
        if _canonical(fields.get("name", "")) == wanted:
            return fields.get("version")
    return None


def record_hash(data: bytes) -> str:
    """As a wheel's RECORD writes it."""
    import base64

    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
