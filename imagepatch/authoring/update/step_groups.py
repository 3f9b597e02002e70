"""A patch's steps, cut into the groups that are rebased, dropped or left in conflict together."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.code.diffs.hunk import Hunk
from imagepatch.plan.edit.file_steps import Placed
from imagepatch.spec.fingerprint import fingerprint
from imagepatch.spec.location import Location
from imagepatch.spec.model import Patch
from imagepatch.spec.steps.files.file_diff import FileDiff


class DiffEntry(NamedTuple):
    """What a diff does to one file. A rename is two steps, and `part` is the one on the new name."""

    patch: str
    steps: list[Placed]
    part: FileDiff

    @property
    def number(self) -> int:
        return self.steps[0].number

    @property
    def edits_lines(self) -> bool:
        """Unlike one that only makes, removes or renames a file."""
        return bool(self.part.hunks) and self.part.kind in ("diff: edit", "diff: arrive")

    @property
    def origin(self) -> str:
        """The file that it starts from."""
        return getattr(self.part, "origin", self.part.path)

    def key(self, hunk: Hunk | None = None) -> str:
        """It stays the same while the rest of the diff is rewritten."""
        content = (hunk.old_start, hunk.lines) if hunk else self.part.kind
        return hashlib.sha256(ascii((self.patch, self.part.path, content)).encode()).hexdigest()[:16]

    @property
    def keys(self) -> list[str]:
        return [self.key(hunk) for hunk in self.part.hunks] if self.edits_lines else [self.key()]


def step_key(patch: Patch, placed: Placed) -> str:
    return f"{patch.id} {fingerprint([(placed.kind, placed.step, Location())])}"


def sections_of(patch: Patch) -> Iterator[list[Placed]]:
    """The steps of each `one_of`, and each run of other steps."""
    for _, section in itertools.groupby(
        patch.file_steps, lambda placed: placed.is_in_alternative and placed.address[:1]
    ):
        yield list(section)


def groups_of(steps: Sequence[Placed]) -> Iterator[list[Placed]]:
    """Each diff's parts, and each run of other steps between the diffs."""
    for _, group in itertools.groupby(steps, lambda placed: placed.entry if is_diff(placed) else 0):
        yield list(group)


def is_diff(placed: Placed) -> bool:
    return isinstance(placed.step, FileDiff)


def entries_of(patch: Patch, parts: list[Placed]) -> list[DiffEntry]:
    entries: list[DiffEntry] = []
    for placed in parts:
        assert isinstance(placed.step, FileDiff)
        if entries and (entries[-1].part.source, entries[-1].part.line) == (placed.step.source, placed.step.line):
            entries[-1].steps.append(placed)
        else:
            entries.append(DiffEntry(patch.id, [placed], placed.step))
    return entries
