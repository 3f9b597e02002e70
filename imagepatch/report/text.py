"""The report for a terminal."""

import os
import re
from collections import Counter
from collections.abc import Iterator

import click

from imagepatch.core.results import GoalResult, PatchResult, Result

COLOURS = {"error": "red", "warning": "yellow"}
_STATE_COLOURS = {
    "proven": "green",
    "applied": "green",
    "present": "green",
    "reverted": "green",
    "pending": "cyan",
    "obsolete": "magenta",
}
_CONTROL_CHARACTER = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"  # but for tab and newline
_MOST_FILES = 3  # that are listed by name


def printable(text: str) -> str:
    """Text from specs and targets must not steer the terminal."""
    return re.sub(_CONTROL_CHARACTER, lambda control: repr(control.group()).strip("'"), text)


def short_path(text: str) -> str:
    """Paths under the working directory are shown from there."""
    here = os.getcwd().rstrip("/")
    return text.removeprefix(here + "/") if here else text


def detail(label: str, text: str) -> str:
    """An indented line with a label. Further lines of the text stand under its first."""
    indent = " " * 12
    return f"  {label:<9} " + printable(text).replace("\n", "\n" + indent)


def place(patch: PatchResult) -> str:
    """The patch's files, and its line if it has one."""
    if not patch.files:
        return ""
    if len(patch.files) > _MOST_FILES:
        files = f"{short_path(patch.files[0])} (and {len(patch.files) - 1} more)"
    else:
        files = ", ".join(short_path(file) for file in patch.files)
    return f"{files}:{patch.line}" if patch.line else files


def details(patch: PatchResult) -> Iterator[tuple[str, str]]:
    """What there is to say about a patch, as labels with texts."""
    if patch.code:
        yield "code", patch.code
    if patch.expected:
        yield "expected", patch.expected
        yield "found", patch.found
        for conflict in patch.other_conflicts:
            yield "also", short_path(str(conflict))
    elif patch.message and patch.word != "skipped":
        yield "note", patch.message
    if patch.output:
        yield "output", patch.output
    if patch.impact:
        yield "impact", patch.impact
    if patch.hint:
        label = "fix" if patch.hint_tried else "hint"
        if patch.origin and patch.state in ("drifted", "obsolete"):
            yield label, f"{patch.hint} ({short_path(str(patch.origin))})"
        else:
            yield label, patch.hint
    if patch.accept:
        yield "or", f"if you have looked, and this is right, add to the patch: {patch.accept}"
    for warning in patch.warnings:
        yield "warning", warning


def state_column(state: str, colour: str | None) -> str:
    return click.style(f"{state:<8}", fg=colour, bold=True)


def patch_lines(patch: PatchResult) -> Iterator[str]:
    state = state_column(patch.word, COLOURS.get(patch.severity) or _STATE_COLOURS.get(patch.word))
    about = patch.message if patch.word == "skipped" else place(patch)
    heading = f"{state} {patch.id}  {printable(about)}".rstrip()
    if patch.state == "drifted" and patch.severity == "warning":
        heading += "  (warning)"
    yield heading
    for label, text in details(patch):
        yield detail(label, text)


def goal_lines(goal: GoalResult) -> Iterator[str]:
    state = state_column("met" if goal.ok else "unmet", COLOURS.get(goal.severity, "green"))
    heading = f"{state} {printable(goal.message)}"
    if goal.severity == "warning":
        heading += "  (warning)"
    yield heading
    for link in goal.chain:
        yield f"  {printable(short_path(link))}"
    for label, text in goal_details(goal):
        yield detail(label, text)


def goal_details(goal: GoalResult) -> Iterator[tuple[str, str]]:
    if goal.code:
        yield "code", goal.code
    if goal.accept:
        yield "or", f"if you have looked, and this is right, add to the goal: {goal.accept}"


def summary(result: Result) -> str:
    states: Counter[str] = Counter(patch.word for patch in result.patches)
    states.update("reverted" if patch.state == "reverted" else "left over" for patch in result.leftovers)
    parts = [f"{count} {state}" for state, count in states.items()]
    unmet = [goal for goal in result.goals if not goal.ok]
    if len(unmet) == 1:
        parts.append("1 goal unmet")
    elif unmet:
        parts.append(f"{len(unmet)} goals unmet")
    return ", ".join(parts) or "no patches"


def render(result: Result, *, tried_to_write: bool = False) -> str:
    lines: list[str] = []
    for patch in (*result.patches, *result.leftovers):
        lines += patch_lines(patch)
    for goal in result.goals:
        lines += goal_lines(goal)
    lines += [f"note: {printable(note)}" for note in result.notes]
    if tried_to_write and not result.ok:
        lines.append(f"{summary(result)}; nothing was written")
    else:
        lines.append(summary(result))
    return "\n".join(lines)
