"""What planning learned about one patch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.trees.file import FileChange
from imagepatch.plan.stack import Job
from imagepatch.spec.actions import Action
from imagepatch.spec.model import Patch, PlacedStep
from imagepatch.spec.steps.mends import KeyEdit


class Exemption(NamedTuple):
    """Why a patch is not to be applied."""

    reason: str
    is_obsolete: bool = False


class Advice(NamedTuple):
    """An edit to the spec that was tried, and applies."""

    key: str  # the step's key to look at first
    words: str
    news: str  # what it shows about the code
    edits: tuple[tuple[int, KeyEdit], ...]  # each with the number of its step
    patch: Patch  # as they leave it
    rival: str = ""  # another edit that applies just as well
    is_certain: bool = False  # unlike a guess, which only happens to apply


class Deferred(NamedTuple):
    """A check that a step has left for the end of the run."""

    patch: str
    step: PlacedStep[Any]
    path: str
    check: Callable[[], None]


@dataclass(eq=False, repr=False)
class Outcome:
    patch: Patch
    files: dict[str, str] = field(default_factory=dict)  # those that hold its code, with their import roots
    jobs: list[Job] = field(default_factory=list)  # its steps, each on a file that holds its code
    found_done: list[Job] = field(default_factory=list)  # those of them whose edit the code already showed
    deferred: list[Callable[[], None]] = field(default_factory=list)  # checks of the image, for the end of the run
    changes: dict[str, FileChange] = field(default_factory=dict)  # what it writes, by path
    replaced: set[str] = field(default_factory=set)  # what its steps on packages write or remove
    distributions: list[str] = field(default_factory=list)  # where those packages are, for the report
    exempt_from: set[tuple[str, ...]] = field(default_factory=set)  # the roots of environments that they passed over
    shared: set[str] = field(default_factory=set)  # files that it needs, whoever wrote them
    companions: dict[str, str] = field(default_factory=dict)  # shared files that stay as long as another one does
    actions: list[Action] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)  # what is wrong with the environment, which we can't change
    overridden: Drift | None = None  # a variable has another value, which only matters where it is final
    warnings: list[str] = field(default_factory=list)
    accepted: list[Drift] = field(default_factory=list)  # harm or doubt that the patch lists under `accept`
    notes: list[str] = field(default_factory=list)  # on the target as a whole
    skipped: str | None = None
    is_obsolete: bool = False  # it is skipped by its `obsolete_if`
    is_shipped: bool = False  # it came in a patched wheel
    is_turned_off: bool = False  # it is skipped by the user's choice
    waits_for_image: bool = False  # it is skipped only because the target has no environment to set
    is_for_other_target: bool = False  # it is skipped since it works on an image, or on another project
    passed_over: list[Drift] = field(default_factory=list)  # why the alternatives that it didn't take don't fit
    drift: Drift | None = None
    failed_step: PlacedStep[Any] | None = None
    advice: Advice | None = None

    @property
    def written(self) -> set[str]:
        return {*self.changes, *self.replaced}

    @property
    def is_placed(self) -> bool:
        """Whether the patch is in the planned code."""
        return not self.drift and not self.skipped

    def object_to(self, drift: Drift) -> None:
        """The one rule for harm and doubt: it is drift, unless the patch accepts its code."""
        if drift.code not in self.patch.accept:
            raise drift
        self.accepted.append(drift)

    def as_drifted(self, drift: Drift, step: PlacedStep[Any] | None = None) -> "Outcome":
        """For drift that shows only once the patch has been planned."""
        drift.others += self.passed_over
        return Outcome(self.patch, self.files, drift=drift, failed_step=step)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
