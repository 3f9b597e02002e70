"""The report for programs. Fields are only ever added."""

import json
from typing import Any

from imagepatch.errors import ImagepatchError
from imagepatch.results import Result


def document(**fields: Any) -> str:
    return json.dumps({"version": 1, **fields}, indent=2)


def result_fields(result: Result) -> dict[str, Any]:
    return {
        "ok": result.ok,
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
