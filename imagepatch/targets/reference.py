"""How a user names a target."""

from typing import Literal, NamedTuple

Kind = Literal["folder", "wheel", "pypi", "git", "image"]


class Reference(NamedTuple):
    """`name` is the root folder, the wheel's file, NAME==VERSION, REPO@REF or the image's name."""

    kind: Kind
    name: str
    pythons: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    state: str | None = None  # on this machine for a folder, and inside an image
