"""Which spec a recorded patch came from. Ids are unique only within a run, and spec files move."""

import os
import re
from collections.abc import Collection
from typing import Literal

from imagepatch.core.record import PACK
from imagepatch.core.trees.folder import Folder
from imagepatch.core.trees.tree import is_inside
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
    still_has_it = _mentions(recorded, patch_id)
    if has_same_name:
        return "perhaps" if still_has_it else "same"
    return "other" if still_has_it else "perhaps"


def is_surely_among(recorded: str, specs: Collection[str], *, shares_a_patch: bool) -> bool:
    """Whether a recorded name is that of one of `specs`, on evidence that is good enough to take its patches out.

    Every build mounts its spec at one place, and most specs have the same file name. So neither proves it alone.
    """
    if recorded in specs:
        return shares_a_patch or not is_inside(recorded, f"{MOUNTED_AT}/spec")
    if recorded.startswith(PACK) or os.path.exists(recorded):
        return False
    return shares_a_patch and any(os.path.basename(spec) == os.path.basename(recorded) for spec in specs)


def has_let_go(recorded: str, patch_id: str) -> bool:
    """Whether the spec that applied a patch is still there, without it."""
    if is_inside(recorded, f"{MOUNTED_AT}/spec") or not os.path.isfile(recorded):
        return False
    return not _mentions(recorded, patch_id)


def _mentions(spec: str, patch_id: str) -> bool:
    return bool(re.search(rf"(?<![\w./-]){re.escape(patch_id)}(?![\w./-])", Folder().text(spec)))
