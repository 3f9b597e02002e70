"""The `uninstall` step."""

from dataclasses import dataclass

from packaging.utils import canonicalize_name

from imagepatch.core.fields import key, matching
from imagepatch.spec.steps.base import PackageStep, Wanted


@dataclass(frozen=True, kw_only=True)
class Uninstall(PackageStep):
    """Remove one distribution, and leave its dependencies."""

    package: str = key(matching("[A-Za-z0-9][A-Za-z0-9._-]*", "a name without a version"), "Its name, as pip knows it.")

    @property
    def wanted(self) -> Wanted:
        return Wanted(canonicalize_name(self.package))
