"""Reads what is installed: a distribution's version, whether it is editable, and which files are its own.

See "The .dist-info directory" in the PyPA's "Recording installed projects". For direct_url.json, see "Specification" in
PEP 610.
"""

import hashlib
import posixpath
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from imagepatch.code.environments.modules import Modules
from imagepatch.core.trees.tree import Tree
from imagepatch.node.wheel_record import record_rows


class Distribution(NamedTuple):
    """An installed distribution, known by where its metadata is."""

    tree: Tree
    root: str  # the import root that holds it
    entry: str  # there, such as `pkg-1.0.dist-info` or `pkg.egg-info`

    @property
    def path(self) -> str:
        return posixpath.join(self.root, self.entry)

    @property
    def name(self) -> str:
        return _name_and_version(self.entry)[0]

    def metadata(self) -> str:
        return (
            self.tree.text(f"{self.path}/METADATA")
            or self.tree.text(f"{self.path}/PKG-INFO")
            or self.tree.text(self.path)  # distutils wrote an .egg-info as one file
        )

    def version(self) -> str | None:
        """As its metadata states it, or else as the entry's name does."""
        _, version_in_name = _name_and_version(self.entry)
        return _version_header(self.metadata()) or version_in_name or None

    def is_editable(self) -> bool:
        return self._direct_url("dir_info", "editable") is True

    def wheel_sha256(self) -> object:
        """If it was installed from a file or a URL."""
        return self._direct_url("archive_info", "hashes", "sha256")

    def _direct_url(self, *keys: str) -> object:
        import json

        try:
            value = json.loads(self.tree.text(f"{self.path}/direct_url.json"))
            for key in keys:
                value = value[key]
        except (ValueError, RecursionError, KeyError, TypeError):  # absent, damaged, or from another kind of source
            return None
        return value

    def tags(self) -> list[str]:
        """Those of the wheel that it came from, such as `cp312-abi3-manylinux_2_28_aarch64`."""
        lines = self.tree.text(f"{self.path}/WHEEL").splitlines()
        return [line.removeprefix("Tag:").strip() for line in lines if line.startswith("Tag:")]

    def hashes(self) -> dict[str, str]:
        """For each file that it put under the root, the hash in RECORD. Scripts and metadata are left out."""
        left_out = ("../", f"{self.entry}/")
        rows = record_rows(self.tree, self.path)
        return {row.path: row.hash for row in rows if row.hash and not row.path.startswith(left_out)}


def find_dist_info(modules: Modules, name: str) -> Distribution | None:
    """The first distribution of this name that was installed from a wheel."""
    return next(_distributions(modules, name, (".dist-info",)), None)


def all_distributions(modules: Modules) -> Iterator[Distribution]:
    """In the order in which Python finds them."""
    for root in modules.roots:
        for entry in sorted(modules.tree.names(root)):
            if entry.endswith((".dist-info", ".egg-info")):
                yield Distribution(modules.tree, root, entry)


def recorded_files(tree: Tree, root: str) -> set[str]:
    """Every path, from the root, that some distribution there lists as its own."""
    paths = set()
    for dist_info in tree.glob(f"{root}/*.dist-info"):
        paths |= {row.path for row in record_rows(tree, dist_info)}
    return paths


def installed_version(modules: Modules, name: str) -> str | None:
    """From its metadata or, in a checkout, from a version that the project states outright."""
    for distribution in _distributions(modules, name, (".dist-info", ".egg-info")):
        if version := distribution.version():
            return version
    return _checkout_version(modules, name)


def record_hash(data: bytes) -> str:
    """As a wheel's RECORD writes it."""
    return digest_as_record_hash(hashlib.sha256(data).digest())


def digest_as_record_hash(sha256: bytes) -> str:
    import base64

    return "sha256=" + base64.urlsafe_b64encode(sha256).rstrip(b"=").decode()


def _distributions(modules: Modules, name: str, suffixes: tuple[str, ...]) -> Iterator[Distribution]:
    wanted = _canonical(name)
    for distribution in all_distributions(modules):
        if distribution.entry.endswith(suffixes) and _canonical(distribution.name) == wanted:
            yield distribution


def _name_and_version(entry: str) -> tuple[str, str]:
    stem, _, _ = entry.rpartition(".")
    name, _, version = stem.partition("-")
    return name, version


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _version_header(metadata: str) -> str | None:
    if not metadata:
        return None
    from email.parser import BytesHeaderParser

    # As bytes: given text, the parser fails on a header with both non-ASCII letters and undecodable bytes.
    headers = BytesHeaderParser().parsebytes(metadata.lstrip().encode(errors="replace"))
    words = str(headers.get("Version", "")).split()
    return words[0] if words else None


def _checkout_version(modules: Modules, name: str) -> str | None:
    folders = []
    for root in modules.roots:
        folders += [root, posixpath.dirname(root)]  # the root may be a checkout's src/
    for folder in dict.fromkeys(folders):
        project = _project_table(modules.tree.text(posixpath.join(folder, "pyproject.toml")))
        stated_name = project.get("name")
        if isinstance(stated_name, str) and _canonical(stated_name) == _canonical(name):
            version = project.get("version")
            return version if version and isinstance(version, str) else None
    return None


def _project_table(pyproject: str) -> dict[str, Any]:
    """Empty if the text has no [project], or is not TOML."""
    if not pyproject:
        return {}
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        project = tomllib.loads(pyproject).get("project")
    except (ValueError, RecursionError):
        return {}
    return project if isinstance(project, dict) else {}
