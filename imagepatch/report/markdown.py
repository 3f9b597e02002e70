"""For a job summary, or a comment on a pull request."""

import re
from collections.abc import Sequence

from imagepatch.core.results import Result
from imagepatch.report.entries import entries
from imagepatch.report.table import rows


def _escaped(text: str) -> str:
    plain = re.sub(r"([\\`*_\[\]|~#!$@:])", r"\\\1", " ".join(text.split()))
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def render(results: Sequence[Result]) -> str:
    header, *body = rows(results)
    lines = ["### imagepatch", ""]
    lines += [
        f"| {' | '.join(cells)} |"
        for cells in ([*map(_escaped, header)], ["---"] * len(header), *([*map(_escaped, row)] for row in body))
    ]
    for entry in (entry for entry in entries(results) if entry.level):
        lines += [
            "",
            f"**{_escaped(entry.title)}**",
            "",
            *(f"- {label}: {_escaped(text)}" for label, text in entry.lines),
        ]
    return "\n".join(lines)
