"""The built-in packs."""

import os

from imagepatch.core.resources import shipped


def pack_paths() -> dict[str, str]:
    """Each pack's file, by the pack's name."""
    folder = shipped("patches")
    names = sorted(name.removesuffix(".yaml") for name in os.listdir(folder) if name.endswith(".yaml"))
    return {name: os.path.join(folder, f"{name}.yaml") for name in names}


def pack_name(path: str) -> str | None:
    """The name of the pack that this file is, if it is one."""
    folder, name = os.path.split(path)
    return name.removesuffix(".yaml") if folder == shipped("patches") else None
