"""Cuts a patch's edit of one file into pieces that can each be merged by itself."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from imagepatch.code.align.outline import Statement, Text
from imagepatch.code.align.sequences import Run, differences
from imagepatch.code.merge.changes import Change, changes_in
from imagepatch.code.merge.package_versions import Upstream
from imagepatch.code.merge.verdicts import Conflict
from imagepatch.code.syntax.text import Edit


@dataclass(eq=False)
class Piece:
    """Runs of changed lines, and the same edit as changes to statements. The other fields say what became of it."""

    runs: list[Run]
    changes: list[Change] = field(default_factory=list)
    edits: list[tuple[str, Edit]] = field(default_factory=list)  # each with its file
    conflict: Conflict | None = None
    is_verbatim: bool = False
    home: Statement | None = None  # its scope in the new version

    @property
    def state(self) -> Literal["merged", "upstream", "conflict"]:
        if self.conflict:
            return "conflict"
        return "merged" if self.edits else "upstream"

    @property
    def lines(self) -> Run:
        first, last = self.runs[0], self.runs[-1]
        return Run(range(first.old.start, last.old.stop), range(first.new.start, last.new.stop))

    @property
    def scope(self) -> Statement | None:
        """The innermost definition of the base that holds all of it, or else the module. None outside of code."""
        scope = self.changes[0].scope if self.changes else None
        while scope and not all(scope in change.scope.and_parents() for change in self.changes):
            scope = scope.scope
        return scope

    @property
    def statements(self) -> list[Statement]:
        """Those that it takes out, and those that it puts in."""
        return [each for change in self.changes for statements in change.old_and_new for each in statements]

    def fail(self, conflict: Conflict) -> None:
        self.conflict, self.edits = conflict, []


def result_of(pieces: Iterable[Piece], upstream: Upstream) -> dict[str, Text]:
    """The files of the new version that these pieces change. Raises Drift if their edits overlap."""
    by_path: dict[str, list[Edit]] = {}
    for piece in pieces:
        for path, edit in piece.edits:
            by_path.setdefault(path, []).append(edit)
    return {path: upstream.text(path).edited(edits) for path, edits in by_path.items()}


def pieces_of(base: Text, ours: Text, *, is_code: bool) -> list[Piece]:
    runs = differences(base.lines, ours.lines)
    changes = list(changes_in(base.top, ours.top)) if is_code and runs else []
    spans = [(_touched(runs, change.lines), change) for change in changes]
    joined = {index for span, _ in spans for index in span[1:]}
    piece_of: list[Piece] = []
    for index, run in enumerate(runs):
        piece_of.append(piece_of[-1] if index in joined else Piece([]))
        piece_of[-1].runs.append(run)
    for span, change in spans:
        piece_of[span.start].changes.append(change)
    return [piece for piece in dict.fromkeys(piece_of) if piece.changes or not is_code]


def _touched(runs: list[Run], lines: Run) -> range:
    """The runs that a change lies in. Where lines repeat, the two may have been lined up differently."""
    distances = [min(_distance(run.old, lines.old), _distance(run.new, lines.new)) for run in runs]
    least = min(distances)
    nearest = [index for index, distance in enumerate(distances) if distance == least]
    return range(nearest[0], nearest[-1] + 1)


def _distance(lines: range, other: range) -> float:
    """0 if they overlap, and else at least 1. A place between two lines is as near as the next line."""
    if lines and other and other.start < lines.stop and lines.start < other.stop:
        return 0
    return 1 + max(other.start - lines.stop, lines.start - other.stop, 0)
