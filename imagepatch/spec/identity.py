"""Which spec a recorded patch came from. Ids are unique only within a run, and spec files move."""

import os
from collections.abc import Collection
from typing import Literal

from imagepatch.fs.folder import Folder
from imagepatch.record.model import PACK
from imagepatch.spec.packs import pack_name

Kinship = Literal["same", "perhaps", "other"]


def spec_name(path: str) -> str:
    """How the record names a spec file."""
    pack = pack_name(path)
    return PACK + pack if pack else os.path.realpath(path)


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
