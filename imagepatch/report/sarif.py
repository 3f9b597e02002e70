"""SARIF 2.1.0, with every property that GitHub's page "SARIF support for code scanning" marks as required."""

import functools
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from imagepatch import __version__
from imagepatch.core import limits
from imagepatch.core.results import Origin, Result
from imagepatch.core.trees.folder import Folder
from imagepatch.report.entries import Entry, entries, text_with_source
from imagepatch.report.line_hash import line_hashes, lines_of
from imagepatch.report.repository import Repository
from imagepatch.report.sarif_rules import rules

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = ("note", "warning", "error")
# In a message, braces make a placeholder and brackets a link (sections 3.11.5 and 3.11.6).
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render(results: Sequence[Result], repository: Repository) -> str:
    # Code scanning tells alerts apart by rule and line alone, so it would lose all but one of several targets.
    alerts: dict[tuple[str, Origin], list[Entry]] = {}
    for entry in entries(results):
        if entry.level:
            alerts.setdefault((entry.code or entry.state, _place(entry.origin, repository)), []).append(entry)
    found = []
    for (rule, place), alike in alerts.items():
        level = max((entry.level for entry in alike), key=_LEVELS.index)
        text = "\n\n".join(f"{entry.title}\n{text_with_source(entry, repository)}" for entry in alike)
        found.append(_result(rule, level, text, place, repository))
    run = {
        "tool": {"driver": {"name": "imagepatch", "version": __version__, "rules": rules()}},
        "columnKind": "unicodeCodePoints",
        "results": found,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _place(origin: Origin | None, repository: Repository) -> Origin:
    """Every result needs one. If the repository has none, it is the real file, by its absolute path."""
    if place := repository.nearest_place(origin) or repository.workflow():
        return place
    file, line = origin or Origin(next(iter(repository.spec_files), "."), 1)
    return Origin(os.path.realpath(file), max(line, 1))


def _result(rule: str, level: str, text: str, place: Origin, repository: Repository) -> dict[str, Any]:
    lines, hashes = _lines_and_hashes(os.path.join(repository.root, place.file))
    line = min(place.line, len(lines))  # YAML knows more line breaks than GitHub does
    region = {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": len(lines[line - 1]) + 1}
    return {
        "ruleId": rule,
        "level": level,
        "message": {"text": text.translate(_ESCAPES)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": _uri(place.file)}, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": hashes[line - 1]},
    }


@functools.cache
def _lines_and_hashes(path: str) -> tuple[list[str], list[str]]:
    try:
        text = Folder().read(path, limits.SPEC_BYTES).decode(errors="replace")
    except OSError:  # the spec may have come through a pipe
        text = ""
    return lines_of(text), line_hashes(text)


def _uri(path: str) -> str:
    """Section 3.10.1: a URI reference, so a space, a `%` or a colon in a name is escaped."""
    return Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
