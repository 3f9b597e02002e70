"""What the steps that expect a number of sites have in common."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import COUNT, Count, key
from imagepatch.spec.steps.base import FileStep

_SHOWN_LINES = 8


@dataclass(frozen=True, kw_only=True)
class Counted(FileStep):
    count: Count = key(COUNT, "How many sites there are, patched or not: a number, or `all` for one or more.", 1)

    def shared_out(self, sites: int) -> FileStep | None:
        if sites != self.count:
            return None
        return dataclasses.replace(self, count="all")


def how_many(count: Count, one: str, many: str) -> str:
    """The count in words, followed by `one` or `many` as it needs."""
    if count == "all":
        return f"one or more {many}"
    return f"{count} {one if count == 1 else many}"


def check_count(count: Count, lines: Sequence[int], expected: str, *, note: str = "", narrow: str = "`in`") -> None:
    """`lines` has an entry for each site, done or not."""
    if not lines:
        raise Absent(expected, "none")
    sites = len(lines)
    if count in ("all", sites):
        return
    if isinstance(count, int) and sites > count:
        fix = f"narrow it with {narrow}, or set `count: {sites}`"
    else:
        fix = f"see where the others went; if they are gone, set `count: {sites}`"
    raise Drift(
        expected,
        f"{sites}, on {_listed(lines)}{note}",
        line=min(lines),
        fix=fix,
        key="in" if note else "count",  # code that was never ours must not be counted in
        sites=sites,
        code="wrong-count",
    )


def _listed(lines: Sequence[int]) -> str:
    shown = [str(line) for line in sorted(lines)[:_SHOWN_LINES]]
    if len(lines) > _SHOWN_LINES:
        shown.append("...")
    noun = "line" if len(lines) == 1 else "lines"
    return f"{noun} {', '.join(shown)}"
