"""What the stage `locate` gives."""

from dataclasses import dataclass

from imagepatch.plan.locate.locator import Locator
from imagepatch.plan.select.selection import Selection


@dataclass(frozen=True, kw_only=True)
class Located:
    selection: Selection
    locators: tuple[Locator, ...]  # one for each Python environment to patch; none if no patch needs Python
    other_locators: tuple[Locator, ...]  # for the environments that the run was not asked to patch
    foreign: frozenset[str]  # the ids of patches for another project than this wheel or repository
