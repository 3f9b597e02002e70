"""The `net_devices` step."""

from dataclasses import dataclass
from typing import Any

from imagepatch.core.fields import key
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.steps.image.base import LINES, NODE_ENTRYPOINT, Image, ImageStep


@dataclass(frozen=True, kw_only=True)
class NetDevices(ImageStep):
    """Set UCX_NET_DEVICES on each node to its own devices, without these."""

    exclude: tuple[str, ...] = key(LINES, "Names or globs of interfaces and RDMA devices.")

    @property
    def config(self) -> ConfigChange:
        return ConfigChange(entrypoint=NODE_ENTRYPOINT)

    def plan(self, image: Image) -> dict[str, Any]:
        return {"do": "net-devices", "exclude": self.exclude}
