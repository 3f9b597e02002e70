"""GitHub's workflow commands, which become annotations on the spec's lines."""

import os
import re
from collections.abc import Sequence

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import Origin, Result
from imagepatch.report.entries import Entry, clean, entries, text_with_source
from imagepatch.report.repository import Repository


def render(results: Sequence[Result], repository: Repository) -> str:
    checked = list(entries(results))
    failed = [entry for entry in checked if entry.level == "error"]
    lines = [_entry_annotation(entry, repository) for entry in checked if entry.level]
    lines.append(f"imagepatch: {len(checked)} checked, {len(failed)} failed")
    return "\n".join(lines)


def render_error(error: ImagepatchError, repository: Repository) -> str:
    origin = _origin_of(error)
    place = repository.nearest_place(origin) if origin else None
    return _annotation("error", clean(str(error)), "imagepatch", place)


def _origin_of(error: ImagepatchError) -> Origin | None:
    """An error in a spec starts with FILE:LINE. So may others, such as one that names a host and a port."""
    for end in re.finditer(r"(?::(\d+))?: ", error.message):
        file = error.message[: end.start()]
        is_about_a_spec = end[1] or file.endswith((".yaml", ".yml"))
        if is_about_a_spec and os.path.isfile(file):
            return Origin(file, int(end[1] or 0))
    return None


def _entry_annotation(entry: Entry, repository: Repository) -> str:
    level = "notice" if entry.level == "note" else entry.level
    return _annotation(level, text_with_source(entry, repository), entry.title, repository.nearest_place(entry.origin))


def _annotation(level: str, message: str, title: str, place: Origin | None) -> str:
    """The syntax and the escapes are those that actions/runner reads, in ActionCommand.TryParseV2."""
    properties = {"file": place.file, "line": place.line, "title": title} if place else {"title": title}
    listed = ",".join(f"{name}={_escaped_property(str(value))}" for name, value in properties.items())
    return f"::{level} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escaped_property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")
