"""SARIF 2.1.0, for code scanning."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from imagepatch import __version__
from imagepatch.core.codes import MEANINGS
from imagepatch.core.results import Origin, Result
from imagepatch.report.entries import Entry, entries

_RULES = {
    **MEANINGS,
    "obsolete": "Upstream has the change, so the patch can go.",
    "pending": "The patch is not in place.",
    "present": "The patch is in place, with a warning.",
    "skipped": "The patch is ruled out, with a warning.",
    "applied": "The patch has been put in place, with a warning.",
}
# In a message, brackets make a link and braces a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def _result(entry: Entry) -> dict[str, Any]:
    origin = entry.origin or Origin("imagepatch.yaml", 1)  # code scanning refuses a result without a place
    place = {
        "artifactLocation": {"uri": quote(origin.file, errors="replace")},
        "region": {"startLine": max(origin.line, 1)},
    }
    text = f"{entry.title}\n{entry.text}".translate(_ESCAPES)
    return {
        "ruleId": entry.code or entry.state,
        "level": entry.level,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }


def render(results: Sequence[Result]) -> str:
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
    run = {
        "tool": {"driver": {"name": "imagepatch", "version": __version__, "rules": rules}},
        "results": [_result(entry) for entry in entries(results) if entry.level],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2)
