"""Where an image is stored, in skopeo's spelling."""

import re
from typing import NamedTuple

from imagepatch.core.errors import UsageError

REGISTRY = "docker://"
LAYOUT = "oci:"
OCI_ARCHIVE = "oci-archive:"
DOCKER_ARCHIVE = "docker-archive:"
HUB = "docker.io"  # the host of a name that has none
HUB_NAMES = (HUB, f"index.{HUB}", f"registry-1.{HUB}", "registry.hub.docker.com")

DIGEST = re.compile(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}")
_HOST = re.compile(r"(?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9a-fA-F:]+\])(?::\d{1,5})?")
_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_IMAGE = re.compile(
    rf"(?P<repository>{_PART}(?:/{_PART})*)(?::(?P<tag>\w[\w.-]{{0,127}}))?(?:@(?P<digest>{DIGEST.pattern}))?", re.ASCII
)
_SQUASHED = (".sqsh", ".sqfs", ".squashfs", ".sif")


class RegistryAddress(NamedTuple):
    text: str
    host: str
    repository: str
    tag: str
    digest: str  # if it is given, the tag doesn't count


class FileAddress(NamedTuple):
    text: str
    transport: str
    path: str
    tag: str  # empty for the only image there


Address = RegistryAddress | FileAddress


def has_transport(name: str) -> bool:
    return name.startswith((REGISTRY, LAYOUT, OCI_ARCHIVE, DOCKER_ARCHIVE))


def is_squashed(name: str) -> bool:
    """Whether the name is that of an enroot or Apptainer file."""
    return not has_transport(name) and name.lower().endswith(_SQUASHED)


def needs_engine(name: str) -> bool:
    return not has_transport(name) and not is_squashed(name)


def parse_address(text: str) -> Address:
    """For a name that `has_transport`."""
    if text.startswith(REGISTRY):
        return registry_address(text)
    transport, _, rest = text.partition(":")
    path, _, tag = rest.partition(":")
    if not path:
        raise UsageError(f"{text} names no path", f"write {transport}:PATH, or {transport}:PATH:TAG")
    return FileAddress(text, f"{transport}:", path, tag)


def registry_address(text: str) -> RegistryAddress:
    name = text.removeprefix(REGISTRY)
    if re.search(r"@(?!sha\d+:)", name):
        # What stands before the @ may be a password, so the name is not shown.
        message = "an image's name has an @ that no digest follows"
        raise UsageError(message, "write NAME@sha256:…; for a user and a password, use `docker login`")
    host, slash, rest = name.partition("/")
    if not slash or not (host == "localhost" or "." in host or ":" in host):
        host, rest = HUB, name
    image = _IMAGE.fullmatch(rest)
    if not image or not _HOST.fullmatch(host):
        raise UsageError(f"{text} is not a valid image name", "write docker://HOST/NAME:TAG, with NAME in lower case")
    repository = image["repository"]
    if host.lower() in HUB_NAMES:
        host = HUB
    if host == HUB and "/" not in repository:
        repository = f"library/{repository}"
    return RegistryAddress(text, host, repository, image["tag"] or "latest", image["digest"] or "")
