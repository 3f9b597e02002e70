"""Patches and goals as one flat list, which is what the formats for CI need."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from imagepatch.core.results import Origin, Result
from imagepatch.report.text import details, place, printable


class Entry(NamedTuple):
    target: str
    name: str
    state: str
    level: str  # error, warning, note, or empty if there is nothing to say
    lines: list[tuple[str, str]]
    origin: Origin | None  # relative to the working directory; None for a spec outside it, such as a pack

    @property
    def title(self) -> str:
        return f"{self.name}: {self.state}" + f" on {self.target}" * bool(self.target)

    @property
    def text(self) -> str:
        return "\n".join(f"{label}: {text}" for label, text in self.lines) or self.state


def _clean(text: str) -> str:
    """No format can carry control characters, or a file name that is not Unicode."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", "?", printable(text))


def _local(origin: Origin | None) -> Origin | None:
    relative = os.path.relpath(origin.file) if origin else ".."
    return (
        None
        if not origin or relative.startswith("..") or "site-packages/" in relative
        else Origin(relative, origin.line)
    )


def entries(results: Sequence[Result]) -> Iterator[Entry]:
    for result in results:
        target = _clean(result.target)
        for patch in result.patches:
            level = patch.severity if patch.severity != "ok" else "note" * (patch.state == "obsolete")
            lines = [("in", place(patch))] * bool(patch.files) + (
                [*details(patch)] or [("note", patch.message)] * bool(patch.message)
            )
            yield Entry(target, patch.id, patch.state, level, [(k, _clean(v)) for k, v in lines], _local(patch.origin))
        for number, goal in enumerate(result.goals, 1):
            lines = [("found", _clean(goal.message)), *(("through", _clean(link)) for link in goal.chain)]
            yield Entry(
                target,
                f"goal {number}",
                "met" if goal.ok else "unmet",
                "" if goal.ok else goal.severity,
                lines,
                _local(goal.origin),
            )
