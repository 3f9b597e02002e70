"""What every step on the image or the node has in common."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from imagepatch.core.fields import TEXT, Invalid, Kind
from imagepatch.fs.file import File
from imagepatch.fs.tree import Tree
from imagepatch.loader.path import PathRule, tidy
from imagepatch.steps.base import Step


class Image(NamedTuple):
    """What a step may see of the image, and how it asks for changes."""

    tree: Tree
    patch: str
    variables: Mapping[str, str]
    import_roots: Callable[[], list[str]]
    put: Callable[[str, File], None]
    share: Callable[[str, File], None]  # a file that other patches may need too
    run: Callable[[tuple[str, ...]], None]  # a command for after the commit


class ImageStep(Step):
    @property
    def path_rule(self) -> PathRule:
        return PathRule()

    @property
    def variables(self) -> Mapping[str, str]:
        """Those that are the same on every node."""
        return {}

    @property
    def needs_node(self) -> bool:
        return False

    def plan(self, image: Image) -> dict[str, Any] | None:
        """Ask for changes to the image. With `needs_node`, returns the task for the node runtime."""
        return None


def one_line(text: str) -> str:
    if not text.isprintable():
        raise Invalid(f"{text!r} holds a line break or a control character", "write it on one line")
    return text


def _folder(text: str) -> str:
    if not one_line(text).startswith("/") or set(text) & set(":;#="):
        raise Invalid(f"{text!r} is not an absolute path, or holds one of : ; # =", "list each folder by itself")
    return tidy(text)


LINES = Kind(one_line, TEXT.schema, "list")
FOLDERS = Kind(_folder, {"type": "string", "pattern": "^/"}, "list")
