"""The `nccl_plugin` step."""

from dataclasses import dataclass
from typing import Any

from imagepatch.core.fields import Invalid, key, matching
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.steps.image.base import FOLDERS, NODE_ENTRYPOINT, Image, ImageStep

_WORD = matching(r"[A-Za-z0-9_-]+", "one word of letters, digits, _ and -")


@dataclass(frozen=True, kw_only=True)
class NcclPlugin(ImageStep):
    """Name a network plugin to NCCL on nodes that have both the plugin and its kind of device."""

    name: str = key(_WORD, "The plugin, as NCCL_NET_PLUGIN names it: `ofi` for libnccl-net-ofi.so.")
    driver: str = key(_WORD, "The kernel driver of the RDMA devices that it is for, such as `efa`.")
    if_exists: tuple[str, ...] = key(FOLDERS, "The paths or globs where the plugin's file may be.")

    def __post_init__(self) -> None:
        if not self.if_exists:
            raise Invalid("names no path", key="if_exists")

    @property
    def config(self) -> ConfigChange:
        return ConfigChange(entrypoint=NODE_ENTRYPOINT)

    def plan(self, image: Image) -> dict[str, Any]:
        return {"do": "nccl-plugin", "name": self.name, "driver": self.driver, "if_exists": self.if_exists}
