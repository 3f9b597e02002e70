"""Several targets side by side: a row for each patch, a column for each target."""

from collections.abc import Sequence

from imagepatch.core.results import Result
from imagepatch.report.text import goal_lines, patch_lines, printable


def rows(results: Sequence[Result]) -> list[list[str]]:
    table = [["patch", *(result.target or "state" for result in results)]]
    table += [
        [patches[0].id, *(p.state for p in patches)] for patches in zip(*(r.patches for r in results), strict=True)
    ]
    for number, goals in enumerate(zip(*(result.goals for result in results), strict=True), 1):
        table.append([f"goal {number}", *("met" if goal.ok else "unmet" for goal in goals)])
    return table


def render(results: Sequence[Result]) -> str:
    table = rows(results)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [printable("  ".join(map(str.ljust, row, widths)).rstrip()) for row in table]
    for result in results:
        notable = [
            line for p in result.patches if p.severity != "ok" or p.state == "obsolete" for line in patch_lines(p)
        ]
        notable += [line for goal in result.goals if not goal.ok for line in goal_lines(goal)]
        lines += ["", f"== {printable(result.target)}", *notable] if notable else []
    return "\n".join(lines)
