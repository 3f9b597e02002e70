"""The site folders of an installation, and what their .pth files add: what Python's `site` module works out."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from imagepatch.code.environments.editable import Finders
from imagepatch.core.text import decode_leniently
from imagepatch.core.trees.tree import Tree

_FIRST_WITH_START_FILES = (3, 15)  # PEP 829


class SitePaths(NamedTuple):
    roots: list[str]  # each site folder, followed by the folders that its .pth files name
    finders: Finders
    locked: list[str]  # the .pth and .start files that we may not read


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


def read_sites(tree: Tree, sites: list[str], version: tuple[int, int] | None) -> SitePaths:
    found = SitePaths(roots=[], finders=Finders(), locked=[])
    has_start_files = version is not None and version >= _FIRST_WITH_START_FILES
    for site in sites:
        found.roots.append(site)
        starts = _lines_by_stem(tree, site, ".start", found.locked) if has_start_files else {}
        hooks = []
        for stem, lines in _lines_by_stem(tree, site, ".pth", found.locked).items():
            for line in lines:
                if not line.startswith(("import ", "import\t")):
                    found.roots.append(posixpath.join(site, line.rstrip()))
                elif stem not in starts:
                    hooks.append(line.removeprefix("import"))
        hooks += [line for lines in starts.values() for line in lines]
        for hook in hooks:
            if module := re.match(r"\s*(\w+)", hook):
                found.finders.read(tree, site, module[1])
    return found


def _lines_by_stem(tree: Tree, site: str, suffix: str, locked: list[str]) -> dict[str, list[str]]:
    """Without blank lines and comments. It adds the files that we may not read to `locked`."""
    names = [name for name in tree.names(site) if name.endswith(suffix) and not name.startswith(".")]
    by_stem = {}
    for name in sorted(names):
        path = f"{site}/{name}"
        try:
            lines = decode_leniently(tree.read(path)).splitlines()
        except PermissionError:
            locked.append(path)
        except OSError:  # a broken link, which Python passes over too
            continue
        else:
            by_stem[name.removesuffix(suffix)] = [line for line in lines if line.strip() and not line.startswith("#")]
    return by_stem
