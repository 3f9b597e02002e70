"""What must be done to an image besides writing files. Each destination does it in its own way."""

from typing import Literal, NamedTuple


class RebuildLoaderCache(NamedTuple):
    @property
    def changed_path(self) -> str:
        return "/etc/ld.so.cache"


class HoldPackages(NamedTuple):
    """Keep the package manager from upgrading these."""

    manager: Literal["apt", "dnf"]
    packages: tuple[str, ...]

    @property
    def changed_path(self) -> str:
        return "/var/lib/dpkg/status" if self.manager == "apt" else "/etc/dnf"


Action = RebuildLoaderCache | HoldPackages
