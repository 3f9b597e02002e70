"""What the stage `select` gives."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple

from imagepatch.core.trees.overlay import Overlay
from imagepatch.plan.outcome import Outcome
from imagepatch.plan.policy import Policy
from imagepatch.plan.request import Leftover, Setbacks
from imagepatch.plan.select.lineage import Lineage
from imagepatch.spec.model import Goal, Patch
from imagepatch.targets.record.ledger import Ledger
from imagepatch.targets.view import View


class Start(NamedTuple):
    """The files and their histories, without the earlier versions of the run's patches."""

    overlay: Overlay
    ledger: Ledger
    taken_out: Mapping[str, Set[str]]  # for a patch's id, the files that it was lifted from
    edited: Set[tuple[str, str]]  # those ids and files where it did something else before


@dataclass(frozen=True, kw_only=True)
class Selection:
    view: View
    policy: Policy
    ids: tuple[str, ...]  # of all the spec's patches, in order
    patches: tuple[Patch, ...]  # those to put in place
    left_out: Mapping[str, Outcome]  # the others, by id: turned off by the user, or drifted in an earlier pass
    goals: tuple[Goal, ...]
    leftovers: tuple[Leftover, ...]  # patches that the spec no longer has
    pruned: tuple[Leftover, ...]  # what `start` is without, for good
    start: Start
    lineage: Lineage
    setbacks: Setbacks
