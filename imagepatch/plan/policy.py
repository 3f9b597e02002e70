"""How strictly a run judges what it finds."""

from typing import NamedTuple

from imagepatch.core.results import Severity


class Policy(NamedTuple):
    after_overlay: bool = False
    strict: bool = False
    must_be_in_place: bool = False
    prune: bool = False

    @property
    def warning(self) -> Severity:
        return "error" if self.strict else "warning"

    def of_drift(self, on_drift: str | None) -> Severity:
        """`on_drift` is what the patch itself says, if anything."""
        warns = self.after_overlay if on_drift is None else on_drift == "warn"
        return self.warning if warns else "error"
