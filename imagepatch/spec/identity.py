"""Which spec a recorded patch came from. Ids are unique only within a run, and spec files move."""

import os
from collections.abc import Collection
from typing import Literal

from imagepatch.fs.folder import Folder
from imagepatch.fs.tree import is_inside
from imagepatch.record.model import PACK
from imagepatch.spec.packs import pack_name

Kinship = Literal["same", "perhaps", "other"]

# Where an image holds the tool and the spec while it is built.
MOUNTED_AT = "/media"  # a mount on a folder that every image has leaves no trace in the layer
COPIED_TO = "/tmp/imagepatch"


def spec_name(path: str) -> str:
    """How the record names a spec file."""
    pack = pack_name(path)
    if pack:
        return PACK + pack
    real = os.path.realpath(path)
    if is_inside(real, f"{COPIED_TO}/spec"):  # a record is the same whichever builder wrote it
        return MOUNTED_AT + real.removeprefix(COPIED_TO)
    return real


def kinship(recorded: str, patch_id: str, specs: Collection[str]) -> Kinship:
    """Whether the spec that applied a patch is one of `specs`, or was before it moved."""
    if recorded in specs:
        return "same"
    if recorded.startswith(PACK):
        return "perhaps"  # a pack is often copied, and then edited
    has_same_name = any(os.path.basename(spec) == os.path.basename(recorded) for spec in specs)
    still_has_it = patch_id in Folder().text(recorded)
    if has_same_name:
        return "perhaps" if still_has_it else "same"
    return "other" if still_has_it else "perhaps"
