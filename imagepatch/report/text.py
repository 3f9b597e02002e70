"""The report for a terminal."""

import os
import re
from collections import Counter
from collections.abc import Iterator

import click

from imagepatch.core.results import GoalResult, PatchResult, Result

COLOURS = {"error": "red", "warning": "yellow"}
_STATE_COLOURS = {"applied": "green", "present": "green", "reverted": "green", "pending": "cyan", "obsolete": "magenta"}


def printable(text: str) -> str:
    """Text from specs and targets must not steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: repr(control.group())[1:-1], text)


def short_path(text: str) -> str:
    """Paths under the working directory are shown from there."""
    here = os.getcwd().rstrip("/")
    return text.removeprefix(here + "/") if here else text


def detail(label: str, text: str) -> str:
    return f"  {label:<9} " + printable(text).replace("\n", "\n" + " " * 12)


def place(patch: PatchResult) -> str:
    if not patch.files:
        return ""
    more = f" (and {len(patch.files) - 1} more)" if len(patch.files) > 3 else ""
    listed = ", ".join(map(short_path, patch.files[:1] if more else patch.files))
    return listed + more + (f":{patch.line}" if patch.line else "")


def details(patch: PatchResult) -> Iterator[tuple[str, str]]:
    if patch.expected:
        yield from (("expected", patch.expected), ("found", patch.found))
    elif patch.message and patch.state != "skipped":
        yield "note", patch.message
    if patch.impact:
        yield "impact", patch.impact
    if patch.hint:
        where = f" ({short_path(str(patch.origin))})" if patch.origin and patch.state in ("drifted", "obsolete") else ""
        yield "fix" if patch.hint_tried else "hint", patch.hint + where
    yield from (("warning", warning) for warning in patch.warnings)


def patch_lines(patch: PatchResult) -> Iterator[str]:
    state = click.style(
        f"{patch.state:<8}", fg=COLOURS.get(patch.severity) or _STATE_COLOURS.get(patch.state), bold=True
    )
    about = patch.message if patch.state == "skipped" else place(patch)
    warns = "  (warning)" if patch.state == "drifted" and patch.severity == "warning" else ""
    yield f"{state} {patch.id}  {printable(about)}".rstrip() + warns
    yield from (detail(label, text) for label, text in details(patch))


def goal_lines(goal: GoalResult) -> Iterator[str]:
    state = click.style(f"{'met' if goal.ok else 'unmet':<8}", fg=COLOURS.get(goal.severity, "green"), bold=True)
    yield f"{state} {printable(goal.message)}" + "  (warning)" * (goal.severity == "warning")
    yield from (f"  {printable(short_path(link))}" for link in goal.chain)


def summary(result: Result) -> str:
    counts = [f"{count} {state}" for state, count in Counter(patch.state for patch in result.patches).items()]
    unmet = sum(not goal.ok for goal in result.goals)
    counts += [f"{unmet} goal{'s' * (unmet > 1)} unmet"] * bool(unmet)
    return ", ".join(counts) or "no patches"


def render(result: Result, *, tried_to_write: bool = False) -> str:
    lines = [line for patch in result.patches for line in patch_lines(patch)]
    lines += [line for goal in result.goals for line in goal_lines(goal)]
    lines += [f"note: {printable(note)}" for note in result.notes]
    return "\n".join([*lines, summary(result) + "; nothing was written" * (tried_to_write and not result.ok)])
