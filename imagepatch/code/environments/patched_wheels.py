"""Reads what a wheel from `imagepatch wheel` says of itself, once it is installed."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from imagepatch.core.trees.tree import Tree
from imagepatch.node.wheel_record import record_rows

SBOM = "sboms/imagepatch.cdx.json"  # in .dist-info, as PEP 770 says
FINGERPRINT = "imagepatch:fingerprint"  # a property of a file in the SBOM, once for each patch that is in it
EXECUTABLE = {"name": "imagepatch:executable", "value": "true"}  # another such property
HASH_LENGTH = 12
_LABEL = rf"[+.]patched\.[0-9a-f]{{{HASH_LENGTH}}}"


class ShippedFile(NamedTuple):
    sha256: str | None  # None if it was deleted
    is_executable: bool
    fingerprints: frozenset[str]


def upstream_version(version: str) -> str:
    """`1.0+cu129` for `1.0+cu129.patched.HASH`."""
    return re.sub(f"{_LABEL}$", "", version)


def shipped_files(tree: Tree, roots: Iterable[str]) -> dict[str, ShippedFile]:
    """The files that were patched before they were installed, by their paths."""
    files = {}
    for root, stem in _patched_distributions(tree, roots):
        for name, file in _files_in_sbom(tree.text(posixpath.join(root, f"{stem}.dist-info", SBOM))).items():
            files[posixpath.join(root, name)] = file
    return files


def _files_in_sbom(text: str) -> dict[str, ShippedFile]:
    """A damaged one proves nothing."""
    import json

    files = {}
    try:
        for component in json.loads(text)["components"]:
            sha256 = component["hashes"][0]["content"] if "hashes" in component else None
            fingerprints = [each["value"] for each in component["properties"] if each["name"] == FINGERPRINT]
            files[str(component["name"])] = ShippedFile(
                sha256, EXECUTABLE in component["properties"], frozenset(fingerprints)
            )
    except (ValueError, RecursionError, LookupError, TypeError):
        return {}
    return files


def relocated(tree: Tree, roots: Iterable[str], file: str) -> str | None:
    """Where a file of upstream's .dist-info or .data folder is now. Those folders are named with the version."""
    named = re.fullmatch(r"([^/]+)\.(dist-info|data)/(.+)", file)
    if not named:
        return None
    upstream_stem, kind, inside = named.groups()
    for root, stem in _patched_distributions(tree, roots):
        if _folded(upstream_version(stem)) != _folded(upstream_stem):
            continue
        folder = posixpath.join(root, f"{stem}.{kind}")
        if tree.is_dir(folder):
            return f"{folder}/{inside}"
        # An installer spreads .data over the environment, and lists in RECORD where each file went.
        ending = "/" + inside.partition("/")[2]
        paths = [row.path for row in record_rows(tree, posixpath.join(root, f"{stem}.dist-info"))]
        outside = [path for path in paths if path.startswith("../") and path.endswith(ending)]
        if outside:
            return posixpath.normpath(posixpath.join(root, min(outside, key=len)))
    return None


def _patched_distributions(tree: Tree, roots: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each as its import root and its NAME-VERSION."""
    for root in roots:
        for entry in sorted(name for name in tree.names(root) if "patched." in name):
            if re.search(rf"{_LABEL}\.dist-info$", entry):
                yield root, entry.removesuffix(".dist-info")


def _folded(stem: str) -> str:
    return re.sub(r"[-_.]+", "_", stem).lower()
