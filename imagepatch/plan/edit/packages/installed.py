"""What is installed already: which copies of a distribution, with which files, and who else owns those."""

import posixpath
import stat
from collections.abc import Iterator

from imagepatch.code.environments.bytecode import BYTECODE
from imagepatch.code.environments.distributions import Distribution
from imagepatch.core.drift import Drift
from imagepatch.core.trees.temporary import TEMPORARY
from imagepatch.core.trees.tree import Tree, is_inside
from imagepatch.node.wheel_record import record_rows
from imagepatch.plan.edit.packages.scheme import Scheme

_SYSTEM_INSTALLERS = ("debian", "dpkg", "rpm", "apk")
_DEBIANS_FOLDER = "/usr/lib/python3/dist-packages"


def is_hollow(distribution: Distribution) -> bool:
    """A run that is cut short may leave a .dist-info folder with no file in it."""
    tree = distribution.tree
    return tree.is_dir(distribution.path) and not any(_files_in(tree, distribution.path))


def refuse_unremovable(distribution: Distribution) -> None:
    tree = distribution.tree
    if (
        distribution.root == _DEBIANS_FOLDER
        or tree.text(f"{distribution.path}/INSTALLER").strip() in _SYSTEM_INSTALLERS
    ):
        found, fix = "one of the system's package manager", "remove it with that, or use a virtual environment"
    elif distribution.is_editable():
        found, fix = "an editable install", "patch or overlay its checkout, or run `pip uninstall` on it first"
    elif not tree.is_file(f"{distribution.path}/RECORD"):
        found, fix = "one with no RECORD of its files", "remove it first, with the tool that installed it"
    else:
        return
    raise Drift("a package that was installed from a wheel", found, path=distribution.path, fix=fix, code="cannot-edit")


def listed_files(distribution: Distribution) -> dict[str, str]:
    """The absolute path of each row of its RECORD, with the hash. Bytecode follows its source, and is left out."""
    tree, root = distribution.tree, distribution.root
    files = {}
    for row in record_rows(tree, distribution.path):
        path = posixpath.normpath(posixpath.join(root, row.path))
        if f"/{BYTECODE}/" not in path:
            files[path if is_inside(path, root) else tree.entry(path)] = row.hash
    return files


def own_files(distribution: Distribution, scheme: Scheme) -> set[str]:
    """Those that exist."""
    tree = distribution.tree
    paths = {*listed_files(distribution), *_files_in(tree, distribution.path)}
    paths = {path for path in paths if tree.is_file(path) or (tree.link(path) is not None and not tree.is_dir(path))}
    for path in sorted(paths):
        if not is_inside(path, scheme.prefix) and not is_inside(path, tree.real(scheme.scripts)):
            fix = "remove the package first, with the tool that installed it"
            found = f"that its RECORD lists {path}"
            raise Drift(f"files under {scheme.prefix}", found, path=distribution.path, fix=fix, code="cannot-edit")
    return paths


def _files_in(tree: Tree, folder: str) -> Iterator[str]:
    for name in tree.listing(folder):
        path = f"{folder}/{name}"
        if stat.S_ISDIR(tree.entry_mode(path)):
            yield from _files_in(tree, path)
        elif not name.endswith(TEMPORARY):
            yield path


def other_owners(tree: Tree, site: str, paths: set[str], besides: list[str]) -> dict[str, str]:
    """For those of the paths that another .dist-info than `besides` lists, that one."""
    owners = {}
    for entry in sorted(tree.names(site)):
        other = Distribution(tree, site, entry)
        if entry.endswith(".dist-info") and other.path not in besides:
            owners.update(dict.fromkeys(paths.intersection(listed_files(other)), other.path))
    return owners
