"""The site folders of an installation, and what their .pth files add: what Python's `site` module works out."""

import posixpath
from collections.abc import Mapping
from typing import NamedTuple

from imagepatch.core.text import decode_leniently
from imagepatch.fs.tree import Tree
from imagepatch.pyenv.editable import finder_mappings


class SitePaths(NamedTuple):
    roots: list[str]  # each site folder, followed by the folders that its .pth files name
    mapped: dict[str, str]  # see Environment.mapped
    locked: list[str]  # the .pth files that we may not read


def site_folders(tree: Tree, prefix: str, library_name: str) -> list[str]:
    """Those that may exist, in the order of sys.path. `library_name` is such as `python3.11`."""
    plain = [f"lib64/{library_name}/site-packages", f"lib/{library_name}/site-packages"]
    debian = [
        f"local/lib/{library_name}/dist-packages",
        "lib/python3/dist-packages",
        f"lib/{library_name}/dist-packages",
    ]
    if "dist-packages" in tree.text(f"{prefix}/lib/{library_name}/site.py"):
        folders = debian
    elif prefix == "/usr" and tree.is_file("/etc/redhat-release"):
        folders = [f"local/{folder}" for folder in plain] + plain + debian
    else:
        folders = plain + debian
    paths = [posixpath.join(prefix or "/", folder) for folder in folders]
    return [path for path in paths if tree.is_dir(path) or tree.is_locked(path)]


def user_site_folders(variables: Mapping[str, str], library_name: str) -> list[str]:
    """The one of `pip install --user`, whether or not it exists; none if it is turned off."""
    if variables.get("PYTHONNOUSERSITE"):
        return []
    base = variables.get("PYTHONUSERBASE") or f"{variables.get('HOME', '/root')}/.local"
    return [f"{base}/lib/{library_name}/site-packages"]


def read_sites(tree: Tree, sites: list[str]) -> SitePaths:
    found = SitePaths(roots=[], mapped={}, locked=[])
    for site in sites:
        found.roots.append(site)
        for line in _pth_lines(tree, site, found.locked):
            if line.startswith(("import ", "import\t")):
                for module, path in finder_mappings(tree, site, line):
                    found.mapped.setdefault(module, path)
            elif line.strip() and not line.startswith("#"):
                found.roots.append(posixpath.join(site, line.rstrip()))
    return found


def _pth_lines(tree: Tree, site: str, locked: list[str]) -> list[str]:
    """It adds the files that we may not read to `locked`."""
    names = [name for name in tree.names(site) if name.endswith(".pth") and not name.startswith(".")]
    lines = []
    for name in sorted(names):
        path = f"{site}/{name}"
        try:
            lines += decode_leniently(tree.read(path)).splitlines()
        except PermissionError:
            locked.append(path)
        except OSError:  # a broken link, which Python passes over too
            continue
    return lines
