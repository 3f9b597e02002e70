"""GitHub's workflow commands, which become annotations on the spec's lines."""

import re
from collections.abc import Sequence

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import Result
from imagepatch.report.entries import Entry, entries


def render(results: Sequence[Result]) -> str:
    checked = list(entries(results))
    failed = [entry for entry in checked if entry.level == "error"]
    lines = [_entry_annotation(entry) for entry in checked if entry.level]
    lines.append(f"imagepatch: {len(checked)} checked, {len(failed)} failed")
    return "\n".join(lines)


def render_error(error: ImagepatchError) -> str:
    place = re.match(r"(?P<file>.+?):(?P<line>\d+): ", error.message)
    if place:
        return _annotation("error", str(error), file=place["file"], line=place["line"], title="imagepatch")
    return _annotation("error", str(error), title="imagepatch")


def _entry_annotation(entry: Entry) -> str:
    level = "notice" if entry.level == "note" else entry.level
    if entry.origin:
        return _annotation(level, entry.text, file=entry.origin.file, line=entry.origin.line, title=entry.title)
    return _annotation(level, entry.text, title=entry.title)


def _annotation(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{name}={_escaped_property(str(value))}" for name, value in properties.items())
    return f"::{level} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escaped_property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")
