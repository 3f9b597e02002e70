import posixpath
from dataclasses import dataclass
from typing import Any

from imagepatch.core.drift import Drift
from imagepatch.core.fields import key
from imagepatch.fs.file import File, read_entry, read_file
from imagepatch.loader.graph import Graph
from imagepatch.loader.path import PathRule
from imagepatch.loader.search import Search
from imagepatch.node import layout
from imagepatch.node.verbs import LIBRARIES
from imagepatch.steps.image.base import LINES, Image, ImageStep

_IN_PYTHON = ("mooncake/*.so",)
_COMPLETE = "~complete"  # sorts last, so it is written last


@dataclass(frozen=True, kw_only=True)
class VerbsSnapshot(ImageStep):
    """Keep a copy of the image's matched verbs libraries, for nodes whose host mounts part of its own over them."""

    consumers: tuple[str, ...] = key(
        LINES, "More libraries that must load: sonames, or globs from / or an import root.", ()
    )

    @property
    def path_rule(self) -> PathRule:
        return PathRule(aliases=(layout.VERBS_ALIAS,))

    @property
    def needs_node(self) -> bool:
        return True

    def plan(self, image: Image) -> dict[str, Any]:
        tree = image.tree
        # On a node, the system's files may be the host's. A snapshot that exists is never taken again.
        if tree.is_file(f"{layout.SNAPSHOT}/{LIBRARIES[0]}") and tree.exists(f"{layout.SNAPSHOT}/{_COMPLETE}"):
            files = {name: read_entry(tree, f"{layout.SNAPSHOT}/{name}") for name in tree.names(layout.SNAPSHOT)}
        else:
            files = _snapshot(image)
        for name, file in sorted(files.items()):
            image.share(f"{layout.SNAPSHOT}/{name}", file)
        consumers = []
        for consumer in (*self.consumers, *_IN_PYTHON):
            in_python = "/" in consumer and not consumer.startswith("/")
            roots = [root for root in image.import_roots() if tree.exists(f"{root}/{consumer.partition('/')[0]}")]
            consumers += [f"{root}/{consumer}" for root in roots] if in_python else [consumer]
        return {"do": "verbs", "consumers": consumers}


def _snapshot(image: Image) -> dict[str, File]:
    """One flat folder. Every name of a library links to one file, or two copies of it would load."""
    tree = image.tree
    search = Search(tree, {})
    core = next(
        iter(search.plain_copies(LIBRARIES[0]) or Search(tree, image.variables).plain_copies(LIBRARIES[0])), None
    )
    if not core:
        raise Drift(f"{LIBRARIES[0]} in the image", "none", fix="install rdma-core first, or drop the patch")
    folder = posixpath.dirname(core.path)
    # Without every provider, libibverbs finds no device.
    members = [f"{folder}/{name}" for name in LIBRARIES if tree.is_file(f"{folder}/{name}")]
    members += tree.glob(f"{folder}/*-rdmav*.so") + tree.glob(f"{folder}/libibverbs/*-rdmav*.so")
    own = Search(tree, {"LD_LIBRARY_PATH": folder})
    for missing in (missing for member in members[: len(LIBRARIES)] for missing in Graph(own, member).missing_versions):
        found = f"that {missing.required_by} needs {missing.version}, which {missing.library} lacks"
        raise Drift("a matched set of verbs libraries", found, fix="apply this while the image is built, not on a node")
    files = {_COMPLETE: File(b"")}
    for member in members:
        name, real_name = posixpath.basename(member), posixpath.basename(tree.real(member))
        files[real_name] = File(read_file(tree, member).data)
        unversioned = [name.removesuffix(".1")] * (name in LIBRARIES)  # NCCL opens these first
        files.update({alias: File.link_to(real_name) for alias in (name, *unversioned) if alias != real_name})
    return files
