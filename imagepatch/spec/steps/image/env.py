"""The `env` step."""

from dataclasses import dataclass
from typing import Any

from imagepatch.core.fields import Invalid, key
from imagepatch.node.loader.path import VARIABLE
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.steps.image.base import FOLDERS, LINES, NODE_ENTRYPOINT, Image, ImageStep


@dataclass(frozen=True, kw_only=True)
class Env(ImageStep):
    """Set environment variables. A value that the user sets at run time wins."""

    set: tuple[tuple[str, str], ...] = key(LINES._replace(shape="table"), "Names and values. Values are plain text.")
    if_exists: tuple[str, ...] = key(FOLDERS, "Set them only on nodes that have one of these paths or globs.", ())

    def __post_init__(self) -> None:
        if not self.set:
            raise Invalid("names no variable", key="set")
        if VARIABLE in dict(self.set):
            raise Invalid(
                f"can't hold {VARIABLE}", "use a `loader_path` step, which keeps what is inherited", key="set"
            )

    @property
    def config(self) -> ConfigChange:
        if self.if_exists:
            return ConfigChange(entrypoint=NODE_ENTRYPOINT)
        return ConfigChange(variables=dict(self.set))

    def plan(self, image: Image) -> dict[str, Any] | None:
        if not self.if_exists:
            return None
        return {"do": "env", "set": dict(self.set), "if_exists": self.if_exists}
