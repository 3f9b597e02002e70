from dataclasses import dataclass

from imagepatch.core.fields import Invalid, key
from imagepatch.loader.path import PathRule
from imagepatch.steps.image.base import FOLDERS, ImageStep


@dataclass(frozen=True, kw_only=True)
class LoaderPath(ImageStep):
    """Order LD_LIBRARY_PATH, with no repeats and no empty entry."""

    prepend: tuple[str, ...] = key(FOLDERS, "Folders that come first.", ())
    append: tuple[str, ...] = key(FOLDERS, "Folders that come last.", ())
    remove: tuple[str, ...] = key(FOLDERS, "Inherited folders to drop; globs work.", ())

    def __post_init__(self) -> None:
        if not self.path_rule:
            raise Invalid("needs `prepend`, `append` or `remove`")
        for folder in (*self.prepend, *self.append):
            if (self.prepend + self.append + self.remove).count(folder) > max(
                self.prepend.count(folder), self.append.count(folder)
            ):
                raise Invalid(f"puts {folder} in two places", "keep one")

    @property
    def path_rule(self) -> PathRule:
        return PathRule(prepend=self.prepend, append=self.append, remove=self.remove)
