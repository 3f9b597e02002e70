"""Media types. Docker's and OCI's name the same things, and a manifest must keep to one family.

See "Compatibility Matrix" in the image spec's media-types.md.
"""

from typing import NamedTuple


class Family(NamedTuple):
    listing: str  # an index of platforms
    manifest: str
    config: str
    gzip_layer: str


OCI = Family(
    listing="application/vnd.oci.image.index.v1+json",
    manifest="application/vnd.oci.image.manifest.v1+json",
    config="application/vnd.oci.image.config.v1+json",
    gzip_layer="application/vnd.oci.image.layer.v1.tar+gzip",
)
DOCKER = Family(
    listing="application/vnd.docker.distribution.manifest.list.v2+json",
    manifest="application/vnd.docker.distribution.manifest.v2+json",
    config="application/vnd.docker.container.image.v1+json",
    gzip_layer="application/vnd.docker.image.rootfs.diff.tar.gzip",
)
PLAIN_LAYER = "application/vnd.oci.image.layer.v1.tar"
ZSTD_LAYER = f"{PLAIN_LAYER}+zstd"
INDEXES = (OCI.listing, DOCKER.listing)
MANIFESTS = (OCI.manifest, DOCKER.manifest)
DOCUMENTS = (*INDEXES, *MANIFESTS)

# Each kind of layer that can be read, with its name in OCI's family.
OCI_LAYER_OF = {
    PLAIN_LAYER: PLAIN_LAYER,
    ZSTD_LAYER: ZSTD_LAYER,
    OCI.gzip_layer: OCI.gzip_layer,
    DOCKER.gzip_layer: OCI.gzip_layer,
    "application/vnd.docker.image.rootfs.diff.tar": PLAIN_LAYER,
    "application/vnd.docker.image.rootfs.diff.tar.zstd": ZSTD_LAYER,
}


def is_foreign(media_type: str) -> bool:
    """Such a layer of Windows is not stored with its image."""
    return ".foreign." in media_type or ".nondistributable." in media_type


def layer_type_of(start: bytes) -> str:
    """By a layer's first bytes. Engines go by these too, so wrongly labelled layers are in use."""
    if start.startswith(b"\x1f\x8b"):
        return OCI.gzip_layer
    is_skippable_frame = start[1:4] == b"\x2a\x4d\x18"
    if start.startswith(b"\x28\xb5\x2f\xfd") or is_skippable_frame:
        return ZSTD_LAYER
    return PLAIN_LAYER
