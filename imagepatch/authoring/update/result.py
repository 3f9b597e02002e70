"""What an update did, as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from imagepatch.core.results import Change, GoalResult, Origin

Certainty = Literal["high", "medium"]
Kind = Literal["carried", "fixed", "resolved", "dropped", "conflict", "note"]
State = Literal["unchanged", "updated", "dropped", "conflict", "skipped"]


class Finding(NamedTuple):
    """`file` and `line` are in the new version. `copy` is the file in which to resolve a conflict."""

    kind: Kind
    message: str
    file: str = ""
    line: int | None = None
    certainty: Certainty | None = None
    copy: str = ""


class PatchUpdate(NamedTuple):
    id: str
    state: State
    findings: tuple[Finding, ...]
    origin: Origin


@dataclass(frozen=True, kw_only=True)
class Update:
    """`changes` are to the spec's own files."""

    old: str
    new: str
    patches: tuple[PatchUpdate, ...]
    goals: tuple[GoalResult, ...]
    changes: tuple[Change, ...]
    notes: tuple[str, ...] = ()
    blocks: Mapping[str, int]  # in each copy that needs an edit

    @property
    def conflicts(self) -> list[Finding]:
        return [finding for patch in self.patches for finding in patch.findings if finding.kind == "conflict"]

    @property
    def ok(self) -> bool:
        return not self.conflicts and all(goal.severity != "error" for goal in self.goals)
