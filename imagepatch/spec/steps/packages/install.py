"""The `install` step."""

import os
from dataclasses import dataclass

from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from imagepatch.core.fields import Invalid, Kind, LargeAttachment, key, matching
from imagepatch.spec.files import LARGE_ATTACHMENT
from imagepatch.spec.steps.base import PackageStep, Wanted


def _pin(text: str) -> str:
    name, _, version = (part.strip() for part in text.partition("=="))
    try:
        return f"{canonicalize_name(name, validate=True)}=={Version(version)}"
    except ValueError:
        raise Invalid(f"{text!r} doesn't name one release", "write it like sglang==0.5.9, without extras") from None


_SHA256 = matching("[0-9a-fA-F]{64}", "a SHA-256 hash of 64 hexadecimal digits")


@dataclass(frozen=True, kw_only=True)
class Install(PackageStep):
    """Install one wheel, without its dependencies, in the place of any other version."""

    exactly_one_of = ("wheel", "package")

    wheel: LargeAttachment | None = key(LARGE_ATTACHMENT, "A wheel beside the spec.", None)
    package: str | None = key(Kind(_pin, {"type": "string"}), "NAME==VERSION, from pip's package index.", None)
    sha256: tuple[str, ...] = key(_SHA256.listed(), "The hash that the wheel must have; one for each platform.", ())

    def __post_init__(self) -> None:
        if not self.wheel:
            return
        try:
            parse_wheel_filename(os.path.basename(self.wheel.path))
        except (InvalidWheelFilename, InvalidVersion):
            hint = "keep the name that it was built with, such as pkg-2.0-py3-none-any.whl"
            raise Invalid("is not named as a wheel is", hint, key="wheel") from None
        if self.sha256 and self.wheel.sha256 not in map(str.lower, self.sha256):
            message = f"doesn't fit {os.path.basename(self.wheel.path)}, which has {self.wheel.sha256}"
            raise Invalid(message, "get the right wheel, or correct the hash", key="sha256")

    @property
    def wanted(self) -> Wanted:
        if self.wheel:
            project, release, _, _ = parse_wheel_filename(os.path.basename(self.wheel.path))
            return Wanted(project, str(release), (self.wheel.sha256,), self.wheel.path)
        name, _, version = (self.package or "").partition("==")
        return Wanted(name, version, tuple(map(str.lower, self.sha256)))
