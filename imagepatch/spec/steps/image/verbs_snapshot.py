"""The `verbs_snapshot` step."""

import posixpath
from dataclasses import dataclass
from typing import Any

from imagepatch.core.drift import Drift
from imagepatch.core.fields import key
from imagepatch.core.trees.file import File, read_entry, read_file
from imagepatch.core.trees.tree import Tree
from imagepatch.node import layout
from imagepatch.node.loader.graph import Graph
from imagepatch.node.loader.path import PathRule
from imagepatch.node.loader.search import Search
from imagepatch.node.verbs import LIBRARIES
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.steps.image.base import LINES, NODE_ENTRYPOINT, Image, ImageStep

_IN_PYTHON = ("mooncake/*.so",)
_COMPLETE = "~complete"  # sorts last, so it is written last


@dataclass(frozen=True, kw_only=True)
class VerbsSnapshot(ImageStep):
    """Keep a copy of the image's matched verbs libraries, for nodes whose host mounts part of its own over them."""

    consumers: tuple[str, ...] = key(
        LINES, "More libraries that must load: sonames, or globs from / or an import root.", ()
    )

    @property
    def config(self) -> ConfigChange:
        return ConfigChange(path=PathRule(aliases=(layout.VERBS_ALIAS,)), entrypoint=NODE_ENTRYPOINT)

    def plan(self, image: Image) -> dict[str, Any]:
        tree = image.tree
        # On a node, the system's files may be the host's. A snapshot that exists is never taken again.
        if tree.is_file(f"{layout.SNAPSHOT}/{LIBRARIES[0]}") and tree.exists(f"{layout.SNAPSHOT}/{_COMPLETE}"):
            files = {name: read_entry(tree, f"{layout.SNAPSHOT}/{name}") for name in tree.names(layout.SNAPSHOT)}
        else:
            files = _snapshot(image)
        for name, file in sorted(files.items()):
            image.share(f"{layout.SNAPSHOT}/{name}", file)
        consumers = [path for consumer in (*self.consumers, *_IN_PYTHON) for path in _from_the_top(image, consumer)]
        return {"do": "verbs", "consumers": consumers}


def _from_the_top(image: Image, consumer: str) -> list[str]:
    """A glob that starts at an import root becomes one for each root that has its package."""
    package, slash, _ = consumer.partition("/")
    if not package or not slash:
        return [consumer]
    return [f"{root}/{consumer}" for root in image.import_roots() if image.tree.exists(f"{root}/{package}")]


def _snapshot(image: Image) -> dict[str, File]:
    """One flat folder. Every name of a library links to one file, or two copies of it would load."""
    tree, folder = image.tree, _verbs_folder(image)
    libraries = [f"{folder}/{name}" for name in LIBRARIES if tree.is_file(f"{folder}/{name}")]
    # Without every provider, libibverbs finds no device.
    providers = tree.glob(f"{folder}/*-rdmav*.so") + tree.glob(f"{folder}/libibverbs/*-rdmav*.so")
    members = libraries + providers
    _check_matched(tree, folder, members[: len(LIBRARIES)])
    files = {_COMPLETE: File(b"")}
    for member in members:
        name, real_name = posixpath.basename(member), posixpath.basename(tree.real(member))
        files[real_name] = File(read_file(tree, member).data)
        aliases = {name}
        if name in LIBRARIES:
            aliases.add(name.removesuffix(".1"))  # NCCL opens the unversioned name first
        for alias in aliases - {real_name}:
            files[alias] = File.link_to(real_name)
    return files


def _verbs_folder(image: Image) -> str:
    """Where the system's own libibverbs is, or else the one on the image's loader path."""
    for variables in ({}, image.variables):
        if copies := Search(image.tree, variables).plain_copies(LIBRARIES[0]):
            return posixpath.dirname(copies[0].path)
    raise Drift(
        f"{LIBRARIES[0]} in the image", "none", fix="install rdma-core first, or drop the patch", code="not-found"
    )


def _check_matched(tree: Tree, folder: str, libraries: list[str]) -> None:
    search = Search(tree, {"LD_LIBRARY_PATH": folder})
    for library in libraries:
        if missing_versions := Graph(search, library).missing_versions:
            missing = missing_versions[0]
            found = f"that {missing.required_by} needs {missing.version}, which {missing.library} lacks"
            fix = "apply this while the image is built, not on a node"
            raise Drift("a matched set of verbs libraries", found, fix=fix)
