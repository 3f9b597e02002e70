"""What the first stage is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from imagepatch.core.drift import Drift
from imagepatch.core.record import Stage
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.policy import Policy
from imagepatch.spec.model import Spec
from imagepatch.targets.view import View


class Leftover(NamedTuple):
    """A recorded patch that should no longer be in its files."""

    id: str
    stages: frozenset[Stage]
    paths: tuple[str, ...]
    obstacle: Drift | None = None  # why it can't be taken out


@dataclass(frozen=True, kw_only=True)
class Setbacks:
    """What earlier passes through the stages have found out. The first pass has none."""

    left_out: Mapping[str, Outcome] = field(default_factory=dict)  # by id; these have drifted, and stay as they are
    # Stages that were perhaps another spec's, and have turned out to be earlier versions: by id and spec.
    adopted: frozenset[tuple[str, str]] = frozenset()
    obstacles: Mapping[str, Drift] = field(default_factory=dict)  # by the id of a leftover that has to stay
    # Patches of which an overlay has undone a part, and that no longer apply. Their other parts come out too.
    half_lost: Mapping[Outcome, Leftover] = field(default_factory=dict)

    def with_left_out(self, outcome: Outcome) -> "Setbacks":
        return replace(self, left_out={**self.left_out, outcome.patch.id: outcome})

    def with_adopted(self, stage: Stage) -> "Setbacks":
        return replace(self, adopted=self.adopted | {(stage.author.patch, stage.spec)})

    def with_obstacles(self, obstacles: Mapping[str, Drift]) -> "Setbacks":
        return replace(self, obstacles={**self.obstacles, **obstacles})._for_other_files()

    def with_half_lost(self, half_lost: Mapping[Outcome, Leftover]) -> "Setbacks":
        return replace(self, half_lost=half_lost)._for_other_files()

    def _for_other_files(self) -> "Setbacks":
        """The next pass starts from other content, so each patch gets a new chance."""
        return replace(self, left_out={outcome.patch.id: outcome for outcome in self.half_lost}, adopted=frozenset())


@dataclass(frozen=True, kw_only=True)
class Request:
    spec: Spec
    view: View
    policy: Policy
    setbacks: Setbacks = Setbacks()
