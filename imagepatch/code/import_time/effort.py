"""Bounds the work of following calls. It counts steps and not time, so that every machine gives the same verdict."""

from imagepatch.core.drift import Drift

# The unit is the cost of parsing one byte.
_BUDGET = 16_000_000
_MOST_HELD = 5_000_000  # bytes of source whose syntax trees are needed at once; those take thirty times as much
EXPRESSION = 130
STATEMENT = 40
STAR = 10  # a look at one star import


class Effort:
    def __init__(self) -> None:
        self._spent = 0

    def spend(self, cost: int) -> None:
        self._spent += cost

    def hold(self, size: int) -> None:
        """Memory is bounded too."""
        if size > _MOST_HELD:
            self.spend(_BUDGET)

    @property
    def is_used_up(self) -> bool:
        return self._spent > _BUDGET

    @property
    def is_scarce(self) -> bool:
        """The rest is for work that can change a verdict."""
        return self._spent > _BUDGET // 3


class UnlimitedEffort(Effort):
    def spend(self, cost: int) -> None:
        pass


def too_much_to_follow(module: str, where: str) -> Drift:
    """A limit on effort is doubt, and never a pass."""
    return Drift(
        f"no import of {module} at import time",
        f"more calls than can be followed, at {where}",
        fix=f"give the patch a `test` that imports the package and looks for {module} in sys.modules",
        code="unchecked",
    )
