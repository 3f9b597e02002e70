"""The ways, other than our alias, by which cuda-compat gets ahead of the host's driver."""

import posixpath

from imagepatch.core.trees.tree import Tree
from imagepatch.node import layout
from imagepatch.node.cuda import LIBCUDA, host_driver
from imagepatch.node.loader.path import matches

_TOOLKIT_CONF = "/etc/ld.so.conf.d/00-compat-*.conf"


def is_compat_folder(folder: str) -> bool:
    return matches(folder, layout.COMPAT_FOLDERS)


def is_ngc_link(tree: Tree, folder: str) -> bool:
    """NGC's images have compat/lib on their path. Their start-up script makes that link if compat passes a test."""
    is_real_folder = tree.is_dir(folder) and tree.link(folder) is None
    return matches(folder, [layout.NGC_LINK]) and not is_real_folder


def is_ngc_route(tree: Tree, folder: str) -> bool:
    """Where the script can't make its link, it puts what lies behind it on the path."""
    return is_ngc_link(tree, folder) or matches(folder, [f"{layout.NGC_LINK}.real"])


def has_toolkit_chosen(tree: Tree) -> bool:
    """Whether NVIDIA's container toolkit has put compat first in this container's cache."""
    return bool(tree.glob(_TOOLKIT_CONF)) or _is_chosen_in_legacy_mode(tree)


def _is_chosen_in_legacy_mode(tree: Tree) -> bool:
    """It names the folder on ldconfig's command line. So does many a Dockerfile, but where there is no driver."""
    if "/compat/" not in tree.text("/etc/ld.so.cache"):  # far quicker than to parse it
        return False
    from imagepatch.node.loader.cache import CacheError, read_cache, read_conf

    try:
        cached = [entry.path for entry in read_cache(tree) if entry.name == LIBCUDA]
    except CacheError:
        return False
    if not cached or not is_compat_folder(posixpath.dirname(cached[0])):
        return False
    configured = {tree.real(line.folder) for line in read_conf(tree)}
    if tree.real(posixpath.dirname(cached[0])) in configured:
        return False
    if any(_is_hosts_library(tree, path) for path in cached[1:]):
        return True
    # A builder may show its own driver. Once we have patched the image, no entry of its own is left.
    return tree.link(layout.COMPAT_ALIAS) is not None and host_driver(tree, {}) is not None


def _is_hosts_library(tree: Tree, path: str) -> bool:
    """`docker commit` leaves an empty file where the host's was mounted."""
    is_images_own = is_compat_folder(posixpath.dirname(path)) or "/stubs/" in tree.real(path)
    return not is_images_own and tree.is_file(path) and bool(tree.read(path, 1))
