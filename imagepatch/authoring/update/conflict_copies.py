"""The copies that a person gets, to settle a conflict in."""

import posixpath
from collections.abc import Mapping

from imagepatch.authoring.update.patch_conflict import ConflictCopy
from imagepatch.code.merge.conflict_regions import likely_homes
from imagepatch.code.merge.markers import for_review, with_conflicts
from imagepatch.code.merge.three_way import Merge
from imagepatch.core.trees.file import read_file
from imagepatch.core.trees.overlay import Overlay


def copies_of(overlay: Overlay, root: str, generated: Mapping[str, bytes]) -> list[ConflictCopy]:
    return [
        ConflictCopy(root, path, read_file(overlay, posixpath.join(root, path)).data, data)
        for path, data in generated.items()
    ]


def plain_copy(overlay: Overlay, root: str, path: str) -> ConflictCopy:
    """It has no markers."""
    data = read_file(overlay, posixpath.join(root, path)).data
    return ConflictCopy(root, path, data, data or b"")


def copies_for(overlay: Overlay, root: str, merge: Merge, *, review: str = "") -> list[ConflictCopy]:
    """Of the files that the merge changes, and of those that its lost code may have gone to.

    `review` is the reason to put markers around a merge that has no conflict of its own.
    """
    generated = with_conflicts(merge)
    if not merge.conflicts:
        generated = {path: for_review(merge.upstream.text(path).data, data, review) for path, data in generated.items()}
    homes = {path for piece in merge.conflicts for path in likely_homes(merge, piece)} - generated.keys()
    return [*copies_of(overlay, root, generated), *(plain_copy(overlay, root, path) for path in sorted(homes))]
