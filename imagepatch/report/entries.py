"""Patches and goals as one flat list, which is what the formats for CI need."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.core.results import GoalResult, Origin, PatchResult, Result
from imagepatch.report.repository import Repository
from imagepatch.report.text import details, goal_details, place, printable
from imagepatch.spec.packs import pack_name


class Entry(NamedTuple):
    target: str
    name: str
    state: str
    code: str  # of the drift, if there is any
    level: str  # error, warning, note, or empty if there is nothing to say
    lines: list[tuple[str, str]]  # each a label and a text
    origin: Origin | None  # None for a leftover

    @property
    def title(self) -> str:
        where = f" on {self.target}" if self.target else ""
        return f"{self.name}: {self.state}{where}"

    @property
    def text(self) -> str:
        return "\n".join(f"{label}: {text}" for label, text in self.lines) or self.state


def entries(results: Sequence[Result]) -> Iterator[Entry]:
    for result in results:
        target = clean(result.target)
        for patch in (*result.patches, *result.leftovers):
            yield _patch_entry(patch, target)
        for number, goal in enumerate(result.goals, 1):
            yield _goal_entry(goal, number, target)


def text_with_source(entry: Entry, repository: Repository) -> str:
    """If the entry can't be shown on its own line of a spec, its text says where that line is."""
    if entry.origin is None or repository.place(entry.origin):
        return entry.text
    pack = pack_name(entry.origin.file)
    source = f"the pack {pack}" if pack else clean(str(entry.origin))
    return f"{entry.text}\nspec: {source}"


def _patch_entry(patch: PatchResult, target: str) -> Entry:
    lines = list(details(patch))
    if not lines and patch.message:
        lines.append(("note", patch.message))
    if patch.files:
        lines.insert(0, ("in", place(patch)))
    return Entry(
        target=target,
        name=patch.id,
        state=patch.word,
        code=patch.code,
        level=_level(patch),
        lines=[(label, clean(text)) for label, text in lines],
        origin=patch.origin,
    )


def _level(patch: PatchResult) -> str:
    if patch.severity != "ok":
        return patch.severity
    return "note" if patch.state == "obsolete" else ""


def _goal_entry(goal: GoalResult, number: int, target: str) -> Entry:
    lines = [("found", clean(goal.message))]
    lines += [("through", clean(link)) for link in goal.chain]
    lines += goal_details(goal)
    return Entry(
        target=target,
        name=f"goal {number}",
        state="met" if goal.ok else "unmet",
        code=goal.code,
        level="" if goal.ok else goal.severity,
        lines=lines,
        origin=goal.origin,
    )


def clean(text: str) -> str:
    """No format can carry control characters, or a file name that is not Unicode."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "?", printable(text))
