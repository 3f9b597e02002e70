"""The copies that a person gets, to settle a conflict in."""

import posixpath
from collections.abc import Mapping

from imagepatch.authoring.update.held_back import Copy
from imagepatch.code.merge.conflict_regions import likely_homes
from imagepatch.code.merge.markers import for_review, with_conflicts
from imagepatch.code.merge.three_way import Merge
from imagepatch.core.trees.file import read_file
from imagepatch.core.trees.overlay import Overlay


def copies_of(overlay: Overlay, root: str, offered: Mapping[str, bytes]) -> list[Copy]:
    return [
        Copy(root, path, read_file(overlay, posixpath.join(root, path)).data, data) for path, data in offered.items()
    ]


def plain_copy(overlay: Overlay, root: str, path: str) -> Copy:
    """It has no markers."""
    data = read_file(overlay, posixpath.join(root, path)).data
    return Copy(root, path, data, data or b"")


def copies_for(overlay: Overlay, root: str, merge: Merge, *, review: str = "") -> list[Copy]:
    """Of the files that the merge changes, and of those that its lost code may have gone to.

    `review` is the reason to put markers around a merge that has no conflict of its own.
    """
    offered = with_conflicts(merge)
    if not merge.conflicts:
        offered = {path: for_review(merge.upstream.text(path).data, data, review) for path, data in offered.items()}
    homes = {path for piece in merge.conflicts for path in likely_homes(merge, piece)} - offered.keys()
    return [*copies_of(overlay, root, offered), *(plain_copy(overlay, root, path) for path in sorted(homes))]
