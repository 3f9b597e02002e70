"""What the steps that expect a number of sites have in common."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from imagepatch.core.drift import Absent, Drift
from imagepatch.core.fields import COUNT, Count, key
from imagepatch.steps.base import FileStep


@dataclass(frozen=True, kw_only=True)
class Counted(FileStep):
    count: Count = key(COUNT, "How many sites there are, patched or not: a number, or `all` for one or more.", 1)

    def shared_out(self, sites: int) -> FileStep | None:
        if sites != self.count:
            return None
        return dataclasses.replace(self, count="all")


def how_many(count: Count, one: str, many: str) -> str:
    return f"one or more {many}" if count == "all" else f"{count} {one if count == 1 else many}"


def check_count(count: Count, lines: Sequence[int], expected: str, *, note: str = "", narrow: str = "`in`") -> None:
    """`lines` has an entry for each site, done or not."""
    if not lines:
        raise Absent(expected, "none")
    if count not in ("all", len(lines)):
        shown = ", ".join(map(str, sorted(lines)[:8])) + ", ..." * (len(lines) > 8)
        too_many = isinstance(count, int) and len(lines) > count
        raise Drift(
            expected,
            f"{len(lines)}, on line{'s' * (len(lines) > 1)} {shown}{note}",
            line=min(lines),
            fix=f"narrow it with {narrow}, or set `count: {len(lines)}`"
            if too_many
            else f"see where the others went; if they are gone, set `count: {len(lines)}`",
            key="in" if note else "count",  # code that was never ours must not be counted in
            sites=len(lines),
        )
