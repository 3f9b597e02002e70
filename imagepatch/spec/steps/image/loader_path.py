"""The `loader_path` step."""

from dataclasses import dataclass

from imagepatch.core.fields import Invalid, key
from imagepatch.node.loader.path import PathRule
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.steps.image.base import FOLDERS, ImageStep


@dataclass(frozen=True, kw_only=True)
class LoaderPath(ImageStep):
    """Order LD_LIBRARY_PATH, with no repeats and no empty entry."""

    prepend: tuple[str, ...] = key(FOLDERS, "Folders that come first.", ())
    append: tuple[str, ...] = key(FOLDERS, "Folders that come last.", ())
    remove: tuple[str, ...] = key(FOLDERS, "Inherited folders to drop; globs work.", ())

    def __post_init__(self) -> None:
        if not self.config.path:
            raise Invalid("needs `prepend`, `append` or `remove`")
        for folder in (*self.prepend, *self.append):
            places = [folders for folders in (self.prepend, self.append, self.remove) if folder in folders]
            if len(places) > 1:
                raise Invalid(f"puts {folder} in two places", "keep one")

    @property
    def config(self) -> ConfigChange:
        return ConfigChange(path=PathRule(prepend=self.prepend, append=self.append, remove=self.remove))
