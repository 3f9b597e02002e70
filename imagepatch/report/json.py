"""The report for programs. Fields are only ever added."""

import json
from collections.abc import Sequence
from typing import Any

from imagepatch.core.errors import ImagepatchError
from imagepatch.core.results import Result


def document(**fields: Any) -> str:
    return json.dumps({"version": 1, **fields}, indent=2)


def render(results: Sequence[Result]) -> str:
    """With several targets, `patches` and `expect` hold those of them all, and `targets` has each by itself."""
    each = [_result_fields(result) for result in results]
    if len(results) == 1:
        return document(**each[0])
    merged = {
        key: [{**entry, "target": fields["target"]} for fields in each for entry in fields[key]]
        for key in ("patches", "expect")
    }
    return document(ok=all(result.ok for result in results), **merged, targets=each)


def _result_fields(result: Result) -> dict[str, Any]:
    return {
        "ok": result.ok,
        "target": result.target,
        "patches": [
            {
                "id": patch.id,
                "state": patch.state,
                "files": patch.files,
                "message": "; ".join(filter(None, [patch.message, *patch.warnings])),
                "hint": patch.hint,
                "hint_tried": patch.hint_tried,
                "severity": patch.severity,
                "line": patch.line,
                "impact": patch.impact,
                "warnings": patch.warnings,
                "spec": patch.origin and patch.origin._asdict(),
            }
            for patch in result.patches
        ],
        "expect": [
            {"ok": goal.ok, "message": goal.message, "severity": goal.severity, "chain": goal.chain}
            for goal in result.goals
        ],
        "notes": result.notes,
    }


def error_document(error: ImagepatchError) -> str:
    return document(ok=False, error={"message": error.message, "hint": error.hint})
