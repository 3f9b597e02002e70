"""The system and processor that an image is for.

See `platform` and "Platform Variants" in the image spec's image-index.md.
"""

import platform
from typing import Any, NamedTuple

from imagepatch.core.errors import UsageError
from imagepatch.targets.oci.descriptor import member

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_USUAL_VARIANTS = {"amd64": "v1", "arm64": "v8"}


class Platform(NamedTuple):
    os: str
    architecture: str
    variant: str = ""

    def __str__(self) -> str:
        return "/".join(part for part in self if part)

    @classmethod
    def parse(cls, text: str) -> "Platform":
        parts = text.strip().lower().split("/")
        if len(parts) == 1:
            parts.insert(0, "linux")
        if len(parts) > 3 or not all(parts):
            raise UsageError(f"--platform {text} is not a platform", "write it like linux/arm64")
        parts[1] = _ARCHITECTURES.get(parts[1], parts[1])
        return cls(*parts)

    @classmethod
    def stated_in(cls, fields: Any, image: str) -> "Platform":
        """From a config, or from an index's `platform`."""
        return cls(*(member(fields, name, str, image) for name in cls._fields))

    @classmethod
    def of_this_machine(cls) -> "Platform":
        return cls.parse(platform.machine())

    def covers(self, other: "Platform") -> bool:
        """Without a variant, it stands for them all."""
        if (self.os, self.architecture) != (other.os, other.architecture):
            return False
        return not self.variant or self.variant == (other.variant or _USUAL_VARIANTS.get(other.architecture))

    def is_same_as(self, other: "Platform") -> bool:
        """Either may leave out its usual variant."""
        usual = _USUAL_VARIANTS.get(self.architecture, "")
        return self._replace(variant=self.variant or usual) == other._replace(variant=other.variant or usual)

    def as_json(self) -> dict[str, str]:
        return {name: value for name, value in self._asdict().items() if value}
