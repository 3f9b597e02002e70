"""What a build is asked for, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from imagepatch.core.results import Result
from imagepatch.delivery.overlay import Overlay
from imagepatch.spec.model import Spec
from imagepatch.targets.reference import Access, Reference


@dataclass(frozen=True, kw_only=True)
class Order:
    spec: Spec
    base: str
    tag: str
    overlays: Sequence[Overlay] = ()  # as `read_overlay` gives them
    pythons: Sequence[str] = ()
    mounts: bool | None = None  # None: if the engine can
    strict: bool = False
    prune: bool = False
    access: Access = field(default_factory=Access)

    def reference(self, image: str) -> Reference:
        return Reference("image", image, pythons=tuple(self.pythons), access=self.access)


class Built(NamedTuple):
    """`results` has what `verify` says of each platform, or what the `apply` that stopped the build said."""

    results: list[Result]
    was_stopped: bool = False
    digest: str = ""  # by which it can be pulled, if it was written without an engine

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self.results)

    def with_notes(self, notes: Sequence[str]) -> "Built":
        return self._replace(results=[replace(result, notes=(*result.notes, *notes)) for result in self.results])
