"""The pointer by which one part of an image names another, and the checks on what it points to.

See "Properties" and "Digests" in the image spec's descriptor.md.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from imagepatch.core import limits
from imagepatch.core.errors import MachineError
from imagepatch.targets.oci import media
from imagepatch.targets.oci.address import DIGEST

CHUNK_BYTES = limits.MIB
_Value = TypeVar("_Value")


class DamagedImage(MachineError):
    def __init__(self, image: str, problem: str) -> None:
        super().__init__(f"{image}: {problem}", "copy or push the image again from where it was built")


class Descriptor(NamedTuple):
    media_type: str
    digest: str
    size: int
    others: Mapping[str, Any] = {}  # such as its platform and annotations

    @classmethod
    def of(cls, media_type: str, data: bytes) -> "Descriptor":
        return cls(media_type, f"sha256:{hashlib.sha256(data).hexdigest()}", len(data))

    @classmethod
    def parse(cls, fields: Any, image: str) -> "Descriptor":
        digest = member(fields, "digest", str, image)
        if not DIGEST.fullmatch(digest):  # it becomes part of paths and addresses
            raise DamagedImage(image, f"{digest[:100]!r} is not a digest")
        others = {name: value for name, value in fields.items() if name not in ("mediaType", "digest", "size")}
        return cls(member(fields, "mediaType", str, image), digest, member(fields, "size", int, image), others)

    @property
    def short(self) -> str:
        return self.digest.partition(":")[2][:12]

    @property
    def annotations(self) -> dict[str, str]:
        return member(dict(self.others), "annotations", dict, self.digest)

    @property
    def is_artifact(self) -> bool:
        """Such as a signature or an SBOM. Some tools give a plain image the type of its config."""
        return self.others.get("artifactType") not in (None, media.OCI.config, media.DOCKER.config)

    def in_place_of(self, old: "Descriptor") -> "Descriptor":
        """With what the old one says beside its content's digest, size and whereabouts."""
        return self._replace(others={name: value for name, value in old.others.items() if name not in ("data", "urls")})

    def as_json(self) -> dict[str, Any]:
        return {"mediaType": self.media_type, "digest": self.digest, "size": self.size, **self.others}


def member(fields: Any, name: str, kind: type[_Value], image: str) -> _Value:
    """A member of a JSON object. One that is missing or null counts as empty."""
    if not isinstance(fields, dict):
        raise DamagedImage(image, f"expected an object with `{name}`, and found {json.dumps(fields)[:100]}")
    value = fields.get(name)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise DamagedImage(image, f"its `{name}` is {json.dumps(value)[:100]}, which is of the wrong type")
    return value


def strings(fields: Any, name: str, image: str) -> list[str]:
    """A member that is a list of strings."""
    values = member(fields, name, list, image)
    if not all(isinstance(value, str) for value in values):
        raise DamagedImage(image, f"its `{name}` holds something other than text")
    return values


def parse_json(data: bytes, what: str, image: str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise DamagedImage(image, f"{what} is not JSON") from None


def dump_json(fields: Any) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()


def parts_of(data: bytes, image: str) -> list[Descriptor]:
    """What an index or a manifest points to, with the config last."""
    fields = parse_json(data, "a manifest", image)
    pointers = [*member(fields, "manifests", list, image), *member(fields, "layers", list, image)]
    if "config" in fields:
        pointers.append(fields["config"])
    return [Descriptor.parse(pointer, image) for pointer in pointers]


def verified(chunks: Iterable[bytes], descriptor: Descriptor, image: str) -> Iterator[bytes]:
    """The same chunks. Nothing that is made from them may be kept until the last has been asked for."""
    algorithm = descriptor.digest.partition(":")[0]
    digest = hashlib.new(algorithm)
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > descriptor.size:
            raise DamagedImage(image, f"the content of the digest {descriptor.digest} is longer than its stated size")
        digest.update(chunk)
        yield chunk
    actual = f"{algorithm}:{digest.hexdigest()}"
    if actual != descriptor.digest or size != descriptor.size:
        expected = f"expected {descriptor.size} bytes with the digest {descriptor.digest}"
        raise DamagedImage(image, f"{expected}, and got {size} with {actual}")


def small_document(chunks: Iterable[bytes], what: str, image: str) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > limits.MANIFEST_BYTES:
            raise DamagedImage(image, f"{what} is larger than the limit of {limits.MANIFEST_BYTES // limits.MIB} MiB")
    return bytes(data)
