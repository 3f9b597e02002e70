"""What becomes of one change."""

from typing import NamedTuple

from imagepatch.code.syntax.text import Edit


class MergedChange(NamedTuple):
    """Without edits, upstream has the change already."""

    path: str
    edits: list[Edit]
    is_verbatim: bool = False  # upstream has left its lines as they were


class Conflict(Exception):
    """The change can't be merged. Its kind matters to a step, which may have a rule of its own for the case."""


class Lost(Conflict):
    """Nothing shows where the change belongs now."""


class Overlap(Conflict):
    """Its place is known, and upstream has changed the same code."""


class Clash(Conflict):
    """Both sides' changes would fit, and together they may mean something that neither meant."""
