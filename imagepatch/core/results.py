"""What a run found, as data."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from imagepatch.core.trees.blob import Content

State = Literal["applied", "present", "pending", "obsolete", "drifted", "skipped", "reverted"]
Verdict = Literal["proven", "unneeded", "broken", "untested", "skipped"]
Severity = Literal["ok", "warning", "error"]


class Origin(NamedTuple):
    """A line of a spec."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Conflict(NamedTuple):
    """One place where the code is not what a patch expects."""

    file: str
    line: int | None
    expected: str
    found: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: expected {self.expected}; found {self.found}".removeprefix(": ")


@dataclass(frozen=True)
class PatchResult:
    """One patch's outcome. `hint` is general advice, unless `hint_tried` says that it was seen to work."""

    id: str
    state: State
    severity: Severity = "ok"
    files: tuple[str, ...] = ()
    line: int | None = None
    message: str = ""
    expected: str = ""
    found: str = ""
    impact: str = ""
    hint: str = ""
    hint_tried: bool = False
    warnings: tuple[str, ...] = ()
    origin: Origin | None = None
    other_conflicts: tuple[Conflict, ...] = ()  # besides the one in `expected` and `found`
    code: str = ""  # the kind of drift
    accept: str = ""  # the line to add to the patch, if its drift can be accepted
    verdict: Verdict | None = None  # of its test, if tests were run
    output: str = ""  # the end of what a failed test has printed

    @property
    def word(self) -> str:
        """What a report calls it. A patch that has drifted had no test run."""
        return self.verdict if self.verdict and self.state != "drifted" else self.state


@dataclass(frozen=True)
class GoalResult:
    """One entry of `expect`. If it is unmet, `chain` holds the imports that break it."""

    ok: bool
    message: str
    severity: Severity = "ok"
    chain: tuple[str, ...] = ()
    origin: Origin | None = None
    code: str = ""  # if it is unmet
    accept: str = ""


class Change(NamedTuple):
    """One file before and after. None stands for no file.

    A large file, or one of a package that is installed or removed, is a `Blob`, which has only a `digest` to rely on.
    """

    path: str
    before: "Content | None"
    after: "Content | None"
    mode_before: int
    mode_after: int


@dataclass(frozen=True)
class Result:
    """The outcome of a run. `changes` were written if the patches say `applied` or `reverted`."""

    patches: tuple[PatchResult, ...]
    goals: tuple[GoalResult, ...] = ()
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()
    target: str = ""
    leftovers: tuple[PatchResult, ...] = ()  # the spec applied them once, and no longer has them

    @property
    def ok(self) -> bool:
        """False if the command would exit with 1."""
        severities = [patch.severity for patch in (*self.patches, *self.leftovers)]
        severities += [goal.severity for goal in self.goals]
        return "error" not in severities
