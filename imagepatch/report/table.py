"""Several targets side by side: a row for each patch, a column for each target."""

from collections.abc import Sequence

from imagepatch.core.results import Result
from imagepatch.report.text import goal_lines, patch_lines, printable


def rows(results: Sequence[Result]) -> list[list[str]]:
    """The header first. Every result is of the same spec, so their patches and goals line up."""
    table = [["patch", *(result.target or "state" for result in results)]]
    patches_by_target = [result.patches for result in results]
    for outcomes in zip(*patches_by_target, strict=True):
        table.append([outcomes[0].id, *(patch.word for patch in outcomes)])
    goals_by_target = [result.goals for result in results]
    for number, goals in enumerate(zip(*goals_by_target, strict=True), 1):
        states = ["met" if goal.ok else "unmet" for goal in goals]
        table.append([f"goal {number}", *states])
    return table


def render(results: Sequence[Result]) -> str:
    lines = _aligned(rows(results))
    for result in results:
        if notable := _notable_lines(result):
            lines += ["", f"== {printable(result.target)}", *notable]
    return "\n".join(lines)


def _aligned(table: list[list[str]]) -> list[str]:
    columns = zip(*table, strict=True)
    widths = [max(map(len, column)) for column in columns]
    lines = []
    for row in table:
        cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
        lines.append(printable("  ".join(cells).rstrip()))
    return lines


def _notable_lines(result: Result) -> list[str]:
    lines: list[str] = []
    for patch in (*result.patches, *result.leftovers):
        if patch.severity != "ok" or patch.state == "obsolete":
            lines += patch_lines(patch)
    for goal in result.goals:
        if not goal.ok:
            lines += goal_lines(goal)
    return lines + [f"note: {printable(note)}" for note in result.notes]
