"""What planning learned about one patch."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from imagepatch.core.drift import Drift
from imagepatch.spec.model import Patch

if TYPE_CHECKING:
    from imagepatch.planning.advice import Mend


@dataclass(eq=False, repr=False)
class Outcome:
    patch: Patch
    files: dict[str, str] = field(default_factory=dict)  # those that hold its code, with their import roots
    written: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)  # files that it needs, whoever wrote them
    commands: list[tuple[str, ...]] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)  # what is wrong with the environment, which we can't change
    warnings: list[str] = field(default_factory=list)
    skipped: str | None = None
    drift: Drift | None = None
    mend: "Mend | None" = None
    failed_step: int | None = None

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
