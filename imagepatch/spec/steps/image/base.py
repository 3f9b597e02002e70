"""What every step on the image or the node has in common."""

from collections.abc import Callable, Mapping
from typing import Any

from imagepatch.core.fields import TEXT, Invalid, Kind
from imagepatch.core.trees.file import File
from imagepatch.core.trees.tree import Tree
from imagepatch.node.layout import RUNTIME
from imagepatch.node.loader.path import tidy
from imagepatch.spec.actions import Action
from imagepatch.spec.image_config import ConfigChange
from imagepatch.spec.steps.base import Step

NODE_ENTRYPOINT = (RUNTIME, "exec", "--")


class Image:
    """What a step may see of the image, and how it asks for changes."""

    tree: Tree
    patch: str
    variables: Mapping[str, str]

    def import_roots(self) -> list[str]:
        """Of its Python environments, without the standard library."""
        raise NotImplementedError

    def put(self, path: str, file: File) -> None:
        raise NotImplementedError

    def share(self, path: str, file: File, *, as_long_as: str = "") -> None:
        """Put a file that other patches may need too. With `as_long_as`, all that need that shared file need it."""
        raise NotImplementedError

    def request(self, action: Action) -> None:
        """Ask for something to be done once the files are written."""
        raise NotImplementedError

    def own_path(self, template: str, is_own: Callable[[str], bool]) -> str:
        """The path of a file that belongs to this patch alone. `{}` in the template stands for its id.

        Earlier releases wrote `_` for each `/` of an id, so that `a/b` and `a_b` had one name. A file of that name is
        used only if `is_own`, which is given its text, says so. No id holds a `+`.
        """
        plain = self.tree.entry(template.format(self.patch.replace("/", "_")))
        unique = self.tree.entry(template.format(self.patch.replace("/", "+") + "+"))
        if self.tree.exists(unique):
            return unique
        if self.tree.exists(plain):
            return plain if is_own(self.tree.text(plain)) else unique
        return unique if "/" in self.patch else plain


class ImageStep(Step):
    @property
    def config(self) -> ConfigChange:
        """What it changes in the image's config. A step with a task for the node needs `NODE_ENTRYPOINT`."""
        return ConfigChange()

    def plan(self, image: Image) -> dict[str, Any] | None:
        """Ask for changes to the image's files. Returns the step's task for the node runtime, if it has one."""
        return None


def _line(text: str) -> str:
    if not text.isprintable():
        raise Invalid(f"{text!r} holds a line break or a control character", "write it on one line")
    return text


def _folder(text: str) -> str:
    if not _line(text).startswith("/") or set(text) & set(":;#="):
        raise Invalid(f"{text!r} is not an absolute path, or holds one of : ; # =", "list each folder by itself")
    return tidy(text)


LINES = Kind(_line, TEXT.schema, "list")
FOLDERS = Kind(_folder, {"type": "string", "pattern": "^/"}, "list")
