"""The built-in packs."""

import os

from imagepatch.core.resources import shipped


def pack_paths() -> dict[str, str]:
    folder = shipped("patches")
    names = sorted(name.removesuffix(".yaml") for name in os.listdir(folder) if name.endswith(".yaml"))
    return {name: os.path.join(folder, f"{name}.yaml") for name in names}
