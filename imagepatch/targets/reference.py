"""How a user names a target."""

from typing import Literal, NamedTuple

from imagepatch.core.progress import SILENT, Progress
from imagepatch.spec.image_config import ImageConfig

Kind = Literal["folder", "wheel", "pypi", "git", "image"]


class Access(NamedTuple):
    """How an image is read or written without an engine."""

    platforms: tuple[str, ...] = ()
    insecure: bool = False
    progress: Progress = SILENT


class Reference(NamedTuple):
    """`name` is the root folder, the wheel's file, NAME==VERSION, REPO@REF or the image's name."""

    kind: Kind
    name: str
    pythons: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    state: str | None = None  # on this machine for a folder, and inside an image
    access: Access = Access()
    building: ImageConfig | None = None  # how the image will start, if the folder is its root during a build
